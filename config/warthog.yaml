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
      turn_rate: 0.371
    sim:
      plant: base
      period: 0.1
      position_noise: 0.0143
      heading_noise: 0.00333
    base:
      half_gauge: 0.278
      side_from_cornering: -0.137
      side_from_turn: 0.0354
      speed_acceleration: 1.71
      speed_braking: 16.3
      speed_delay: 0.334
      speed_gain: 0.951
      speed_lag: 0.202
      speed_limit: 4.99
      track_acceleration: 4.35
      turn_dead_zone: 0.126
      turn_delay: 0.0917
      turn_gain: 0.418
      turn_lag: 1.48
      turn_limit: 5.85
      turn_when_fast: 0.207
      turn_when_forwards: -0.26
      typical_speed: 1.27
      typical_turn_rate: 0.617
    ground:
      hold: 2.0
      speed_spread: 0.0464
      turn_spread: 0.0725
      veer_spread: 0.029
    robot:
      output: twist
      delay: 0.0917
      speed_lag: 0.695
      turn_lag: 1.39
      speed_gain: 1.04
      turn_gain: 0.297
      max_speed: 2.16
