# The `field` robot as it is outdoors. Its odom is blind to slip, and a 10 Hz pose arrives 100 ms
# late with noise, jumps and dropouts. It slides on slopes and in turns, and its battery sags.
/**:
  ros__parameters:
    format_version: 1
    backend: sim
    reference:
      shape: random
      anchor: map
      duration: 30.0
      speed: 0.35
      speed_variation: 0.12
      turn_rate: 0.45
    sim:
      period: 0.02
      pose_period: 0.1
      pose_delay: 0.1
      position_noise: 0.02
      heading_noise: 0.01
      jump_rate: 0.1
      jump_size: 1.0
      dropout_rate: 0.05
      dropout_duration: 1.2
    plant:
      friction: 2.0
      dead_zone: 1.0
      delay: 0.04
      encoder_counts: 4096
      battery_resistance: 0.15
    ground:
      hold: 5.0
      max_slip: 0.25
      max_gauge_scale: 1.4
      min_load: -3.0
      max_load: 5.0
      max_inertia_scale: 1.5
      max_slope_slip: 0.04
      max_turn_slip: 0.06
      battery_drain: 0.1
