/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 2.386474325130241
      integral: 2.206917214667587
      position_filter: 10.139554651242806
      heading_filter: 199.99940274235766
      along_gain: 2.1960230140133943
      lateral_gain: 0.8604858697853937
      heading_gain: 2.2887152405673112
    robot:
      output: twist
      delay: 0.0917
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.695
      turn_lag: 1.39
      speed_gain: 1.04
      turn_gain: 0.297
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
      cost_before: 2.6177625092248777
      cost_after: 0.16566570508621054
