/**:
  ros__parameters:
    format_version: 1
    controller: kanayama_observer
    kanayama_observer:
      proportional: 0.6795107190981459
      integral: 12.027578146210956
      position_filter: 6.979872518984444
      heading_filter: 15.397237382576273
      along_gain: 0.6313706544493689
      lateral_gain: 10.75775375606901
      heading_gain: 2.361079541219913
      speed_observer: 2.016948831738349
      turn_observer: 5.509381398288016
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
      cost_before: 0.1199097020670471
      cost_after: 0.07300752237344187
