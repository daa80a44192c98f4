/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 0.932821801790858
      heading_rate: 4.32787226699189
      lateral_gain: 1.1176417157958647
      drive_rate: 0.10003054235093199
      position_filter: 0.3001524791066862
      side_filter: 0.30122108536574166
      heading_filter: 14.02262827911669
      speed_learning: 29.20327819513294
      turn_learning: 0.7902895872433754
      drive_learning: 9.670365972593657
      side_learning: 5.959823095966389
      crab_share: 0.6261722598183797
      change_boost: 2.5373073786625553
      change_threshold: 3.907035908884125
    robot:
      output: twist
      delay: 0.39
      timeout: 0.25
      max_speed: 1.23
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0134
      turn_lag: 0.137
      speed_gain: 1.21
      turn_gain: 1.07
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: marmotte
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.12976357686613205
      cost_after: 0.10214243769086068
