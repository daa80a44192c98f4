/**:
  ros__parameters:
    format_version: 1
    system: pendulum
    controller: lqr
    provenance:
      version: 0.1.0
      seed: 0
      source: pendulum
      command: hd2 train pendulum --controller lqr --set trainer.episodes=4
      evaluations: 3030
      interrupted: false
      cost_before: 11.566465184754685
      cost_after: 0.079169615851873
    lqr:
      angle_weight: 10000000.0
      angle_rate_weight: 1.3631342493212705e-06
      position_weight: 1.0e-06
      velocity_weight: 1.0e-06
