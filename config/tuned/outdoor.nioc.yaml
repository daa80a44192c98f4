/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.1160961755548022
      heading_rate: 10.737851929161893
      lateral_gain: 1.4185191628233949
      drive_rate: 0.9009364076000295
      position_filter: 3.7009066430033006
      side_filter: 1.9104376052582612
      heading_filter: 1.2441509475233774
      speed_learning: 8.272635669843435
      turn_learning: 6.28749037411033
      drive_learning: 9.213942327309407
      side_learning: 1.0150326333251662
      crab_share: 0.058511222610184654
      change_boost: 5.617864486340434
      change_threshold: 5.698427070732183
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
      cost_before: 0.07962420574845872
      cost_after: 0.06898572657978137
