"""Judge new gains on the moving robot, against how it tracked just before."""

import math
from collections.abc import Sequence

SAMPLE_RATE = 10  # Hz, at which the controller reports its error
_LEAST_BASELINE = 2 * SAMPLE_RATE  # samples
_WORSE, _NOISE = 1.2, 0.002  # the trial fails above _WORSE × baseline + _NOISE
_ALARM, _LEAST_ALARM = 4.0, 0.1  # and at once if a second's error passes both of these


def _rms(errors: Sequence[float]) -> float:
    return math.sqrt(sum(error * error for error in errors) / len(errors))


class Trial:
    """An error is the position error in m plus the heading error in rad."""

    def __init__(self, before: Sequence[float], predicted: float, seconds: float) -> None:
        """A robot that was not tracking before is held to twice the `predicted` error."""
        self.baseline = _rms(before) if len(before) >= _LEAST_BASELINE else 2 * predicted
        self._needed = max(round(seconds * SAMPLE_RATE), 1)
        self._errors: list[float] = []
        self.passed: bool | None = None  # until it is decided
        self.reason = ""

    @property
    def progress(self) -> float:
        return len(self._errors) / self._needed

    def fail(self, reason: str) -> None:
        if self.passed is None:
            self.reason, self.passed = reason, False

    def note(self, error: float) -> None:
        if self.passed is not None:
            return
        self._errors.append(error)
        recent = _rms(self._errors[-SAMPLE_RATE:])
        if not recent < max(_ALARM * self.baseline, _LEAST_ALARM):
            self.fail(f"the error rose to {recent:.3g} from {self.baseline:.3g}")
        elif len(self._errors) >= self._needed:
            overall = _rms(self._errors)
            self.reason = f"the error was {overall:.3g}, against {self.baseline:.3g} before"
            self.passed = overall <= _WORSE * self.baseline + _NOISE
