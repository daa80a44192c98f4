"""What each node does with timestamped data, without ROS. Nodes and replay both call these."""
