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
      heading_noise: 0.00748
    base:
      side_from_turn: 0.0802
      speed_delay: 0.218
      speed_gain: 0.913
      speed_lag: 0.132
      speed_limit: 2.16
      turn_delay: 0.273
      turn_gain: 0.512
      turn_lag: 0.398
      turn_limit: 0.984
      typical_speed: 0.485
      typical_turn_rate: 1.05
    ground:
      hold: 2.0
      speed_spread: 0.0769
      turn_spread: 0.0652
      veer_spread: 0.0961
    robot:
      output: twist
      delay: 0.273
      speed_lag: 0.0722
      turn_lag: 0.389
      speed_gain: 0.911
      turn_gain: 0.509
      max_speed: 1.0
