# An HD2-like robot (inferred, not measured) on ground that changes every 5 s,
# with friction, a dead zone, encoder steps, pose noise and two samples of delay.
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
      position_noise: 0.005
      heading_noise: 0.005
    plant:
      friction: 2.0
      dead_zone: 1.0
      delay: 0.04
      encoder_counts: 4096
    ground:
      hold: 5.0
      max_slip: 0.25
      max_gauge_scale: 1.4
      min_load: -3.0
      max_load: 5.0
      max_inertia_scale: 1.5
    tuner:
      episodes: 24
