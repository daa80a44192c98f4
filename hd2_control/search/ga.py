"""A real-coded genetic algorithm: tournaments, blend crossover, Gaussian mutation, one elite."""

import numpy as np

from hd2_control.search.optimiser import Array
from hd2_control.search.population import Population

_TOURNAMENT = 3
_BLEND = 0.5  # of the distance between two parents, by which a child may lie beyond them
_MUTATION_CHANCE, _MUTATION_SIZE = 0.1, 0.1


class Ga(Population):
    def next_points(self) -> Array:
        shape = self.points.shape
        ranked = self.points[np.argsort(self.costs, kind="stable")]
        mothers, fathers = ranked[
            self.rng.integers(shape[0], size=(_TOURNAMENT, 2, shape[0])).min(0)
        ]
        children: Array = mothers + self.rng.uniform(-_BLEND, 1 + _BLEND, shape) * (
            fathers - mothers
        )
        mutates = self.rng.random(shape) < _MUTATION_CHANCE
        children += mutates * self.rng.normal(0.0, _MUTATION_SIZE, shape)
        children[0] = self.best()[0]
        return children
