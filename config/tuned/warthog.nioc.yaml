/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 3.7331775270389236
      heading_rate: 4.350930229701917
      lateral_gain: 0.6895100737482933
      drive_rate: 0.10001169063070059
      position_filter: 12.778832967077227
      side_filter: 3.36536781160393
      heading_filter: 12.573720730103972
      speed_learning: 1.371809282722458
      turn_learning: 36.8434591613424
      drive_learning: 11.246784413635456
      side_learning: 0.030126399969186743
      crab_share: 0.050540273891955756
      change_boost: 1.0143340806335257
      change_threshold: 2.61693219870768
    robot:
      output: twist
      delay: 0.26
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.389
      turn_lag: 0.389
      speed_gain: 0.977
      turn_gain: 0.261
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: warthog
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.19071755981516103
      cost_after: 0.1261705585011823
