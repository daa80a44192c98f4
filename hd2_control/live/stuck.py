"""Notice a robot that is told to move and does not, before it teaches the identifier nonsense."""

import math
from collections import deque
from typing import NamedTuple

from hd2_control.kernels.state import Vector

CHECK_PERIOD_NS = 250_000_000
_CHECKS = 6  # periods over which the motion is compared with the commands
_FIRM = 0.15  # m that the tracks were told to cover in that time
_STUCK, _FREE = 0.12, 0.25  # shares of that which the robot achieved


class _Mark(NamedTuple):
    pose: tuple[float, float, float]
    asked: tuple[float, float]  # distance and turn since the start
    model: Vector


class StuckWatch:
    def __init__(self, half_gauge: float) -> None:
        self.is_stuck = False
        self._half_gauge = half_gauge
        self._marks: deque[_Mark] = deque(maxlen=_CHECKS + 3)

    def forget(self) -> None:
        self._marks.clear()
        self.is_stuck = False

    def check(
        self, pose: tuple[float, float, float], twist: tuple[float, float], model: Vector
    ) -> Vector | None:
        """Call every `CHECK_PERIOD_NS` with the measured pose and the commanded twist.

        When the robot has just got stuck, returns the model from before it did.
        """
        marks, period = self._marks, CHECK_PERIOD_NS / 1e9
        distance, turn = marks[-1].asked if marks else (0.0, 0.0)
        asked = distance + period * twist[0], turn + period * twist[1]
        marks.append(_Mark(pose, asked, model.copy()))
        if len(marks) <= _CHECKS:
            return None
        then = marks[-1 - _CHECKS]
        told = abs(asked[0] - then.asked[0]) + self._half_gauge * abs(asked[1] - then.asked[1])
        did = math.dist(pose[:2], then.pose[:2])
        did += self._half_gauge * abs(math.remainder(pose[2] - then.pose[2], math.tau))
        was_stuck = self.is_stuck
        self.is_stuck = told > _FIRM and did < (_FREE if was_stuck else _STUCK) * told
        return marks[0].model if self.is_stuck and not was_stuck else None
