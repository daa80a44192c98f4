/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 1.4611688031667887
      lateral_gain: 0.9704387538273764
      heading_gain: 2.2061804595801258
      proportional: 2.6105378417765537
      integral: 0.12160353506105276
      position_filter: 16.254748105261093
      heading_filter: 1.343528995402433
      speed_observer: 0.05000000054353842
      turn_observer: 29.999859082155805
    robot:
      output: twist
      delay: 0.0917
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.54
      turn_lag: 1.49
      speed_gain: 0.951
      turn_gain: 0.388
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: warthog
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 1.763493278414439
      cost_after: 0.16227645740327348
