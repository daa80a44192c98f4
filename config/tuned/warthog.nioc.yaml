/**:
  ros__parameters:
    format_version: 1
    controller: nioc
    nioc:
      along_rate: 1.6573216636234183
      heading_rate: 1.2097658761776457
      lateral_gain: 0.5000059058308777
      drive_rate: 6.512617325707646
      position_filter: 16.54379740479894
      side_filter: 0.3006460736077852
      heading_filter: 0.30081145340511384
      speed_learning: 0.20000534692401217
      turn_learning: 8.75974956888214
      drive_learning: 4.181184650446719
      side_learning: 3.8186742354330656
      crab_share: 0.5687089673938338
      change_boost: 3.9243048880950235
      change_threshold: 3.567377663925167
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
      cost_before: 1.1113346324131965
      cost_after: 0.1517743765927237
