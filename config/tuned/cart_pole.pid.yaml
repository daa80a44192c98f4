/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: pid
    provenance:
      version: 0.1.0
      seed: 0
      source: cart_pole
      command: hd2 train cart_pole --controller pid
      evaluations: 3030
      interrupted: false
      cost_before: 493.70727994067244
      cost_after: 0.7552504306146814
    pid:
      proportional: 68.67327052640648
      integral: 0.0015285315801108804
      derivative: 20.161991269322517
      cart_gain: 6.303242437874202
      cart_damping: 9.481000690289713
