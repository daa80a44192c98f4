"""Mamdani inference with two inputs, and a centroid in closed form.

Sets are triangles that reach from one neighbour's centre to the other's, so each input is in two
sets at most and four rules fire. AND and implication are the minimum.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hd2_control.control.regulators.gains import Lines
from hd2_control.control.regulators.rule_table import MAX_SETS, SEVEN_LABELS, parse_rules
from hd2_control.errors import InputError
from hd2_control.kernels.compiler import entry_point, first_lane, kernel
from hd2_control.kernels.lanes import LANES, Lanes, floor, where
from hd2_control.kernels.maths import clip, maximum, minimum
from hd2_control.kernels.state import Rows, State, Vector, rows
from hd2_control.kernels.tables import look_up, read_block, write_block


class Partition(State):
    """The sets of one variable. Inputs beyond the outer centres belong wholly to the outer sets."""

    centres: Rows = rows(MAX_SETS)
    slopes: Rows = rows(MAX_SETS)  # one over the distance to the next centre

    def place(self, centres: ArrayLike, count: int) -> None:
        centres = np.asarray(centres, dtype=float)
        if centres.shape != (count,) or not (np.diff(centres) > 0).all():
            raise InputError(f"Expected {count} rising centres, one for each label.")
        self.centres[:count], self.slopes[: count - 1] = (
            centres[:, None],
            1 / np.diff(centres)[:, None],
        )

    @kernel
    def locate(self, value: Lanes, count: int) -> tuple[Lanes, Lanes]:
        """The lower of the two sets that hold `value`, and its membership of the upper one."""
        place: Lanes = 0.0
        for index in range(count - 1):
            place = place + clip((value - self.centres[index]) * self.slopes[index], 0.0, 1.0)
        lower = minimum(floor(place), count - 2.0)
        return lower, place - lower


class Mamdani(State):
    first: Partition
    second: Partition
    output: Partition
    rules: Rows = rows(MAX_SETS * MAX_SETS)  # the output set of each
    count: int  # of sets in each partition
    adds: int  # the fired sets are summed, not united by their maximum
    whole_ends: int  # the outer output sets are whole triangles, not cut at their centres

    def define(
        self,
        rules: Lines,
        labels: Lines = SEVEN_LABELS,
        centres: Sequence[ArrayLike] | None = None,
        adds: bool = False,
        whole_ends: bool = False,
    ) -> None:
        """`centres` are those of both inputs and the output, by default even over [-1, 1]."""
        try:
            table = np.ravel(parse_rules(tuple(rules), tuple(labels)))
        except ValueError as error:
            raise InputError(f"Bad rule table: {error}.") from None
        self.rules[: len(table)] = table[:, None]
        self.count, self.adds, self.whole_ends = len(labels), adds, whole_ends
        places = [np.linspace(-1, 1, len(labels))] * 3 if centres is None else centres
        for partition, place in zip((self.first, self.second, self.output), places, strict=True):
            partition.place(place, len(labels))

    @kernel
    def infer(self, first: Lanes, second: Lanes) -> Lanes:
        row, down = self.first.locate(first, self.count)
        column, right = self.second.locate(second, self.count)
        corner = row * self.count + column
        fired = (  # the output set and the strength of each rule
            (look_up(self.rules, corner), minimum(1.0 - down, 1.0 - right)),
            (look_up(self.rules, corner + 1.0), minimum(1.0 - down, right)),
            (look_up(self.rules, corner + self.count), minimum(down, 1.0 - right)),
            (look_up(self.rules, corner + self.count + 1.0), minimum(down, right)),
        )
        centres, last = self.output.centres, self.count - 1
        area: Lanes = 0.0
        moment: Lanes = 0.0
        lower_height: Lanes = 0.0
        for index in range(self.count):
            height, side_area, side_moment = self._clipped_side(fired, index)
            centre = centres[index]
            below = (
                centre - centres[index - 1] if index else self.whole_ends * (centres[1] - centre)
            )
            above = centres[index + 1] - centre if index < last else self.whole_ends * below
            # Where two neighbours overlap, their union holds the lower of them only once.
            overlap = minimum(minimum(lower_height, height), 0.5)
            shared = (1 - self.adds) * below * overlap * (1.0 - overlap)
            own = (below + above) * side_area
            area = area + own - shared
            moment = moment + own * centre + (above * above - below * below) * side_moment
            moment = moment - shared * (centre - 0.5 * below)
            lower_height = height
        return where(corner + down + right > -1.0, moment / area, np.nan)

    @kernel
    def _clipped_side(self, fired: Rows, index: int) -> tuple[Lanes, Lanes, Lanes]:
        """An output set's height, and the area and moment of one side of unit width."""
        height: Lanes = 0.0
        for label, strength in fired:
            height = where(label == index, maximum(height, strength), height)
        area, moment = _side(height)
        if self.adds:
            area = moment = 0.0 * height
            for label, strength in fired:
                rule_area, rule_moment = _side(where(label == index, strength, 0.0))
                area, moment = area + rule_area, moment + rule_moment
        return height, area, moment

    @entry_point
    def at(self, first: float, second: float) -> float:
        """One inference."""
        zero = 0.0 * self.rules[0]
        result: float = first_lane(self.infer(zero + first, zero + second))
        return result

    def over(self, first: ArrayLike, second: ArrayLike) -> Vector:
        """An inference for each pair of inputs."""
        first, second = np.broadcast_arrays(first, second)
        count, shape = first.size, first.shape
        padded = np.zeros((3, -(-count // LANES) * LANES))
        padded[0, :count], padded[1, :count] = first.ravel(), second.ravel()
        self._infer_blocks(*padded)
        return padded[2, :count].reshape(shape)

    @entry_point
    def _infer_blocks(self, first: Vector, second: Vector, results: Vector) -> None:
        for start in range(0, len(results), LANES):
            inferred = self.infer(read_block(first, start), read_block(second, start))
            write_block(results, start, inferred)


@kernel
def _side(height: Lanes) -> tuple[Lanes, Lanes]:
    """∫ min(height, 1 - t) dt over [0, 1], and its moment about t = 0."""
    cut = 1.0 - height
    return height * (1.0 - 0.5 * height), (1.0 - cut * cut * cut) * (1 / 6)
