# The fuzzy BOXES paper's cart-pole stood upright, from starts as wide as the paper's.
# Success needs the cart within 0.1 m and the pole within 1° for the last 5 s.
/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: fuzzy_boxes
    sim:
      period: 0.04
      duration: 50.0
    task:
      hold: 5.0
    cart_pole:
      integrator: rk4
      max_angle: 1.570796
      position_spread: 1.5
      velocity_spread: 1.0
      angle_spread: 0.174533  # 10°
      angle_rate_spread: 0.698132  # 40°/s
