"""The interface of every tracking controller.

A controller has two halves that may run in different processes. `identify` turns measurements
into `model`. `decide` turns `model` into a command, and reads nothing else that `identify` wrote.
"""

from typing import Any, ClassVar

from hd2_control.control.robot import Robot, RobotParameters
from hd2_control.kernels.compiler import entry_point, kernel
from hd2_control.kernels.delay_line import DelayLine
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import clip
from hd2_control.kernels.measurement import Measurement
from hd2_control.kernels.state import State, Table
from hd2_control.parameters import Parameters

_PERIOD_SMOOTHING = 0.05  # weight of each new sample interval in the running period


class Gains(Parameters):
    """A controller's own parameters."""

    @classmethod
    def admits(cls, values: dict[str, Any]) -> Any:
        """Whether values within their ranges also fit together. They may be arrays."""
        return True


def gains_state(gains: type[Gains]) -> type[State]:
    """A state with a lane field for each gain, so that every lane can try its own."""
    annotations = dict.fromkeys(gains.model_fields, Lanes)
    namespace = {"__module__": gains.__module__, "__annotations__": annotations}
    return type(f"{gains.__name__}Lanes", (State,), namespace)


class Model(State):
    """What the identifier publishes. Subclasses add what they learn; every field has lanes."""

    x: Lanes  # m
    y: Lanes  # m
    heading: Lanes  # rad, unwrapped


class Controller(State):
    GAINS: ClassVar[type[Gains]]
    NEEDS_VOLTAGE: ClassVar[bool] = False
    REMOVES_OFFSET: ClassVar[bool] = True  # so tuning includes starts beside the path

    gains: Any
    model: Model
    robot: Robot
    measurement: Measurement
    commands: DelayLine  # one for each measurement
    first_command: Lanes  # left volts, or m/s
    second_command: Lanes  # right volts, or rad/s
    period: float  # s, a running mean of the sample interval; 0 until one is seen
    started: int

    def configure(self, robot: RobotParameters, gains: Gains) -> None:
        robot.configure(self.robot)
        self.gains.assign(gains.model_dump())

    def start(self) -> None:
        """Kernel: set the initial weights and covariances."""
        raise NotImplementedError

    def locate(self) -> None:
        """Kernel: take the pose from `measurement` as it stands."""
        raise NotImplementedError

    def identify(self, elapsed: float) -> None:
        """Kernel: update `model` from `measurement`, `elapsed` seconds after the last one."""
        raise NotImplementedError

    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        """Kernel: the command for `model` at this time along the reference."""
        raise NotImplementedError

    @entry_point
    def observe(self, elapsed: float) -> None:
        """The identifier's step. `elapsed` is 0 at the first measurement and after a gap."""
        self.measurement.round_heading()
        self.commands.push(self.first_command, self.second_command)
        if not self.started:
            self.start()
            self.started = 1
        self._keep_time(elapsed)
        if elapsed > 0.0:
            self.identify(elapsed)
        else:
            self.locate()

    @entry_point
    def answer(self, reference: Table, time: float, elapsed: float) -> None:
        """The controller's step, where `observe` runs elsewhere and `model` is copied in."""
        self.commands.push(self.first_command, self.second_command)
        self._keep_time(elapsed)
        self.act(reference, time, elapsed)

    @kernel
    def act(self, reference: Table, time: float, elapsed: float) -> None:
        """Set the command. One measurement alone says nothing of motion, so it gets zero."""
        self.first_command = self.second_command = 0.0
        if elapsed > 0.0:
            first, second = self.decide(reference, time)
            self.first_command = clip(first, -self.robot.first.limit, self.robot.first.limit)
            self.second_command = clip(second, -self.robot.second.limit, self.robot.second.limit)

    @kernel
    def _keep_time(self, elapsed: float) -> None:
        if self.period == 0.0:
            self.period = elapsed
        elif elapsed > 0.0:
            self.period += _PERIOD_SMOOTHING * (elapsed - self.period)
