"""GCO that adapts its own mutation. Life signal, multiplicity and reset are as published.

The published mutation has one large step for every problem and stalls. Here each mutant steps
from its cell towards a leader, which is drawn by multiplicity from the fittest cells, and:

- step size and crossover ratio are drawn around values that recently succeeded;
- half of the crossovers run along the population's principal axes, which follows valleys;
- replaced cells stay as memory cells, which keeps differences from collapsing too early.
"""

import numpy as np

from hd2_control.search.gco import Gco
from hd2_control.search.optimiser import Array, Flags

_LEADERS = 0.2  # share of the population
_HISTORY = 5  # generations whose successful settings are remembered
_SPREAD = 0.1  # of the settings drawn around a remembered one


class AdaptiveGco(Gco):
    def __init__(
        self, dimensions: int, cells: int = 30, seed: int = 0, start: Array | None = None
    ) -> None:
        super().__init__(dimensions, cells, seed, start)
        self._memory_cells = np.empty((0, dimensions))
        self._history = np.tile([0.5, 0.8], (_HISTORY, 1))  # step size, crossover ratio
        self._settings = np.empty((cells, 2))

    def _mutate(self) -> Array:
        rng, cells = self._rng, self.cells
        count, dimensions = cells.shape
        step, ratio = self._history[rng.integers(_HISTORY, size=count)].T
        step = np.abs(step + _SPREAD * rng.standard_cauchy(count)).clip(0.1, 1.0)
        ratio = (ratio + _SPREAD * rng.standard_normal(count)).clip(0.0, 1.0)
        self._settings = np.column_stack([step, ratio])

        ranked = self.costs.argsort(kind="stable")
        fittest = ranked[: max(round(_LEADERS * count), 2)]
        clones = fittest.repeat(self.multiplicity[fittest])
        leaders = cells[clones[rng.integers(len(clones), size=count)]]
        pool = np.concatenate([cells, self._memory_cells])
        better = cells[ranked[(count * rng.random(count) ** 2).astype(int)]]
        others = pool[rng.integers(len(pool), size=count)]
        move = step[:, None] * (leaders - cells + better - others)

        crossed = rng.random(cells.shape) < ratio[:, None]
        crossed[np.arange(count), rng.integers(dimensions, size=count)] = True
        centred = cells[ranked[: count // 2]]
        centred -= centred.sum(axis=0) / len(centred)
        axes = np.linalg.eigh(centred.T @ centred)[1]
        along_axes = rng.random((count, 1)) < 0.5
        mutants = cells + np.where(along_axes, (move @ axes * crossed) @ axes.T, move * crossed)
        # Halfway to a wall that was crossed, or onto it: good gains often lie on a bound.
        walls = mutants.clip(0.0, 1.0)
        inside: Array = np.where(
            (walls == mutants) | (rng.random(cells.shape) < 0.3), walls, (cells + walls) / 2
        )
        return inside

    def _learn(self, better: Flags, costs: Array) -> None:
        if not better.any():
            return
        remembered = np.concatenate([self.cells[better], self._memory_cells])
        self._memory_cells = remembered[: len(self.cells)]
        gains = self.costs[better] - costs[better]
        weights = gains if np.isfinite(gains).all() else np.ones(len(gains))
        step, ratio = self._settings[better].T
        # The step's mean leans to large values, which counters the drift towards timid ones.
        learned = [weights @ step**2 / (weights @ step), weights @ ratio / weights.sum()]
        self._history = np.concatenate([[learned], self._history[:-1]])
