"""A recorded drive: commands, poses and encoders on one clock, whatever file they came from."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hd2_control.kernels.state import Table, Vector

CommandKind = Literal["twist", "track_speeds", "voltage"]


@dataclass(frozen=True)
class Drive:
    """Each table has seconds in its first column, in rising order."""

    kind: CommandKind
    commands: Table  # speed and turn rate, or left and right; each holds until the next
    poses: Table  # x, y and unwrapped heading, at the times when they were measured
    received_poses: Table  # the same as they arrived, which is what held-out scores use
    encoders: Table | None  # left and right speed in rad/s
    sources: dict[str, str]  # the topic or columns of each
    notes: list[str] = field(default_factory=list)
    pose_latency: float = 0.0  # s by which the poses arrive later than the encoders
    stamped_commands: bool = False  # they were TwistStamped
    wheel_separation: float = 0.0  # m with which the base turns a twist into track speeds, if known

    @property
    def has_outside_pose(self) -> bool:
        """Whether the poses come from a sensor of their own, apart from the encoders."""
        if self.encoders is None:
            return False
        return self.pose_latency > 0 or len(self.poses) < 0.7 * len(self.encoders)


def finite_rows(table: Table) -> Table:
    rows: Table = table[np.isfinite(table).all(axis=1)]
    return rows


def in_order(table: Table) -> Table:
    """Sorted by time, with the first of rows that share one."""
    rows: Table = table[np.unique(table[:, 0], return_index=True)[1]]
    return rows


def unwrapped(poses: Table) -> Table:
    return np.column_stack([poses[:, :3], np.unwrap(poses[:, 3])])


def is_fresh(poses: Table) -> Vector:
    """False for a pose that repeats the one before it."""
    return np.r_[True, np.diff(poses[:, 1:4], axis=0).any(axis=1)][: len(poses)]
