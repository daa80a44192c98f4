/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.7804261982585052
      heading_rate: 5.415979943939412
      lateral_gain: 0.5617143152531408
      drive_rate: 0.1226952718457865
      position_filter: 5.129651912989103
      side_filter: 0.3
      heading_filter: 59.987750735170934
      speed_learning: 0.20000019272751143
      turn_learning: 0.33309019865688294
      drive_learning: 58.81851936947852
      side_learning: 0.5503468805063806
      crab_share: 0.5026279198833083
      change_boost: 11.225111350675878
      change_threshold: 7.999989828522986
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
      cost_before: 0.19251215316566628
      cost_after: 0.15415717111527955
