"""Regulate the simulated pH tank."""

from launch import LaunchDescription

from ros_nodes import launching


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(launching.regulation("ph"))
