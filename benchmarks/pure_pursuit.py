"""Regulated pure pursuit over the baselines' own filter, delay prediction and track loops.

It follows a path and not a clock, so it is given a speed loop that keeps it on time.
"""

from typing import Any, ClassVar

from hd2_control.control.controller import Gains, gains_state
from hd2_control.control.kanayama import Kanayama, LoopGains
from hd2_control.control.pose import Pose, seen_from
from hd2_control.control.reference import Setpoint
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import maximum
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter

_SPACING, _CARROTS = 0.125, 23  # s between the points that each lane's carrot is blended from


class PursuitGains(LoopGains):
    lookahead_time: float = parameter(
        1.5, "s", "Along the reference.", (0.125, 2.75), (0.125, 2.75)
    )
    least_lookahead: float = parameter(0.2, "m", "At low speed.", (0.001, 5), (0.01, 1))
    regulated_radius: float = parameter(0.3, "m", "It slows in tighter turns.", (0, 5), (0.01, 1))
    along_gain: float = parameter(1.5, "1/s", "On the error in time.", (0, 1000), (0.3, 60))


class PurePursuit(Kanayama):
    GAINS: ClassVar[type[Gains]] = PursuitGains

    gains: Any = gains_state(PursuitGains)

    @kernel
    def steer(
        self, pose: Pose, now: Setpoint, reference: Table, time: float
    ) -> tuple[Lanes, Lanes]:
        gains = self.gains
        x = y = 0.0 * pose.x
        for index in range(1, _CARROTS):
            at = self.setpoint(reference, time, self.robot.delay + index * _SPACING)
            share = maximum(1.0 - abs(gains.lookahead_time / _SPACING - index), 0.0)
            x, y = x + share * at.x, y + share * at.y
        carrot = seen_from(pose, Pose(x, y, pose.heading))
        least = gains.least_lookahead * gains.least_lookahead
        curvature = 2.0 * carrot.y / maximum(carrot.x * carrot.x + carrot.y * carrot.y, least)
        speed = now.speed + gains.along_gain * seen_from(pose, now).x
        speed /= maximum(abs(curvature) * gains.regulated_radius, 1.0)
        return speed, speed * curvature
