/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 8.194802994354141
      heading_rate: 7.366551327832089
      lateral_gain: 2.8613823921443298
      drive_rate: 5.18900102242135
      position_filter: 1.2508124694879037
      side_filter: 0.7022425681051397
      heading_filter: 2.7950973189809387
      speed_learning: 3.3133529412949154
      turn_learning: 6.376914971829585
      drive_learning: 1.2911533815980294
      side_learning: 0.03277003923856002
      crab_share: 0.11657601910008215
      change_boost: 37.0073006409001
      change_threshold: 3.203629710218731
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
      cost_before: 0.035684069767170416
      cost_after: 0.00876179741182841
