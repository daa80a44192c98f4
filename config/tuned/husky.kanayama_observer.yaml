/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.010002956815470174
      integral: 0.10089424106613648
      position_filter: 2.358316862350714
      heading_filter: 6.453404399856038
      along_gain: 2.7249189612194216
      lateral_gain: 28.27230086787791
      heading_gain: 13.04767030587351
      speed_observer: 0.05000008775825851
      turn_observer: 0.1263950550556445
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
      cost_before: 0.19159531193165338
      cost_after: 0.1656184627767732
