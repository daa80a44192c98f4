"""Map the board's clock onto the host's."""

_MAX_DRIFT = 0.01  # twice the tolerance of a ceramic resonator
_MAX_SQUEEZE = 0.1  # share of an interval by which a stamp may be pulled back


class BoardClock:
    """A frame is late by a varying time, but never early, so stamps follow the earliest arrivals.

    They keep the board's spacing through USB batching and host stalls, and always advance.
    """

    def __init__(self) -> None:
        self._stamp_ns = 0

    def restart(self, arrival_ns: int) -> int:
        self._stamp_ns = max(arrival_ns, self._stamp_ns + 1)
        return self._stamp_ns

    def advance(self, interval_ns: int, arrival_ns: int) -> int:
        earliest = self._stamp_ns + round(interval_ns * (1 - _MAX_SQUEEZE))
        latest = self._stamp_ns + round(interval_ns * (1 + _MAX_DRIFT))
        self._stamp_ns = min(max(arrival_ns, earliest), latest)
        return self._stamp_ns
