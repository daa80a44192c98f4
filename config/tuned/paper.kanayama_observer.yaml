/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 12.586576830840697
      lateral_gain: 399.9649720923581
      heading_gain: 12.441786455768051
      proportional: 0.4971650027023708
      integral: 41.37077489533641
      position_filter: 160.9713063488039
      heading_filter: 47.780407029116624
      speed_observer: 0.05003664715835457
      turn_observer: 0.32037090182868205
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
      cost_before: 0.08770951439263253
      cost_after: 9.254389292596276e-05
