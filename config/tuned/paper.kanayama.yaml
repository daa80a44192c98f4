/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.41297754084507904
      integral: 29.722378850561576
      position_filter: 2.9299855806155155
      heading_filter: 1.5778511938268203
      along_gain: 13.479985410457646
      lateral_gain: 400.0
      heading_gain: 13.43303867519472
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
      cost_before: 0.08837373902309414
      cost_after: 0.00016892609424230915
