# Any robot that takes cmd_vel and publishes odom. Nothing is simulated. These are cautious
# beliefs for a base that nobody has measured; `hd2 tune` replaces them with fitted ones.
/**:
  ros__parameters:
    format_version: 1
    backend: external
    robot:
      output: twist
      delay: 0.1
      speed_lag: 0.15
      turn_lag: 0.15
      timeout: 0.5
