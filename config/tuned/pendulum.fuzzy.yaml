/**:
  ros__parameters:
    format_version: 1
    system: pendulum
    controller: fuzzy
    provenance:
      version: 0.1.0
      seed: 0
      source: pendulum
      command: hd2 train pendulum --controller fuzzy --set trainer.episodes=4
      evaluations: 3030
      interrupted: false
      cost_before: 11.798460254088639
      cost_after: 0.0741389729934918
    fuzzy:
      angle_range: 0.020000003078215846
      angle_rate_range: 1.308587299116616
      angle_force: 60.0
      position_range: 999.6589666833187
      velocity_range: 912.4707905743031
      position_force: 0.3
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
