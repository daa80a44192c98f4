/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 7.463735039756904
      lateral_gain: 69.80324665544373
      heading_gain: 12.209541340142069
      proportional: 0.010000955149558765
      integral: 1.3299861311101615
      position_filter: 8.945584547530295
      heading_filter: 198.67350304741927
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
      source: outdoor
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.19797129387257148
      cost_after: 0.10452425470176822
