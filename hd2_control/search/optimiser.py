"""The ask/tell interface, and the loop that drives it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Optimiser(Protocol):
    """Minimises over the unit cube, a generation at a time."""

    def ask(self) -> Array:
        """Points to score, one in each row."""

    def tell(self, costs: Array) -> None:
        """The costs of the last `ask`. NaN and infinity reject a point."""

    def best(self) -> tuple[Array, float]:
        """The best point so far, and its cost."""


@dataclass(frozen=True)
class LogSpace:
    """Maps the unit cube onto a box of positive values, with equal room for each decade."""

    low: Array
    high: Array

    def values(self, points: Array) -> Array:
        values: Array = np.clip(self.low * (self.high / self.low) ** points, self.low, self.high)
        return values

    def point(self, values: Array) -> Array:
        """The nearest point to these values."""
        inside = np.clip(values, self.low, self.high)
        point: Array = np.log(inside / self.low) / np.log(self.high / self.low)
        return point


def minimise(
    optimiser: Optimiser,
    score: Callable[[Array], Array],
    iterations: int,
    keep_going: Callable[[int, float], bool] = lambda generation, best_cost: True,
) -> tuple[list[float], int]:
    """Score the first generation and `iterations` more, or until `keep_going` says no.

    Returns the best cost after each generation, and the number of evaluations.
    """
    history, evaluations = [], 0
    for generation in range(iterations + 1):
        points = optimiser.ask()
        optimiser.tell(score(points))
        evaluations += len(points)
        history.append(optimiser.best()[1])
        if not keep_going(generation, history[-1]):
            break
    return history, evaluations
