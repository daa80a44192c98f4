/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 2.2537788088600923
      lateral_gain: 20.50794585232203
      heading_gain: 4.339499085552742
      proportional: 0.010000000039022046
      integral: 0.1633460834873013
      position_filter: 22.905198254814373
      heading_filter: 16.084649035788548
    robot:
      output: twist
      delay: 0.39
      timeout: 0.25
      max_speed: 1.23
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0292
      turn_lag: 0.0454
      speed_gain: 1.21
      turn_gain: 1.06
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
      cost_before: 0.13592594131529656
      cost_after: 0.11901793138118005
