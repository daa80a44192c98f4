/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 12.563230334062427
      lateral_gain: 399.99999006075706
      heading_gain: 12.405527492292295
      proportional: 0.5103183640241358
      integral: 41.84119534608353
      position_filter: 151.53130639188677
      heading_filter: 63.316403882413695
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
      cost_before: 0.08771730359235427
      cost_after: 9.242496544614006e-05
