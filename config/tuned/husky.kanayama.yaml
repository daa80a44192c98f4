/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.010000000737576446
      integral: 4.151212393343442
      position_filter: 2.5680150919375926
      heading_filter: 4.948539328184193
      along_gain: 2.2225722899690017
      lateral_gain: 19.949045002947663
      heading_gain: 13.245360784278654
    robot:
      output: twist
      delay: 0.273
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.0722
      turn_lag: 0.389
      speed_gain: 0.911
      turn_gain: 0.509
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
      cost_before: 0.17548202654160175
      cost_after: 0.16596142083588317
