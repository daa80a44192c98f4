"""When was a message really measured? Header stamps where they are sound, else arrival."""

import numpy as np

from hd2_control.kernels.state import Table, Vector
from hd2_control.recordings.drive import in_order, is_fresh

_MAX_WANDER = 0.05  # s that the two clocks may drift apart over a recording
_LONGEST_HOLD = 0.5  # s; a pose that repeats for longer is a robot standing still


def stamp_offset(received: Vector, stamps: Vector) -> float | None:
    """What to add to stamps to reach the receive clock, or None if stamps are no use.

    That rules out stamps that are zero, go backwards, or tick at a simulator's own pace.
    """
    if len(stamps) < 10 or np.mean(np.diff(stamps) > 0) < 0.95:
        return None
    lateness = received - stamps
    typical = [np.median(part) for part in np.array_split(lateness, 5)]
    wander = np.ptp(typical) - np.median(np.abs(lateness - np.median(lateness)))
    return float(np.median(lateness)) if wander < _MAX_WANDER else None


def measured_times(series: Table, offset: float | None) -> Table:
    """Replace a series' receive time and stamp by one best time."""
    received, stamps = series[:, 0], series[:, 1]
    if offset is None:
        return in_order(np.column_stack([_spread_bursts(received), series[:, 2:]]))
    times = np.where(np.abs(stamps + offset - received) < 5.0, stamps + offset, received)
    return in_order(np.column_stack([times, series[:, 2:]]))


def without_held(poses: Table) -> Table:
    """Drop repeats that only wait for a slower sensor, and keep those of a parked robot."""
    fresh = is_fresh(poses)
    run = np.cumsum(fresh) - 1
    starts = poses[np.flatnonzero(fresh), 0]
    lasted = np.diff(np.r_[starts, poses[-1:, 0]])
    rows: Table = poses[np.logical_or(fresh, lasted[run] > _LONGEST_HOLD)]
    return rows


def _spread_bursts(received: Vector) -> Vector:
    """Messages that came in a burst were measured earlier, about a period apart."""
    intervals = np.diff(received)
    regular = intervals[intervals < 1.0]
    if not len(regular) or np.mean(regular < 0.2 * regular.mean()) < 0.2:
        return received
    ramp = 0.98 * regular.mean() * np.arange(len(received))
    earliest: Vector = np.minimum.accumulate((received - ramp)[::-1])[::-1] + ramp
    return earliest + np.median(received - earliest)
