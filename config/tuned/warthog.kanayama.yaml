/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      along_gain: 1.733608085488476
      lateral_gain: 1.0844400111600765
      heading_gain: 2.142358381547298
      proportional: 3.8847358329308426
      integral: 0.6926493974384162
      position_filter: 7.6975673993050515
      heading_filter: 199.99999511409473
    robot:
      output: twist
      delay: 0.0917
      timeout: 0.25
      max_speed: 2.16
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.54
      turn_lag: 1.49
      speed_gain: 0.951
      turn_gain: 0.388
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
      cost_before: 1.7836004083616153
      cost_after: 0.1707050720089747
