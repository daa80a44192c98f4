/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 1.9757230805803845
      lateral_gain: 15.08035241858309
      heading_gain: 12.961351759017184
      proportional: 0.010000002214310206
      integral: 0.10622944311950243
      position_filter: 3.4854725923777274
      heading_filter: 4.879568569271361
      speed_observer: 0.05000000011018775
      turn_observer: 0.050000003160952426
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
      cost_before: 0.18464923965609367
      cost_after: 0.1604605348728743
