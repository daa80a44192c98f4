/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 1.8759365748899057
      lateral_gain: 12.152080498918163
      heading_gain: 11.627833123667694
      proportional: 0.010000000765355312
      integral: 5.290157649767543
      position_filter: 3.3501951402721555
      heading_filter: 9.34660228807938
    robot:
      output: twist
      delay: 0.273
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0842
      turn_lag: 0.398
      speed_gain: 0.915
      turn_gain: 0.518
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    enable_stamped_cmd_vel: true
    provenance:
      version: 0.1.0
      source: husky
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.17033002523647991
      cost_after: 0.15965479849666692
