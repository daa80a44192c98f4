"""Trajectory tracking for tracked and skid-steer robots. This package imports no ROS."""

__version__ = "0.1.0"
