"""The identifier, fed one timestamped measurement at a time."""

import math
from collections.abc import Sequence

from hd2_control.kernels.compiler import prepare
from hd2_control.kernels.lanes import LANES
from hd2_control.kernels.state import Vector
from hd2_control.simulation.episode import seconds
from hd2_control.simulation.settings import Settings


class SampleClock:
    """Turns stamps into sample intervals."""

    def __init__(self, timeout: float) -> None:
        self._timeout_ns = round(timeout * 1e9)
        self._last_ns: int | None = None
        self.armed = True
        self._paused = False

    def set_armed(self, armed: bool) -> None:
        """While the base is disarmed, and for one sample after, every interval counts as a gap."""
        self.armed = armed
        self._paused |= not armed

    def advance(self, stamp_ns: int) -> int | None:
        """Nanoseconds since the last sample: 0 at first or after a gap, None if not newer."""
        interval = 0 if self._last_ns is None else stamp_ns - self._last_ns
        if self._last_ns is not None and interval <= 0:
            return None
        self._last_ns = stamp_ns
        is_gap, self._paused = self._paused or interval > self._timeout_ns, not self.armed
        return 0 if is_gap else interval


class Identifier:
    def __init__(self, settings: Settings) -> None:
        self.controller = settings.new_controller()
        self.names = self.controller.model.row_names()
        self.clock = SampleClock(settings.robot.timeout)
        self._measurement = self.controller.measurement.memory.reshape(-1, LANES).T
        self._model = self.controller.model.lane(0)
        prepare(self.controller.observe)

    def note_command(self, first: float, second: float) -> None:
        """The command that the base now acts on."""
        usable = math.isfinite(first + second)
        self.controller.first_command = first if usable else 0.0
        self.controller.second_command = second if usable else 0.0

    def update(self, stamp_ns: int, measurement: Sequence[float]) -> Vector | None:
        """The model after this `Measurement`, or None if it is not finite or not the newest."""
        if not math.isfinite(sum(measurement)):
            return None
        interval_ns = self.clock.advance(stamp_ns)
        if interval_ns is None:
            return None
        self._measurement[:] = measurement
        self.controller.observe(seconds(interval_ns))
        return self._model
