"""One variable's part of BELBIC's goal, learned by Ink Drop Spread.

The narrow path g gives, at each size of the variable, the logarithm of its gain in the stress.
The value plane Q remembers how each level of g has changed the danger. A roulette on Q picks the
level to try, the path shifts towards it, and the outcome falls on Q as a drop of ink.
"""

import math

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, Mask, where
from hd2_control.kernels.maths import clip, exp, maximum, minimum
from hd2_control.kernels.state import Rows, State, rows

NODES, LEVELS = 11, 25
PATH_LIMIT = math.log(3.0)
_LEVEL_STEP = 4 * PATH_LIMIT / (LEVELS - 1)  # levels reach twice as far as the path may
_DROP_NODES, _DROP_LEVELS = 1.5, 2.5  # half-widths of the pyramid H


class InkDrop(State):
    """A path of NODES rows and a plane of NODES × LEVELS rows are passed in."""

    odds: Rows = rows(LEVELS)
    node: Lanes  # where the last level was drawn, from 0 to NODES - 1
    level: Lanes  # that level, from 0 to LEVELS - 1

    @kernel
    def tried(self) -> Lanes:
        """The last level drawn, as a value of g."""
        return _value_of(self.level)

    @kernel
    def spread(self, plane: Rows, ink: Lanes, rate: Lanes) -> None:
        """Equations 11 and 12: Q += rate (ink H - H Q), around the last draw."""
        for node in range(NODES):
            across = _tent((self.node - node) * (1 / _DROP_NODES))
            for level in range(LEVELS):
                pyramid = minimum(across, _tent((self.level - level) * (1 / _DROP_LEVELS)))
                cell = node * LEVELS + level
                plane[cell] += rate * pyramid * (ink - plane[cell])

    @kernel
    def draw(
        self, path: Rows, plane: Rows, size: Lanes, width: Lanes, temperature: Lanes, spin: Lanes
    ) -> None:
        """The roulette: odds of exp(Q / temperature), times a Gaussian around the path."""
        self.node = _node_of(size)
        actual = follow(path, size)
        top: Lanes = -math.inf
        for level in range(LEVELS):
            value: Lanes = 0.0
            for node in range(NODES):
                value = value + _tent(self.node - node) * plane[node * LEVELS + level]
            offset = (_value_of(level) - actual) / width
            self.odds[level] = value / temperature - 0.5 * offset * offset
            top = maximum(top, self.odds[level])
        total: Lanes = 0.0
        for level in range(LEVELS):
            total = total + exp(self.odds[level] - top)
            self.odds[level] = total
        self.level = 0.0
        for level in range(LEVELS - 1):
            self.level += where(self.odds[level] < spin * total, 1.0, 0.0)

    @kernel
    def shift(self, path: Rows, size: Lanes, rate: Lanes, active: Mask) -> None:
        """Equation 9: move the path towards the level drawn, through a Gaussian one node wide."""
        shift = rate * (self.tried() - follow(path, size))
        for node in range(NODES):
            offset = self.node - node
            moved = clip(path[node] + shift * exp(-0.5 * offset * offset), -PATH_LIMIT, PATH_LIMIT)
            path[node] = where(active, moved, path[node])


@kernel
def follow(path: Rows, size: Lanes) -> Lanes:
    """g at this size of the variable, where 1 is the last node."""
    place = _node_of(size)
    value: Lanes = 0.0
    for node in range(NODES):
        value = value + _tent(place - node) * path[node]
    return value


@kernel
def _node_of(size: Lanes) -> Lanes:
    return minimum(abs(size), 1.0) * (NODES - 1)


@kernel
def _value_of(level: Lanes) -> Lanes:
    return (level - LEVELS // 2) * _LEVEL_STEP


@kernel
def _tent(offset: Lanes) -> Lanes:
    return maximum(1.0 - abs(offset), 0.0)
