/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 24.47460888755045
      heading_rate: 19.295794454952283
      lateral_gain: 9.999919961468752
      drive_rate: 0.10036610850148098
      position_filter: 59.99974399177368
      side_filter: 0.31654422493802564
      heading_filter: 59.99526533762682
      speed_learning: 0.7500686177627488
      turn_learning: 0.13546929513937092
      drive_learning: 24.418497277161446
      side_learning: 99.99209577613813
      crab_share: 0.9998776453328587
      change_boost: 1.0000716164612258
      change_threshold: 6.998444864658192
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
      cost_before: 0.02338091040206733
      cost_after: 9.268834736571963e-05
