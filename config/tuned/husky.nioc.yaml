/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 0.4463613967931875
      heading_rate: 8.277611491724853
      lateral_gain: 0.5000008388215136
      drive_rate: 0.9068407013808208
      position_filter: 3.2210645420005455
      side_filter: 0.30000452962528684
      heading_filter: 14.91297887450532
      speed_learning: 10.1037062114668
      turn_learning: 0.1
      drive_learning: 20.730330756600452
      side_learning: 1.5056695471717776
      crab_share: 0.34047281245897937
      change_boost: 2.987494758429514
      change_threshold: 7.999982182813859
    robot:
      output: twist
      delay: 0.273
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0722
      turn_lag: 0.389
      speed_gain: 0.911
      turn_gain: 0.509
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: husky
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.19552819850565323
      cost_after: 0.15437130199646187
