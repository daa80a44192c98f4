/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.01007064447533061
      integral: 1.0187442468896322
      position_filter: 23.110516091883593
      heading_filter: 197.3804442750629
      along_gain: 17.202367936634847
      lateral_gain: 127.66525801906613
      heading_gain: 16.182379265756705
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
      source: field
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.13899379152289704
      cost_after: 0.027769188764361206
