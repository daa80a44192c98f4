# The BELBIC paper's submarine takes a unit step, after its dynamics have changed.
# The PID was set for the unchanged boat; a submarine.change_time over 20 s gives that boat.
/**:
  ros__parameters:
    format_version: 1
    system: submarine
    controller: belbic
    sim:
      period: 0.005
      duration: 20.0
    task:
      setpoint: 1.0
      tolerance: 0.05
      hold: 2.0
    submarine:
      depth_spread: 0.25
    pid:
      proportional: 30.0
      integral: 3.0
      derivative: 2.0
    belbic:
      proportional: 30.0
      integral: 3.0
      derivative: 2.0
      error_scale: 0.1  # the Stress-Evaluator must fear depth error more than speed
      rate_scale: 1.0
      goal_samples: 10
