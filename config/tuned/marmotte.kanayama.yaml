/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.010000000289859631
      integral: 0.15364161769996534
      position_filter: 12.015692732580078
      heading_filter: 0.6207327905390269
      along_gain: 3.497255190077167
      lateral_gain: 32.09959139178606
      heading_gain: 3.6846796688330796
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
      cost_before: 0.13497378240080204
      cost_after: 0.11214413322906588
