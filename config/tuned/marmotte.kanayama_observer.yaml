/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.09269290934909132
      integral: 1.2901015395778594
      position_filter: 6.602312926447547
      heading_filter: 0.5345449954651466
      along_gain: 0.3172769592480824
      lateral_gain: 31.412698669250105
      heading_gain: 3.3063845495672144
      speed_observer: 4.532310125862416
      turn_observer: 0.05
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
      cost_before: 0.14100511099269428
      cost_after: 0.11008078198717719
