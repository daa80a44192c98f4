/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: lqr
    provenance:
      version: 0.1.0
      seed: 0
      source: cart_pole
      command: hd2 train cart_pole --controller lqr
      evaluations: 3030
      interrupted: false
      cost_before: 0.8098619572771958
      cost_after: 0.8098619572771832
    lqr:
      angle_weight: 999.9999999999994
      angle_rate_weight: 9.999999999999993
      position_weight: 19.999999999999964
      velocity_weight: 9.999999999999993
