"""Strategy-based modified bacterial foraging (R-SMBFO), for costs that are not negative.

A generation is one chemotaxis step: a tumble and two swims. The paper moves bacteria one by one.
Here all make each move together, so that they can be scored at once.
"""

import numpy as np

from hd2_control.search.optimiser import Array
from hd2_control.search.population import Population

# The paper's Table 2.
_SWIMS, _CHEMOTAXIS_STEPS, _REPRODUCTIONS, _DISPERSAL_CHANCE = 2, 5, 2, 0.25
_ATTRACTANT_DEPTH, _ATTRACTANT_WIDTH, _REPELLENT_HEIGHT, _REPELLENT_WIDTH = 0.1, 0.2, 0.1, 10.0
_FIRST_RUN_LENGTH = 0.1
_REJECTED = 1e100  # stands for an infinite cost in sums and ratios


def strategy_case(earlier: Array, later: Array) -> Array:
    """Table 1, for two successive changes: +1 better, 0 the same, -1 worse."""
    case_one = (later > 0) & (earlier >= 0)
    case_two = ((later > 0) & (earlier < 0)) | ((later == 0) & (earlier > 0))
    return np.select([case_one, case_two], [1.0, 2.0], 3.0)


def swarming(points: Array) -> Array:
    """Equation 7, J_cc, at each bacterium."""
    squares = np.einsum("ij,ij->i", points, points)
    distances = np.maximum(squares + squares[:, None] - 2 * np.einsum("ik,jk", points, points), 0)
    attraction = _ATTRACTANT_DEPTH * np.exp(-_ATTRACTANT_WIDTH * distances)
    repulsion = _REPELLENT_HEIGHT * np.exp(-_REPELLENT_WIDTH * distances)
    total: Array = (repulsion - attraction).sum(axis=1)
    return total


class PaperSmbfo(Population):
    BATCHES = 1 + _SWIMS

    def __init__(self, dimensions: int, size: int = 30, seed: int = 0, start: Array | None = None):
        super().__init__(dimensions, size, seed, start)
        self.run_lengths = np.full(size, _FIRST_RUN_LENGTH)  # C
        self.changes = np.ones((size, 2))  # the last two, as `strategy_case` takes them
        self.felt = np.full(size, np.inf)  # the last cost, with swarming; infinite for a newcomer
        self.moves = 0

    def next_points(self) -> Array:
        # Equation 8 adds J_cc, which would swamp a small cost. Here it scales the cost instead.
        felt = np.minimum(self.costs, _REJECTED) * (1 + swarming(self.points) / len(self.points))
        self.changes = np.column_stack([self.changes[:, 1], np.sign(self.felt - felt)])
        self.felt = felt
        steps, move = divmod(self.moves, self.BATCHES)
        self.moves += 1
        if move:
            return self._swim()
        if steps and steps % _CHEMOTAXIS_STEPS == 0:
            self._reproduce()
            if steps % (_CHEMOTAXIS_STEPS * _REPRODUCTIONS) == 0:
                self._disperse()
        return self._homes() + self.run_lengths[:, None] * self._directions()  # the tumble, (6)

    def _homes(self) -> Array:
        """Where each bacterium's random moves start."""
        return self.points

    def _directions(self) -> Array:
        drawn = self.rng.uniform(-1.0, 1.0, self.points.shape)
        directions: Array = drawn / np.linalg.norm(drawn, axis=1, keepdims=True)
        return directions

    def _swim(self) -> Array:
        """Equations 9 to 14."""
        leader, least = self.best()
        costs = np.clip(
            np.broadcast_arrays(least, self.own_best_costs, self.costs), 1e-300, _REJECTED
        )
        to_leader = leader - self.points
        moves = np.array(
            [to_leader, self.own_best_points - self.points + to_leader, self._directions()]
        )
        own_case = strategy_case(*self.changes.T).astype(int) - 1, np.arange(len(self.points))
        self.run_lengths = costs[own_case] / costs.sum(axis=0)
        starts = np.array([self.points, self.points, self._homes()])
        moved: Array = starts[own_case] + self.run_lengths[:, None] * moves[own_case]
        return moved

    def _reproduce(self) -> None:
        """The half with the lower costs splits, and the rest die."""
        size = len(self.points)
        survivors = np.resize(np.argsort(self.felt, kind="stable")[: (size + 1) // 2], size)
        for trait in (
            self.points, self.own_best_points, self.own_best_costs,
            self.run_lengths, self.changes, self.felt,
        ):  # fmt: skip
            trait[:] = trait[survivors]

    def _disperse(self) -> None:
        moved = self.rng.random(len(self.points)) < _DISPERSAL_CHANCE
        self.points[moved] = self.rng.random(self.points[moved].shape)
        self.changes[moved], self.felt[moved], self.own_best_costs[moved] = 1.0, np.inf, np.inf
        self.own_best_points[moved] = self.points[moved]
        self.run_lengths[moved] = _FIRST_RUN_LENGTH


class Smbfo(PaperSmbfo):
    """Random moves start from a bacterium's own best place.

    As published they start from wherever it is. The worse it does the further it moves, so one
    bad move sets off a random walk away from all that it had found.
    """

    def _homes(self) -> Array:
        return self.own_best_points
