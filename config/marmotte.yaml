# A Marmotte (tracked), as `hd2 identify` fits it to a public recording from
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
      speed: 0.382
      speed_variation: 0.127
      turn_rate: 0.497
    sim:
      plant: base
      period: 0.1
      position_noise: 0.0106
      heading_noise: 0.0173
    base:
      half_gauge: 0.341
      side_from_cornering: -0.0377
      side_from_speed: 0.038
      side_from_turn: -0.0561
      speed_delay: 0.376
      speed_gain: 1.21
      speed_lag: 0.00505
      speed_limit: 2.85
      speed_when_turning: -0.11
      track_acceleration: 1.72
      track_limit: 0.95
      turn_delay: 0.39
      turn_gain: 1.13
      turn_lag: 0.0144
      turn_leftwards: -0.0209
      turn_limit: 7.76
      turn_when_moving: -0.121
      typical_speed: 0.418
      typical_turn_rate: 1.08
    ground:
      hold: 2.0
      speed_spread: 0.0755
      turn_spread: 0.0876
      veer_spread: 0.078
    robot:
      output: twist
      delay: 0.39
      speed_lag: 0.0134
      turn_lag: 0.137
      speed_gain: 1.21
      turn_gain: 1.07
      max_speed: 1.23
