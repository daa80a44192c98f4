/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.7195796698067871
      heading_rate: 1.9224130094510246
      lateral_gain: 0.567953292183635
      drive_rate: 4.511427983320911
      position_filter: 8.970177325045455
      side_filter: 1.3199594751717034
      heading_filter: 59.98826252724241
      speed_learning: 3.1422581581112663
      turn_learning: 15.794291539140865
      drive_learning: 59.537412181648364
      side_learning: 0.03543183305043168
      crab_share: 0.05029345473843231
      change_boost: 1.000000475886205
      change_threshold: 2.689094486778674
    robot:
      output: twist
      delay: 0.0917
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.695
      turn_lag: 1.39
      speed_gain: 1.04
      turn_gain: 0.297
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
      cost_before: 1.1006044826404071
      cost_after: 0.13216803694651488
