/**:
  ros__parameters:
    format_version: 1
    system: cart_pole
    controller: fuzzy
    provenance:
      version: 0.1.0
      seed: 0
      source: cart_pole
      command: hd2 train cart_pole --controller fuzzy
      evaluations: 3030
      interrupted: false
      cost_before: 1.0660827322954545
      cost_after: 0.6747196711409609
    fuzzy:
      angle_range: 0.4094850422052644
      angle_rate_range: 1.8107760623196285
      angle_force: 59.8351948673798
      position_range: 1.0874183942676023
      velocity_range: 0.849920806997676
      position_force: 29.77718916589281
      position_push: away
      aggregation: max
      labels:
      - NL
      - NM
      - NS
      - ZE
      - PS
      - PM
      - PL
      angle_rules:
      - NL NL NL NL NM NS ZE
      - NL NL NL NM NS ZE PS
      - NL NL NM NS ZE PS PM
      - NL NM NS ZE PS PM PL
      - NM NS ZE PS PM PL PL
      - NS ZE PS PM PL PL PL
      - ZE PS PM PL PL PL PL
      position_rules:
      - NL NL NL NL NM NS ZE
      - NL NL NL NM NS ZE PS
      - NL NL NM NS ZE PS PM
      - NL NM NS ZE PS PM PL
      - NM NS ZE PS PM PL PL
      - NS ZE PS PM PL PL PL
      - ZE PS PM PL PL PL PL
      scheme: sum
