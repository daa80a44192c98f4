/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 24.21410585661922
      heading_rate: 19.164343250017712
      lateral_gain: 10.0
      drive_rate: 0.10007952834274131
      position_filter: 59.99919843470461
      side_filter: 0.3980331564712275
      heading_filter: 59.99999929008061
      speed_learning: 100.0
      turn_learning: 7.602956411858464
      drive_learning: 21.91759359139745
      side_learning: 99.99476668817539
      crab_share: 0.9992945747402535
      change_boost: 1.0000151934553336
      change_threshold: 4.9229474619031794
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
      cost_before: 0.0233122962028565
      cost_after: 9.17643021159826e-05
