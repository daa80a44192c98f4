"""Score a generation of gains in closed loop: a lane for each candidate, on every core."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from hd2_control.kernels.compiler import prepare
from hd2_control.kernels.lanes import LANES
from hd2_control.kernels.state import Table, Vector
from hd2_control.simulation.closed_loop import NO_TRACE, Loop, new_loop
from hd2_control.simulation.episode import Episode
from hd2_control.simulation.settings import Settings

_VOLTS_PER_TRACK_SPEED = 22.0  # V s/m on the HD2; prices twist chatter like voltage chatter
_DIVERGED = 1e6  # the score of a run that ends in NaN
_OFFSET_WEIGHT = 0.5  # of an episode that starts beside the path, against one that starts on it


def core_count() -> int:
    return len(os.sched_getaffinity(0))


class Objective:
    """The mean over episodes of equation 18 plus the price of chatter."""

    def __init__(self, settings: Settings, episodes: Sequence[Episode], pool: Executor) -> None:
        self.names = list(settings.gains.search_ranges())
        self._settings, self._episodes, self._pool = settings, episodes, pool
        controller = settings.new_controller()
        self._starts = [new_loop(episode, controller) for episode in episodes]
        self._weights = np.array([_OFFSET_WEIGHT if e.score_from else 1.0 for e in episodes])
        self._scratch = threading.local()
        prepare(self._starts[0].run)

    def __call__(self, candidates: Table) -> Vector:
        """The cost of each row of gains, in the order of `names`. Unusable gains cost infinity."""
        count = len(candidates)
        blocks = np.resize(candidates, (-(-count // LANES), LANES, len(self.names)))
        jobs = [(index, block) for index in range(len(self._episodes)) for block in blocks]
        by_episode = np.reshape(list(self._pool.map(self._roll, jobs)), (len(self._episodes), -1))
        costs = np.average(by_episode[:, :count], axis=0, weights=self._weights)
        admitted = self._settings.gains.admits(dict(zip(self.names, candidates.T, strict=True)))
        return np.where(admitted & np.isfinite(costs), costs, np.inf)

    def _roll(self, job: tuple[int, Any]) -> Vector:
        index, block = job
        episode, start = self._episodes[index], self._starts[index]
        if not hasattr(self._scratch, "loop"):
            self._scratch.loop = type(start)()
        loop: Loop = self._scratch.loop
        loop.memory[:] = start.memory
        loop.controller.gains.assign(dict(zip(self.names, block.T, strict=True)))
        loop.run(episode.reference, episode.ground, episode.noise, NO_TRACE)
        return _cost(loop, self._settings)


def score_episodes(settings: Settings, episodes: Sequence[Episode]) -> tuple[Vector, Vector]:
    """The cost and the total RMSE of these gains in each episode."""
    controller, scores = settings.new_controller(), []
    for episode in episodes:
        loop = new_loop(episode, controller)
        loop.run(episode.reference, episode.ground, episode.noise, NO_TRACE)
        scores.append((_cost(loop, settings)[0], loop.rig.rmse().total[0]))
    costs, errors = np.nan_to_num(scores, nan=_DIVERGED, posinf=_DIVERGED).T
    return costs, errors


def _cost(loop: Loop, settings: Settings) -> Vector:
    first, second = loop.rig.chatter()
    if settings.robot.takes_twist:
        volts = _VOLTS_PER_TRACK_SPEED * np.hypot(first, settings.robot.gauge / 2 * second)
    else:
        volts = np.hypot(first, second) / np.sqrt(2)
    cost: Vector = loop.rig.rmse().total + settings.tuner.chatter_weight * volts
    return cost
