/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 26.450116092340632
      heading_rate: 20.710212310058463
      lateral_gain: 9.999998101011222
      drive_rate: 0.14060915250511133
      position_filter: 19.368039356537015
      side_filter: 59.98973026999405
      heading_filter: 0.3003914804429727
      speed_learning: 99.9987237957659
      turn_learning: 99.99984229710796
      drive_learning: 12.191660013640757
      side_learning: 0.11929555273645252
      crab_share: 0.13399640428802967
      change_boost: 2.479780312398462
      change_threshold: 4.939109209141942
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
      cost_before: 0.023381201503747645
      cost_after: 9.279071443508795e-05
