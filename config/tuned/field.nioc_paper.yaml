/**:
  ros__parameters:
    format_version: 1
    controller: nioc_paper
    nioc_paper:
      psi1: 8049523.33113624
      psi2: 857.7106015881263
      psi3: 991740.3779346594
      psi4: 6034828.876400272
      psi5: 17.286882750741178
      speed_input_gain: 0.12
      inductance: 0.048
    robot:
      output: voltage
      delay: 0.04
      timeout: 0.25
      max_speed: 1.0
      max_turn_rate: 2.5
      gauge: 0.5
      speed_lag: 0.08
      turn_lag: 0.08
      speed_gain: 1.0
      turn_gain: 1.0
      sprocket_radius: 0.12
      volts_per_speed: 2.6
      torque_constant: 2.4
      max_voltage: 24.0
    provenance:
      version: 0.1.0
      source: field
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.22481728086518296
      cost_after: 0.06229622604550661
