/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      along_gain: 0.8016128196900731
      lateral_gain: 8.899794653867833
      heading_gain: 2.614948512607137
      proportional: 0.6399921559353322
      integral: 11.770550732287719
      position_filter: 7.542954372873254
      heading_filter: 15.245752413107517
      speed_observer: 1.9087781484142896
      turn_observer: 5.495242420905183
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
      cost_before: 0.11830099646940147
      cost_after: 0.07370273687415711
