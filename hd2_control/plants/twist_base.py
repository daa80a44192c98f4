"""Any base that takes a twist, as a gain, a delay and a first-order lag on each axis."""

import math
from typing import Any, ClassVar, NamedTuple

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.delay_line import DelayLine
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import sin_cos
from hd2_control.kernels.measurement import Measurement
from hd2_control.kernels.state import Vector
from hd2_control.parameters import parameter
from hd2_control.plants.plant import Plant, PlantParameters


class TwistGround(NamedTuple):
    """A row of the ground table."""

    speed_scale: float = 1.0
    turn_scale: float = 1.0
    veer: float = 0.0  # rad/m of unasked turning


class TwistBaseParameters(PlantParameters):
    PLAIN_GROUND: ClassVar[tuple[float, ...]] = TwistGround()

    speed_gain: float = parameter(1.0, "", "Achieved over commanded speed.")
    speed_delay: float = parameter(0.0, "s", "Dead time of the speed.", (0, 2))
    speed_lag: float = parameter(0.1, "s", "Time constant of the speed.", (1e-4, 10))
    turn_gain: float = parameter(1.0, "", "Achieved over commanded turn rate.")
    turn_delay: float = parameter(0.0, "s", "Dead time of the turn rate.", (0, 2))
    turn_lag: float = parameter(0.1, "s", "Time constant of the turn rate.", (1e-4, 10))

    def plant_type(self, takes_twist: bool) -> type[Plant]:
        return TwistBase

    def constants(self, period: float) -> dict[str, Any]:
        return self.model_dump() | {"period": period}


class TwistBase(Plant):
    commands: DelayLine
    lagged_speed: Lanes  # m/s, in command units
    lagged_turn_rate: Lanes  # rad/s

    speed_gain: float
    speed_delay: float
    speed_lag: float
    turn_gain: float
    turn_delay: float
    turn_lag: float
    speed_scale: float
    turn_scale: float
    veer: float

    @kernel
    def set_ground(self, ground: Vector) -> None:
        self.speed_scale, self.turn_scale, self.veer = ground[0], ground[1], ground[2]

    @kernel
    def advance(self, first: Lanes, second: Lanes) -> None:
        self.commands.push(first, second)
        speed = self.commands.read(self.speed_delay / self.period)[0]
        turn_rate = self.commands.read(self.turn_delay / self.period)[1]
        self.lagged_speed, distance = self._follow(self.lagged_speed, speed, self.speed_lag)
        self.lagged_turn_rate, turn = self._follow(self.lagged_turn_rate, turn_rate, self.turn_lag)
        distance *= self.speed_gain * self.speed_scale
        turn = self.turn_gain * self.turn_scale * turn + self.veer * distance
        sine, cosine = sin_cos(self.heading + 0.5 * turn)
        self.x += distance * cosine
        self.y += distance * sine
        self.heading += turn

    @kernel
    def read_drive(self, measurement: Measurement) -> None:
        """A twist base reports its pose alone."""

    @kernel
    def _follow(self, value: Lanes, command: Lanes, lag: float) -> tuple[Lanes, Lanes]:
        """A first-order lag over one period, exactly: its final value and its integral."""
        change = (command - value) * -math.expm1(-self.period / lag)
        return value + change, command * self.period - lag * change
