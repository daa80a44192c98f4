/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 5.466112230474185
      heading_rate: 7.327857413062564
      lateral_gain: 2.8051543939268306
      drive_rate: 6.712819874196161
      position_filter: 0.7591742673514846
      side_filter: 0.3280007992839752
      heading_filter: 0.3814633309915263
      speed_learning: 10.453115051157374
      turn_learning: 25.189910399071408
      drive_learning: 1.7281478363228304
      side_learning: 0.03391236942299397
      crab_share: 0.07350983965114792
      change_boost: 10.943737566050972
      change_threshold: 3.673185900936125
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
      cost_before: 0.03762949116512502
      cost_after: 0.008770744870283646
