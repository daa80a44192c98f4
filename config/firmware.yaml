# The real firmware in a simulated Arduino drives an HD2-like robot (inferred, not measured).
# Load and inertia change every 5 s. The ground does not slip, because encoders alone cannot see it.
# `hd2 sim firmware` is the plain simulator under the same conditions.
/**:
  ros__parameters:
    format_version: 1
    backend: firmware
    reference:
      shape: random
      anchor: map
      duration: 20.0
      speed: 0.35
      speed_variation: 0.12
      turn_rate: 0.45
    bridge:
      period: 0.01
    sim:
      period: 0.01
    robot:
      delay: 0.012
    plant:
      friction: 2.0
      dead_zone: 1.0
      delay: 0.012  # in the plain simulator, this stands in for the link and the Sabertooth
      encoder_counts: 4104
    ground:
      hold: 5.0
      min_load: -3.0
      max_load: 5.0
      max_inertia_scale: 1.5
