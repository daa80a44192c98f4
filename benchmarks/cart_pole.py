"""Cart-pole steps per second beside Gymnasium's vector environment, on one thread.

Both take actions drawn beforehand, and restart a pole that falls. Ours keeps its friction.
"""

import timeit
from collections.abc import Iterator

import gymnasium
import numpy as np

from benchmarks.table import Row
from hd2_control.kernels.compiler import entry_point
from hd2_control.kernels.lanes import LANES, Lanes, where
from hd2_control.kernels.random import Random, stream_key
from hd2_control.kernels.state import State, Vector
from hd2_control.kernels.tables import any_lane, read_block
from hd2_control.plants.cart_pole import CartPole, CartPoleParameters

STEPS, REPEATS = 2**22, 5
PEER_WIDTHS = (1024, 4096, 16_384, 65_536)


class Restarting(State):
    system: CartPole
    random: Random
    falls: Lanes

    @entry_point
    def run(self, forces: Vector) -> None:
        system, none = self.system, 0.0 * self.falls
        for start in range(0, len(forces), LANES):
            system.advance(read_block(forces, start), none, none)
            stands = system.within_limits()
            if any_lane(~stands):
                kept = system.position, system.velocity, system.angle, system.angle_rate
                system.reset(self.random)
                system.position = where(stands, kept[0], system.position)
                system.velocity = where(stands, kept[1], system.velocity)
                system.angle = where(stands, kept[2], system.angle)
                system.angle_rate = where(stands, kept[3], system.angle_rate)
                self.falls += where(stands, 0.0, 1.0)


def ours(actions: np.ndarray) -> tuple[float, float]:
    """Steps per second, and steps between falls."""
    names = ("position", "velocity", "angle", "angle_rate")
    plant = CartPoleParameters.model_validate({f"{name}_spread": 0.05 for name in names})
    poles, forces = Restarting(), 20.0 * actions - 10.0
    poles.system.assign(plant.constants() | {"period": 0.02})
    poles.random.key = [stream_key(lane) for lane in range(LANES)]
    seconds = min(timeit.repeat(lambda: poles.run(forces), number=1, repeat=REPEATS))
    return STEPS / seconds, REPEATS * STEPS / poles.falls.sum()


def peer(actions: np.ndarray, width: int) -> tuple[float, float]:
    poles = gymnasium.make_vec("CartPole-v1", width, vectorization_mode="vector_entry_point")
    poles.reset(seed=0)
    rows = actions.reshape(-1, width)

    def run() -> None:
        for row in rows:
            poles.step(row)

    seconds = min(timeit.repeat(run, number=1, repeat=REPEATS))
    return STEPS / seconds, STEPS / sum(poles.step(row)[2].sum() for row in rows)


def rows() -> Iterator[Row]:
    actions = np.random.default_rng(0).integers(2, size=STEPS)
    (rate, life), (peer_rate, peer_life) = ours(actions), max(peer(actions, w) for w in PEER_WIDTHS)
    assert abs(life / peer_life - 1) < 0.15, "the two should restart about as often"
    yield Row("Cart-pole step", "ns", 1e9 / rate, "Gymnasium, vectorised", 1e9 / peer_rate)
