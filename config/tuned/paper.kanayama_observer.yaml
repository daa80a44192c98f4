/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.4242979146666698
      integral: 25.922155614898703
      position_filter: 2.1592303672525355
      heading_filter: 5.403685375302135
      along_gain: 13.83924098936162
      lateral_gain: 399.99999649197093
      heading_gain: 13.734226822152353
      speed_observer: 0.10483777872021999
      turn_observer: 27.07341960067998
    robot:
      output: voltage
      delay: 0.0
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 1.5
      speed_lag: 0.02
      turn_lag: 0.08
      speed_gain: 1.0
      turn_gain: 1.0
      sprocket_radius: 0.15
      volts_per_speed: 13.27
      torque_constant: 16.344315
      max_voltage: 48.0
    provenance:
      version: 0.1.0
      source: paper
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.08841017820907769
      cost_after: 0.00019575975676574796
