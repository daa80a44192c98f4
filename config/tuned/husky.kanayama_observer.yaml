/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.010001851548009665
      integral: 0.10354589209764196
      position_filter: 2.358816050108805
      heading_filter: 6.454882267844081
      along_gain: 2.725875604423248
      lateral_gain: 28.272347473246203
      heading_gain: 13.047375801011828
      speed_observer: 0.05000006647994322
      turn_observer: 0.12628813608095257
    robot:
      output: twist
      delay: 0.273
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0722
      turn_lag: 0.389
      speed_gain: 0.911
      turn_gain: 0.509
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: husky
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.19159531193164864
      cost_after: 0.16561845861573196
