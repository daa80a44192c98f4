/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 7.125707626567402
      heading_rate: 7.031823125854221
      lateral_gain: 3.6065748530738655
      drive_rate: 2.534684635384072
      position_filter: 0.6262275120381134
      side_filter: 0.4424040744975477
      heading_filter: 7.300924306319029
      speed_learning: 6.524173592723372
      turn_learning: 14.022460826531276
      drive_learning: 1.5342526956756244
      side_learning: 0.03130311262029267
      crab_share: 0.11625559480919301
      change_boost: 15.767191460387961
      change_threshold: 3.439227129132236
    robot:
      output: voltage
      delay: 0.04
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.08
      turn_lag: 0.08
      speed_gain: 1.0
      turn_gain: 1.0
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    provenance:
      version: 0.1.0
      source: field
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.03507243832114205
      cost_after: 0.008787925596028345
