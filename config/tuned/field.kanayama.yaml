/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 17.261675854230997
      lateral_gain: 120.55763427925201
      heading_gain: 17.026340681866387
      proportional: 0.010072649677739576
      integral: 0.9986701289145326
      position_filter: 24.32236599162032
      heading_filter: 190.8282245160407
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
      cost_before: 0.13826016931312998
      cost_after: 0.027383792891308798
