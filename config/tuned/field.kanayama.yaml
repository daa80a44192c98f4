/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.010109699035122066
      integral: 1.0344480427301794
      position_filter: 25.087031473258328
      heading_filter: 182.96619934911737
      along_gain: 17.269461043314607
      lateral_gain: 127.02657792304075
      heading_gain: 15.221208225733307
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
      cost_before: 0.13978572001905454
      cost_after: 0.027861162453767564
