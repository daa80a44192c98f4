"""Drive many variants of a plant with the same recorded commands, one variant in each lane."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from hd2_control.kernels.compiler import entry_point, kernel
from hd2_control.kernels.lanes import LANES, Lanes
from hd2_control.kernels.measurement import Measurement
from hd2_control.kernels.state import State, Table, Vector
from hd2_control.kernels.tables import write_block
from hd2_control.plants.plant import Plant, PlantParameters

OUTPUTS = 5  # x, y, heading, left and right encoder speed


class _OpenLoop(State):
    plant: Plant
    measurement: Measurement

    @entry_point
    def run(self, commands: Table, ground: Vector, positions: Vector, out: Table) -> None:
        """Interpolate the outputs at these rising `positions`, which count periods."""
        self.plant.set_ground(ground)
        every_lane, index, after = 0.0 * self.plant.x, 0, self._outputs()
        for step in range(len(commands)):
            self.plant.advance(every_lane + commands[step, 0], every_lane + commands[step, 1])
            before, after = after, self._outputs()
            while index < len(positions) and positions[index] <= step + 1:
                part = positions[index] - step
                for column in range(OUTPUTS):
                    value = before[column] + part * (after[column] - before[column])
                    write_block(out[index * OUTPUTS + column], 0, value)
                index += 1

    @kernel
    def _outputs(self) -> tuple[Lanes, ...]:
        plant, measured = self.plant, self.measurement
        plant.read_drive(measured)
        return plant.x, plant.y, plant.heading, measured.left_speed, measured.right_speed


def mean_commands(commands: Table, start: Vector, end: Vector) -> Table:
    """The mean of each held command from each `start` to its `end`."""
    last = np.array([[max(commands[-1, 0], end.max(initial=0)), 0.0, 0.0]])
    commands = np.vstack([commands, last])
    areas = np.vstack([[0, 0], np.cumsum(np.diff(commands[:, :1], axis=0) * commands[:-1, 1:], 0)])
    swept = [
        np.interp(end, commands[:, 0], a) - np.interp(start, commands[:, 0], a) for a in areas.T
    ]
    means: Table = np.column_stack(swept) / (end - start)[:, None]
    return means


class CommandTape:
    """Recorded commands as their mean over each period, from `start` to `end` seconds."""

    def __init__(self, commands: Table, start: float, end: float, period: float) -> None:
        self.start, self.period = start, period
        edges = start + period * np.arange(int((end - start) / period) + 3)
        self.commands = mean_commands(commands, edges[:-1], edges[1:])

    def play(self, plants: Sequence[PlantParameters], times: Vector) -> Any:
        """Outputs by [plant, time, column], from rest on plain ground. `times` must rise."""
        kind = plants[0].plant_type(takes_twist=False)
        constants = [plant.constants(self.period) for plant in plants]
        layouts = {name: kind.fields[name] for name in constants[0] if name in kind.fields}
        shared = [name for name, layout in layouts.items() if not layout.shape]
        groups = defaultdict(list)  # lanes must agree on the fields that have no lanes
        for index, values in enumerate(constants):
            groups[tuple(values[name] for name in shared)].append(index)

        positions = np.clip((times - self.start) / self.period, 0, len(self.commands))
        commands = self.commands[: int(positions.max(initial=0)) + 1]
        outputs = np.empty((len(plants), len(times), OUTPUTS))
        out = np.empty((len(times) * OUTPUTS, LANES))
        for group in groups.values():
            for first in range(0, len(group), LANES):
                members = group[first : first + LANES]
                lanes = [constants[index] for index in np.resize(members, LANES)]
                loop = _OpenLoop.of(plant=kind)()
                loop.plant.assign(
                    {n: lanes[0][n] if n in shared else [c[n] for c in lanes] for n in layouts}
                )
                loop.run(commands, np.array(plants[0].PLAIN_GROUND), positions, out)
                outputs[members] = out.T[: len(members)].reshape(len(members), -1, OUTPUTS)
        return outputs
