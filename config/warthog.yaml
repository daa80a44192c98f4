# A Warthog on grass, as `hd2 identify` fits it to a public recording from
# github.com/norlab-ulaval/DRIVE (BSD-3-Clause). It takes cmd_vel.
/**:
  ros__parameters:
    format_version: 1
    backend: sim
    enable_stamped_cmd_vel: true
    reference:
      shape: random
      anchor: map
      duration: 30.0
      speed: 0.923
      speed_variation: 0.308
      turn_rate: 0.326
    sim:
      plant: base
      period: 0.1
      position_noise: 0.0143
      heading_noise: 0.00329
    base:
      half_gauge: 0.437
      side_from_cornering: -0.148
      side_from_turn: 0.0377
      speed_acceleration: 1.48
      speed_braking: 32.6
      speed_delay: 0.351
      speed_gain: 0.949
      speed_lag: 0.16
      speed_limit: 4.99
      track_acceleration: 4.06
      turn_dead_zone: 0.0818
      turn_delay: 0.26
      turn_from_speed: 0.0395
      turn_gain: 0.415
      turn_lag: 0.185
      turn_leftwards: -0.054
      turn_limit: 5.85
      turn_overshoot: -0.513
      turn_settling: 3.41
      turn_when_fast: 0.319
      turn_when_forwards: -0.165
      typical_speed: 1.27
      typical_turn_rate: 0.617
    ground:
      hold: 2.0
      speed_spread: 0.0469
      turn_spread: 0.0734
      veer_spread: 0.0267
    robot:
      output: twist
      delay: 0.26
      speed_lag: 0.389
      turn_lag: 0.389
      speed_gain: 0.977
      turn_gain: 0.261
      max_speed: 2.16
