"""Poses on the plane."""

from typing import NamedTuple

from hd2_control.control.reference import Setpoint
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import sin_cos, wrap


class Pose(NamedTuple):
    """A pose, or a difference of poses in the body frame: x ahead and y to the left."""

    x: Lanes
    y: Lanes
    heading: Lanes


@kernel
def moved(pose: Pose, step: Pose) -> Pose:
    """After a short arc, which is measured in the frame at its middle."""
    sine, cosine = sin_cos(pose.heading + 0.5 * step.heading)
    return Pose(
        pose.x + step.x * cosine - step.y * sine,
        pose.y + step.x * sine + step.y * cosine,
        pose.heading + step.heading,
    )


@kernel
def seen_from(pose: Pose, target: Pose | Setpoint) -> Pose:
    """Where `target` is, in the body frame of `pose`."""
    sine, cosine = sin_cos(pose.heading)
    east, north = target.x - pose.x, target.y - pose.y
    return Pose(
        cosine * east + sine * north,
        cosine * north - sine * east,
        wrap(target.heading - pose.heading),
    )
