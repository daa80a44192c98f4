/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.5963919480576572
      integral: 1.0459197246253589
      position_filter: 4.6647293368321385
      heading_filter: 199.99999865017034
      along_gain: 3.8053722963261394
      lateral_gain: 4.990679940832514
      heading_gain: 3.7232204093936296
    robot:
      output: twist
      delay: 0.26
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.389
      turn_lag: 0.389
      speed_gain: 0.977
      turn_gain: 0.261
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
      cost_before: 0.16455888442049116
      cost_after: 0.14405040030690572
