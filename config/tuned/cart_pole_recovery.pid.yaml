/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: pid
    provenance:
      version: 0.1.0
      seed: 0
      source: cart_pole_recovery
      command: hd2 train cart_pole_recovery --controller pid
      evaluations: 3030
      interrupted: false
      cost_before: 858.8641368796298
      cost_after: 0.4444863431711845
    pid:
      proportional: 50.99924700585306
      integral: 3.488503595768752e-05
      derivative: 12.883990463207462
      cart_gain: 5.935628961227678
      cart_damping: 7.042078123617126
