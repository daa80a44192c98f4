# The fuzzy BOXES paper's experiment. Its Table 1 fits only a hanging pole.
# The fuzzy controllers' ranges are inferred from the forces behind that table.
/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: fuzzy_boxes
    sim:
      period: 0.04
      duration: 50.04  # 1,251 samples
    task:
      hold: 5.0
    cart_pole:
      hanging: true
      integrator: rk4
      rail: 1000.0
      max_angle: 4.0
      start_position: 1.5
      start_velocity: -1.0
      start_angle: -0.174533  # -10°
      start_angle_rate: 0.698132  # 40°/s
    fuzzy:
      scheme: switching
      angle_range: 0.268781  # 15.4°
      angle_rate_range: 1.624902  # 93.1°/s
      angle_force: 10.9
      position_range: 2.5
      velocity_range: 150.0
      position_force: 10.0
      position_push: towards
      aggregation: sum
    fuzzy_boxes:
      angle_range: 0.268781
      angle_rate_range: 1.624902
      angle_force: 10.9
      position_range: 2.5
      velocity_range: 150.0
      position_force: 10.0
      position_push: towards
      aggregation: sum
    pid:
      proportional: 20.0
      integral: 0.0
      derivative: 2.0
      cart_gain: -4.0
      cart_damping: -4.0
    belbic:
      proportional: 20.0
      integral: 0.0
      derivative: 2.0
      cart_gain: -4.0
      cart_damping: -4.0
      goal: fixed
