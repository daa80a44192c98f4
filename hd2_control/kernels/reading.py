"""What a regulated system reports at each sample: the contract between it and its controller."""

from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.state import State


class Reading(State):
    output: Lanes  # the regulated quantity: a pole's angle in rad, a depth in m, or a pH
    output_rate: Lanes  # per second
    position: Lanes  # m, of the cart; zero where there is none
    velocity: Lanes  # m/s
    setpoint: Lanes  # for `output`
    setpoint_rate: Lanes
