# A Husky on wet grass, as `hd2 identify` fits it to a public recording from
# github.com/norlab-ulaval/doughnut_calib (BSD-3-Clause). It takes cmd_vel.
/**:
  ros__parameters:
    format_version: 1
    backend: sim
    enable_stamped_cmd_vel: true
    reference:
      shape: random
      anchor: map
      duration: 30.0
      speed: 0.399
      speed_variation: 0.133
      turn_rate: 0.518
    sim:
      plant: base
      period: 0.1
      position_noise: 0.051
      heading_noise: 0.00749
    base:
      half_gauge: 0.278
      side_from_turn: 0.0807
      speed_delay: 0.217
      speed_gain: 0.915
      speed_lag: 0.141
      speed_limit: 2.16
      track_limit: 0.891
      turn_delay: 0.273
      turn_from_speed: 0.0282
      turn_gain: 0.518
      turn_lag: 0.398
      turn_limit: 0.975
      typical_speed: 0.485
      typical_turn_rate: 1.05
    ground:
      hold: 2.0
      speed_spread: 0.0765
      turn_spread: 0.0664
      veer_spread: 0.0983
    robot:
      output: twist
      delay: 0.273
      speed_lag: 0.0842
      turn_lag: 0.398
      speed_gain: 0.915
      turn_gain: 0.518
      max_speed: 1.0
