/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.6014603418010982
      integral: 13.35453101962265
      position_filter: 3.8146119541450094
      heading_filter: 15.871811792853018
      along_gain: 2.1543485516954752
      lateral_gain: 24.652784415005588
      heading_gain: 3.179797847714258
      speed_observer: 6.084604248784554
      turn_observer: 8.515469948552543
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
      cost_before: 0.05655768218422322
      cost_after: 0.011153737014955749
