/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 0.3792955744034601
      heading_rate: 14.570894996658266
      lateral_gain: 0.5000004845070725
      drive_rate: 0.1000655918797897
      position_filter: 0.8669276291796563
      side_filter: 0.30014863386053764
      heading_filter: 17.03364385850516
      speed_learning: 10.840371703648165
      turn_learning: 0.10002618108021391
      drive_learning: 48.080205445298645
      side_learning: 1.6806509619633743
      crab_share: 0.21542245858105147
      change_boost: 2.3409597090072163
      change_threshold: 4.266909454618444
    robot:
      output: twist
      delay: 0.273
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0842
      turn_lag: 0.398
      speed_gain: 0.915
      turn_gain: 0.518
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
      cost_before: 0.19477573324700925
      cost_after: 0.15301289495071246
