"""Add a controller and a plant from outside the package, and tune one on the other."""

from typing import Any, ClassVar

import hd2_control
from hd2_control.control.controller import Controller, Gains, gains_state
from hd2_control.control.pose import Pose, moved
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter
from hd2_control.plants.plant import Plant, PlantParameters
from hd2_control.simulation.catalogue import CONTROLLERS, PLANTS


class ProportionalGains(Gains):
    along: float = parameter(0.5, "1/s", "On the error ahead.", (0, 100), search=(0.1, 20))
    across: float = parameter(0.5, "1/(m s)", "On the error aside.", (0, 100), search=(0.1, 50))
    heading: float = parameter(0.5, "1/s", "On the heading error.", (0, 100), search=(0.1, 20))


class Proportional(Controller):
    """Commands a twist, straight from the measured pose."""

    GAINS: ClassVar[type[Gains]] = ProportionalGains

    gains: Any = gains_state(ProportionalGains)

    @kernel
    def locate(self) -> None:
        model, measured = self.model, self.measurement
        model.x, model.y, model.heading = measured.x, measured.y, measured.heading

    @kernel
    def identify(self, elapsed: float) -> None:
        self.take_pose()

    @kernel
    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        model, gains, target = self.model, self.gains, self.setpoint(reference, time, 0.0)
        error = self.error_from(Pose(model.x, model.y, model.heading), target)
        steering = gains.across * error.y + gains.heading * error.heading
        return target.speed + gains.along * error.x, target.turn_rate + steering


class Unicycle(Plant):
    grip: float  # takes the value of the parameter with its name
    speed: Lanes
    turn_rate: Lanes

    @kernel
    def advance(self, first: Lanes, second: Lanes) -> None:
        self.speed, self.turn_rate, span = first, second, self.grip * self.period
        step = Pose(span * first, 0.0 * first, span * second)
        self.x, self.y, self.heading = moved(Pose(self.x, self.y, self.heading), step)

    @kernel
    def odometry_twist(self) -> tuple[Lanes, Lanes]:
        return self.speed, self.turn_rate


class UnicycleParameters(PlantParameters):
    grip: float = parameter(0.8, "", "Share of the command that it achieves.", (0, 1))

    def plant_type(self, takes_twist: bool) -> type[Plant]:
        return Unicycle


CONTROLLERS["proportional"] = Proportional
PLANTS["unicycle"] = UnicycleParameters

chosen = {"controller": "proportional", "sim.plant": "unicycle", "robot.output": "twist"}
tuned = hd2_control.tune(scenario="field", changes=chosen | {"tuner.iterations": 30})
print(tuned.settings.gains)
print(f"Cost {tuned.search.cost_before:.4f} before, {tuned.search.cost_after:.4f} after")
