/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.442099870271622
      heading_rate: 12.75161587626904
      lateral_gain: 1.57593144411559
      drive_rate: 0.19307752852096616
      position_filter: 4.855516324586288
      side_filter: 2.6186946963278985
      heading_filter: 1.538129266251209
      speed_learning: 10.70269163036542
      turn_learning: 10.101177538775204
      drive_learning: 6.7373990626214155
      side_learning: 0.08245415538287983
      crab_share: 0.4139233293953523
      change_boost: 4.79337426383311
      change_threshold: 6.377745089208623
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
      source: outdoor
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.08187356028432262
      cost_after: 0.06903019796814695
