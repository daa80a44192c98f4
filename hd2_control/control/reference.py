"""A reference as controllers read it: a table with a `Setpoint` every `TABLE_STEP` seconds."""

from typing import NamedTuple

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.state import Table

TABLE_STEP = 0.01  # s


class Setpoint(NamedTuple):
    x: float  # m
    y: float  # m
    heading: float  # rad, unwrapped
    speed: float  # m/s
    turn_rate: float  # rad/s
    extra_speed: float  # m/s of excitation, added to the feedforward
    extra_turn_rate: float  # rad/s


@kernel
def _between(table: Table, row: int, part: float, column: int) -> float:
    value: float = table[row, column] + part * (table[row + 1, column] - table[row, column])
    return value


@kernel
def setpoint_at(table: Table, time: float) -> Setpoint:
    """Interpolate, holding the last row beyond the end."""
    position = min(time / TABLE_STEP, len(table) - 1.0)
    row = min(int(position), len(table) - 2)
    part = position - row
    return Setpoint(
        _between(table, row, part, 0),
        _between(table, row, part, 1),
        _between(table, row, part, 2),
        _between(table, row, part, 3),
        _between(table, row, part, 4),
        table[row, 5],
        table[row, 6],
    )
