/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 4.255488532898112
      heading_rate: 5.896910221644102
      lateral_gain: 1.374865951927864
      drive_rate: 0.10007455411776406
      position_filter: 15.419944821252944
      side_filter: 0.3003994860055782
      heading_filter: 15.972565312542894
      speed_learning: 0.20000010884936945
      turn_learning: 0.10000028767783727
      drive_learning: 0.41034694617204015
      side_learning: 2.282229637834126
      crab_share: 0.5964458101198434
      change_boost: 12.995758794058865
      change_threshold: 7.999994675546773
    robot:
      output: twist
      delay: 0.39
      timeout: 0.25
      max_speed: 1.23
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0292
      turn_lag: 0.0454
      speed_gain: 1.21
      turn_gain: 1.06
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
      cost_before: 0.12850520746136343
      cost_after: 0.10447019534547715
