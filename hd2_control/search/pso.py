"""Particle swarm optimisation with a global best and Clerc's constriction constants."""

import numpy as np

from hd2_control.search.optimiser import Array
from hd2_control.search.population import Population

_INERTIA, _ATTRACTION = 0.729, 1.494


class Pso(Population):
    def __init__(self, dimensions: int, size: int = 30, seed: int = 0, start: Array | None = None):
        super().__init__(dimensions, size, seed, start)
        self.velocities = np.zeros_like(self.points)

    def next_points(self) -> Array:
        own, social = _ATTRACTION * self.rng.random((2, *self.points.shape))
        self.velocities *= _INERTIA
        self.velocities += own * (self.own_best_points - self.points)
        self.velocities += social * (self.best()[0] - self.points)
        return self.points + self.velocities
