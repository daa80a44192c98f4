"""Germinal Center Optimization, as published by Villaseñor et al. (2018).

The paper visits cells one by one. Here a whole generation is mutated from the same parents,
so that it can be scored at once.
"""

import numpy as np

from hd2_control.search.optimiser import Array, Flags

_INITIAL_LIFE, _MAX_LIFE, _LIFE_STEP = 70.0, 100.0, 10.0


class Gco:
    def __init__(
        self,
        dimensions: int,
        cells: int = 30,
        seed: int = 0,
        start: Array | None = None,
        mutation_factor: float = 1.25,
        crossover_ratio: float = 0.7,
    ) -> None:
        """`start` replaces one of the random cells, so the result is never worse than it."""
        self._rng = np.random.default_rng(seed)
        self._mutation_factor, self._crossover_ratio = mutation_factor, crossover_ratio
        self.cells = self._rng.random((cells, dimensions))
        if start is not None:
            self.cells[0] = start
        self.costs = np.full(cells, np.inf)
        self.life = np.full(cells, _INITIAL_LIFE)
        self.multiplicity = np.ones(cells, dtype=np.int64)
        self._mutants: Array | None = None
        self._scored = False

    def ask(self) -> Array:
        """The dark zone: clonal expansion, then somatic hypermutation."""
        if not self._scored:
            return self.cells.copy()
        cloned = self._rng.uniform(0, _MAX_LIFE, len(self.cells)) < self.life
        self.multiplicity = np.maximum(self.multiplicity + np.where(cloned, 1, -1), 1)
        self._mutants = self._mutate()
        return self._mutants.copy()

    def tell(self, costs: Array) -> None:
        costs = np.where(np.isfinite(costs), costs, np.inf)
        if self._mutants is None:
            self.costs, self._scored = costs, True
            return
        better = costs < self.costs
        self._learn(better, costs)
        self.cells[better], self.costs[better] = self._mutants[better], costs[better]
        self.multiplicity[better] = 1  # leadership is temporary
        self.life[better] += _LIFE_STEP
        # The light zone: every cell ages, and affinity buys life back.
        self.life = (self.life + _LIFE_STEP * (self._affinity() - 1.0)).clip(0.0, _MAX_LIFE)

    def to_beat(self) -> Array:
        """For each point of the last `ask`, the cost from which its exact value stops mattering."""
        return self.costs.copy()

    def best(self) -> tuple[Array, float]:
        index = self.costs.argmin()
        return self.cells[index].copy(), float(self.costs[index])

    def _mutate(self) -> Array:
        base, plus, minus = self.cells[self._draw_parents()]
        crossed = self._rng.random(self.cells.shape) < self._crossover_ratio
        donors = np.clip(base + self._mutation_factor * (plus - minus), 0.0, 1.0)
        return np.where(crossed, donors, self.cells)

    def _learn(self, better: Flags, costs: Array) -> None:
        """Before the `better` mutants replace their cells. The published GCO learns nothing."""

    def _draw_parents(self) -> np.ndarray:
        """Three distinct cells for each mutant, drawn in proportion to multiplicity."""
        count = len(self.cells)
        owner = np.repeat(np.arange(count), self.multiplicity)  # of each clone
        parents = owner[self._rng.integers(len(owner), size=(3, count))]
        for turn in (1, 2):
            while (repeated := (parents[:turn] == parents[turn]).any(axis=0)).any():
                parents[turn, repeated] = owner[self._rng.integers(len(owner), size=repeated.sum())]
        return parents

    def _affinity(self) -> Array:
        """1 for the best cell, falling to 0 for the worst and for rejected ones."""
        valid = np.isfinite(self.costs)
        affinity = valid.astype(np.float64)
        if len(costs := self.costs[valid]) and (worst := costs.max()) > (best := costs.min()):
            affinity[valid] = (worst - costs) / (worst - best)
        return affinity
