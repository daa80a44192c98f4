/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.6199269159627948
      integral: 13.765428519930218
      position_filter: 3.7341722358703056
      heading_filter: 17.200362405866585
      along_gain: 1.9158564598863244
      lateral_gain: 25.279113656519744
      heading_gain: 3.027614459919852
      speed_observer: 6.675077976479592
      turn_observer: 8.119537796189444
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
      cost_before: 0.062103836975371286
      cost_after: 0.011330731794468304
