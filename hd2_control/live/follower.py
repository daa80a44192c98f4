"""The controller, fed one timestamped model at a time."""

import math
from collections.abc import Sequence
from enum import Enum

from hd2_control.kernels.compiler import prepare
from hd2_control.kernels.delay_line import MAX_DELAY_SAMPLES
from hd2_control.kernels.lanes import LANES
from hd2_control.live.identifier import SampleClock
from hd2_control.simulation.episode import seconds
from hd2_control.simulation.references import placed
from hd2_control.simulation.settings import Settings

STOP = (0.0, 0.0)


class Activity(Enum):
    WAITING = "waiting for the identifier's model"
    IDLE = "idle: there is no reference"
    DISARMED = "holding: the base is disarmed"
    FOLLOWING = "following the reference"
    FINISHED = "finished the reference"
    STALE = "stopped: measurements are late"
    NOT_FINITE = "stopped: the model or the command is not finite"
    DELAY_TOO_LONG = f"stopped: robot.delay is over {MAX_DELAY_SAMPLES} samples"


class Follower:
    def __init__(self, settings: Settings) -> None:
        self.controller = settings.new_controller()
        self.names = self.controller.model.row_names()
        self.activity = Activity.WAITING
        self._settings = settings
        self._reference = settings.reference_table()
        self._needs_anchor = settings.reference.anchor == "robot"
        self.clock = SampleClock(settings.robot.timeout)
        self._time_ns = 0  # along the reference; it stands still across a gap
        self._model = self.controller.model.memory.reshape(-1, LANES).T
        prepare(self.controller.answer)

    def command(self, stamp_ns: int, model: Sequence[float]) -> tuple[float, float] | None:
        """The command that answers this model, or None if a newer one was already answered."""
        interval_ns = self.clock.advance(stamp_ns)
        if interval_ns is None:
            return None
        if not math.isfinite(sum(model)):
            return self.stop(Activity.NOT_FINITE)
        if not self.clock.armed:
            return self.stop(Activity.DISARMED)
        if self._settings.reference.shape == "none":
            return self.stop(Activity.IDLE)
        self._time_ns += interval_ns
        if seconds(self._time_ns) >= self._settings.reference.duration:
            return self.stop(Activity.FINISHED)
        if self._needs_anchor:
            self._reference, self._needs_anchor = placed(self._reference, *model[:3]), False

        controller = self.controller
        self._model[:] = model
        controller.answer(self._reference, seconds(self._time_ns), seconds(interval_ns))
        first, second = controller.first_command.item(0), controller.second_command.item(0)
        if not math.isfinite(first + second):
            return self.stop(Activity.NOT_FINITE)
        if self._settings.robot.delay > MAX_DELAY_SAMPLES * controller.period > 0:
            return self.stop(Activity.DELAY_TOO_LONG)
        self.activity = Activity.FOLLOWING
        return first, second

    def stop(self, reason: Activity) -> tuple[float, float]:
        self.activity = reason
        self.controller.first_command = self.controller.second_command = 0.0
        return STOP
