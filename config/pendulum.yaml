# The BELBIC paper's pendulum follows a sine under a random force of variance 6, drawn at 10 Hz.
# The sine, the sample period and the PID (100, 1, 20) are inferred. The cart is free to drift.
/**:
  ros__parameters:
    format_version: 1
    system: pendulum
    controller: belbic
    sim:
      period: 0.005
      duration: 50.0
      disturbance: 2.44949
      disturbance_hold: 0.1
    task:
      amplitude: 0.05
      frequency: 1.0
      tolerance: 0.1
      cart_tolerance: 1000000.0
      hold: 45.0
