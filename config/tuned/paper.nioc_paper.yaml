/**:
  ros__parameters:
    format_version: 1
    controller: nioc_paper
    nioc_paper:
      psi1: 39999885.22561245
      psi2: 39999875.801034406
      psi3: 1.745697444646427
      psi4: 3.828546098856437
      psi5: 44.71629330921776
      speed_input_gain: 0.12
      inductance: 0.048
    robot:
      output: voltage
      delay: 0.0
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 1.5
      speed_lag: 0.02
      turn_lag: 0.08
      speed_gain: 1.0
      turn_gain: 1.0
      sprocket_radius: 0.15
      volts_per_speed: 13.27
      torque_constant: 16.344315
      max_voltage: 48.0
    provenance:
      version: 0.1.0
      source: paper
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.021835253848088786
      cost_after: 0.007537640829277241
