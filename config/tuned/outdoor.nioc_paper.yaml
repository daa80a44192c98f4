/**:
  ros__parameters:
    format_version: 1
    controller: nioc_paper
    nioc_paper:
      psi1: 2923579.387396743
      psi2: 553858.405363424
      psi3: 414424.1454025095
      psi4: 1601754.4784581866
      psi5: 6.277280315603509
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
      source: outdoor
      seed: 0
      evaluations: 4530
      interrupted: false
      cost_before: 0.6337937078395329
      cost_after: 0.1960756905298257
