"""Regulate the simulated cart-pole."""

from launch import LaunchDescription

from ros_nodes import launching


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(launching.regulation("cart_pole"))
