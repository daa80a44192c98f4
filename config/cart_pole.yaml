# The classic upright cart-pole, from a random start. It fails beyond 2.4 m or 12°.
/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: fuzzy
    sim:
      period: 0.02
      duration: 20.0
    cart_pole:
      position_spread: 1.0
      velocity_spread: 0.5
      angle_spread: 0.10472  # 6°
      angle_rate_spread: 0.349066  # 20°/s
    belbic:
      proportional: 30.0
      integral: 0.0
      derivative: 6.0
      cart_gain: 2.0
      cart_damping: 3.0
      error_scale: 0.1
      goal_samples: 1
