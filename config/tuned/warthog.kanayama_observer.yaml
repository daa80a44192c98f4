/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.10430608772113782
      integral: 0.14397117917398322
      position_filter: 20.475355737699083
      heading_filter: 8.793811124937038
      along_gain: 2.677617939510594
      lateral_gain: 1.9703116360219846
      heading_gain: 2.636458150574165
      speed_observer: 0.05000000075269916
      turn_observer: 9.905681043780426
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
      cost_before: 0.15704198454864343
      cost_after: 0.12480092218341897
