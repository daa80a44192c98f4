/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 5.45401299112341
      heading_rate: 4.591230542802316
      lateral_gain: 1.3595914359478807
      drive_rate: 0.10026813719454791
      position_filter: 11.445334049079856
      side_filter: 0.4520495478190497
      heading_filter: 12.949856666995588
      speed_learning: 0.20001543003366137
      turn_learning: 0.1000052247069308
      drive_learning: 11.482476052992814
      side_learning: 2.431909192433085
      crab_share: 0.6185342146867537
      change_boost: 11.06694894981035
      change_threshold: 7.999260768782364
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
      cost_before: 0.13026022522652095
      cost_after: 0.10053950964128318
