/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 2.4692886297464938
      lateral_gain: 22.210379235672665
      heading_gain: 3.8430098345535346
      proportional: 0.5942284179944166
      integral: 12.427504287080685
      position_filter: 4.14192718277415
      heading_filter: 17.644798457715954
      speed_observer: 6.220249527181482
      turn_observer: 7.743523830638448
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
      cost_before: 0.05862093920451283
      cost_after: 0.011080793729656695
