rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    hd2_control: '{"format_version": 1, "controller": "nioc", "seed": 0, "robot.output":
      "voltage", "robot.delay": 0.04, "robot.timeout": 0.25, "robot.max_speed": 1.0,
      "robot.max_turn_rate": 2.5, "robot.gauge": 0.5, "robot.speed_lag": 0.08, "robot.turn_lag":
      0.08, "robot.speed_gain": 1.0, "robot.turn_gain": 1.0, "robot.sprocket_radius":
      0.12, "robot.volts_per_speed": 2.6, "robot.torque_constant": 2.4, "robot.max_voltage":
      24.0, "reference.shape": "random", "reference.file": "", "reference.radius":
      2.0, "reference.exit_after": false, "reference.duration": 0.6, "reference.speed":
      0.35, "reference.speed_variation": 0.12, "reference.turn_rate": 0.45, "reference.excite":
      false, "reference.excite_speed": 0.06, "reference.excite_turn_rate": 0.2, "reference.anchor":
      "map", "reference.x": 0.0, "reference.y": 0.0, "reference.heading": 0.0, "nioc.along_rate":
      1.5, "nioc.heading_rate": 3.0, "nioc.lateral_gain": 1.5, "nioc.drive_rate":
      1.0, "nioc.position_filter": 4.0, "nioc.side_filter": 4.0, "nioc.heading_filter":
      4.0, "nioc.speed_learning": 5.0, "nioc.turn_learning": 3.0, "nioc.drive_learning":
      1.5, "nioc.side_learning": 0.5, "nioc.crab_share": 0.7, "nioc.change_boost":
      3.0, "nioc.change_threshold": 4.0, "backend": "external", "enable_stamped_cmd_vel":
      false, "sensors.pose": "none", "sensors.pose_timeout": 2.0, "sensors.map_frame":
      "map", "sensors.base_frame": "base_link", "sensors.odom_sees_slip": true, "sensors.max_age":
      1.0, "sensors.weights_file": "", "path.speed": 0.35, "path.turn_rate": 0.6,
      "path.acceleration": 0.4, "path.turn_acceleration": 1.0, "path.smoothing": 0.08,
      "path.goal_tolerance": 0.05, "path.teleop_acceleration": 2.0, "path.teleop_timeout":
      0.5}'
  duration:
    nanoseconds: 580000000
  files:
  - duration:
      nanoseconds: 580000000
    message_count: 90
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 10000000000
  message_count: 90
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 10000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 30
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 30
    topic_metadata:
      name: /odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 30
    topic_metadata:
      name: /motor_voltage
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  version: 8
