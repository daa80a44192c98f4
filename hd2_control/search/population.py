"""What the swarm and genetic optimisers share: a random first generation, and the best so far."""

import numpy as np

from hd2_control.search.optimiser import Array


class Population:
    BATCHES = 1  # rounds of ask and tell in a generation

    def __init__(self, dimensions: int, size: int = 30, seed: int = 0, start: Array | None = None):
        """`start` replaces one of the random points, so the result is never worse than it."""
        self.rng = np.random.default_rng(seed)
        self.points = self.rng.random((size, dimensions))
        if start is not None:
            self.points[0] = start
        self.costs = np.full(size, np.inf)
        self.own_best_points, self.own_best_costs = self.points.copy(), self.costs.copy()
        self._best = self.points[0].copy(), np.inf

    def ask(self) -> Array:
        return self.points.copy()

    def tell(self, costs: Array) -> None:
        self.costs = np.where(np.isfinite(costs), costs, np.inf)
        better = self.costs < self.own_best_costs
        self.own_best_points[better] = self.points[better]
        self.own_best_costs[better] = self.costs[better]
        leader = np.argmin(self.costs)
        if self.costs[leader] < self._best[1]:
            self._best = self.points[leader].copy(), float(self.costs[leader])
        self.points = np.clip(self.next_points(), 0.0, 1.0)

    def best(self) -> tuple[Array, float]:
        return self._best[0].copy(), self._best[1]

    def next_points(self) -> Array:
        """Where to look next, now that `points` have their `costs`."""
        raise NotImplementedError
