/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.09270411682437098
      integral: 40.58688395611697
      position_filter: 6.602196432203005
      heading_filter: 0.5345408352179232
      along_gain: 0.3172784728833206
      lateral_gain: 31.412703919570163
      heading_gain: 3.30636977896896
      speed_observer: 4.5323729595104485
      turn_observer: 0.0500000000397144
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
      cost_before: 0.14100511099269739
      cost_after: 0.11008078198366346
