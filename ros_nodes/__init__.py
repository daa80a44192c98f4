"""Thin rclpy shells: messages in, one library call, messages out."""
