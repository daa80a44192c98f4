/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 0.37895713945396386
      lateral_gain: 23.936098851364317
      heading_gain: 4.511202042453452
      proportional: 0.010000000085430043
      integral: 3.8373661558074725
      position_filter: 10.98062484899589
      heading_filter: 15.407540764215842
      speed_observer: 3.634991489937615
      turn_observer: 0.050000000016025205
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
      cost_before: 0.13665545669413348
      cost_after: 0.1177640151211381
