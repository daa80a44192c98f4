/**:
  ros__parameters:
    format_version: 1
    controller: kanayama
    kanayama:
      proportional: 0.010057988029789312
      integral: 1.2942647242585508
      position_filter: 8.837476982085875
      heading_filter: 197.93969359988435
      along_gain: 7.685164146196779
      lateral_gain: 70.20138189501138
      heading_gain: 12.111010648401193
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
      cost_before: 0.19806117099310175
      cost_after: 0.10344873971806183
