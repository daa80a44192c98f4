"""What a base reports at each sample: the contract between plants and controllers."""

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, rint
from hd2_control.kernels.maths import wrap
from hd2_control.kernels.state import State

_HEADING_STEP = 2.0**-32  # rad


class Measurement(State):
    x: Lanes  # m
    y: Lanes  # m
    heading: Lanes  # rad
    left_speed: Lanes  # rad/s at the sprocket; a twist base reports none of the last four
    right_speed: Lanes
    left_torque: Lanes  # N m
    right_torque: Lanes

    @kernel
    def round_heading(self) -> None:
        """Drop the last bits, so that a trip through a quaternion changes nothing."""
        self.heading = _HEADING_STEP * rint(wrap(self.heading) * (1 / _HEADING_STEP))
