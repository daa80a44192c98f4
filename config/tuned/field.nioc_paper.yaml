/**:
  ros__parameters:
    format_version: 1
    controller: nioc_paper
    nioc_paper:
      psi1: 15743744.678500263
      psi2: 3.4152694324241053
      psi3: 1890.7755657745422
      psi4: 8349728.382773222
      psi5: 16.224145400149798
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
      cost_before: 0.23391100676524573
      cost_after: 0.06563227899276042
