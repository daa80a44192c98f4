/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.327372726553716
      heading_rate: 11.521965503598107
      lateral_gain: 1.2509826859325905
      drive_rate: 0.8839959740686747
      position_filter: 3.6594201243070255
      side_filter: 0.5581017397643806
      heading_filter: 0.637272684921809
      speed_learning: 6.569631795720972
      turn_learning: 4.6655750765468165
      drive_learning: 10.818732750032035
      side_learning: 1.3400755586615671
      crab_share: 0.10794831855553502
      change_boost: 5.7511364816008665
      change_threshold: 3.7968912489681124
    robot:
      output: voltage
      delay: 0.04
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.08
      turn_lag: 0.08
      speed_gain: 1.0
      turn_gain: 1.0
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    provenance:
      version: 0.1.0
      source: outdoor
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.08311801849163027
      cost_after: 0.06999316884859133
