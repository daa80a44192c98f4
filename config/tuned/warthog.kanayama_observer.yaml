/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 1.9888059523328019
      integral: 7.536580375855062
      position_filter: 13.08079183779777
      heading_filter: 2.8263159832247045
      along_gain: 1.7055609179605258
      lateral_gain: 0.9568242772507656
      heading_gain: 1.6152445092787673
      speed_observer: 0.1099894466300774
      turn_observer: 14.338190809867754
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
      cost_before: 2.452769603490471
      cost_after: 0.13038576360181633
