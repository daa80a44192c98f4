"""Map the board's clock onto the host's."""

import math

_WINDOW_NS = 100_000_000
_TIME_CONSTANT_NS = 250_000_000
_MAX_CORRECTION = 0.02  # four times the tolerance of a ceramic resonator


class BoardClock:
    """A frame is late by a varying time, but never early, so stamps follow the earliest arrivals.

    Their rate is corrected once a window, so they keep the board's even spacing through USB
    batching and host stalls. The first window only finds the offset.
    """

    def __init__(self, arrival_ns: int) -> None:
        self.stamp_ns = arrival_ns
        self.is_settled = False
        self._correction = 0.0
        self._window_ns = 0
        self._least_lateness_ns = 0.0

    def advance(self, interval_ns: int, arrival_ns: int) -> int:
        self.stamp_ns += round(interval_ns * (1 + self._correction))
        self._least_lateness_ns = min(self._least_lateness_ns, arrival_ns - self.stamp_ns)
        self._window_ns += interval_ns
        if self._window_ns >= _WINDOW_NS:
            if self.is_settled:
                wanted = self._least_lateness_ns / _TIME_CONSTANT_NS
                self._correction = min(max(wanted, -_MAX_CORRECTION), _MAX_CORRECTION)
            else:
                self.stamp_ns += round(self._least_lateness_ns)
            self.is_settled, self._window_ns, self._least_lateness_ns = True, 0, math.inf
        return self.stamp_ns
