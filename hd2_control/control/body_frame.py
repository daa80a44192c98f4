"""What `nioc` and the Kanayama baselines share: a pose filter and prediction across the delay."""

import math
from typing import NamedTuple

from hd2_control.control.controller import Controller, Model
from hd2_control.control.reference import Setpoint
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.delay_line import MAX_DELAY_SAMPLES
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import sin_cos, wrap


class Pose(NamedTuple):
    """A pose, or a difference of poses in the body frame: x ahead and y to the left."""

    x: Lanes
    y: Lanes
    heading: Lanes


@kernel
def moved(pose: Pose, distance: Lanes, turn: Lanes) -> Pose:
    sine, cosine = sin_cos(pose.heading + 0.5 * turn)
    return Pose(pose.x + distance * cosine, pose.y + distance * sine, pose.heading + turn)


@kernel
def seen_from(pose: Pose, target: Pose | Setpoint) -> Pose:
    """Where `target` is, in the body frame of `pose`."""
    sine, cosine = sin_cos(pose.heading)
    east, north = target.x - pose.x, target.y - pose.y
    return Pose(
        cosine * east + sine * north,
        cosine * north - sine * east,
        wrap(target.heading - pose.heading),
    )


@kernel
def filter_share(rate: Lanes, elapsed: float) -> Lanes:
    """The share of an error that a filter with this rate in 1/s removes in one sample."""
    return rate * elapsed / (1.0 + rate * elapsed)


class DriveModel(Model):
    first: Lanes  # the drive's channels now: sprocket speeds, or the lagged twist command
    second: Lanes


class BodyFrameController(Controller):
    model: DriveModel

    def body_twist(self, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
        """Kernel: the speed and turn rate that the model expects at these channel values."""
        raise NotImplementedError

    def surplus(
        self, first: Lanes, second: Lanes, command: tuple[Lanes, Lanes]
    ) -> tuple[Lanes, Lanes]:
        """Kernel: how far `command` exceeds what would hold the channels at these values."""
        raise NotImplementedError

    @kernel
    def locate(self) -> None:
        measured = self.measurement
        self.model.x, self.model.y, self.model.heading = measured.x, measured.y, measured.heading
        self.model.first, self.model.second = measured.left_speed, measured.right_speed

    @kernel
    def delay_samples(self) -> float:
        return min(self.robot.delay / self.period, MAX_DELAY_SAMPLES)

    @kernel
    def respond(
        self, first: Lanes, second: Lanes, command: tuple[Lanes, Lanes], span: float
    ) -> tuple[Lanes, Lanes]:
        """The channels after `command` has acted for `span` seconds."""
        first_surplus, second_surplus = self.surplus(first, second, command)
        return (
            first + self.robot.first.input_gain(span) * first_surplus,
            second + self.robot.second.input_gain(span) * second_surplus,
        )

    @kernel
    def follow_drive(self, elapsed: float) -> tuple[Lanes, Lanes]:
        """Bring the model's channels up to now, and return their means over the last sample."""
        model, command = self.model, self.commands.read(self.delay_samples())
        if self.robot.has_encoders:
            first, second = self.measurement.left_speed, self.measurement.right_speed
            model.first, model.second = self.respond(first, second, command, 0.5 * elapsed)
        else:
            first, second = self.respond(model.first, model.second, command, 0.5 * elapsed)
            model.first, model.second = self.respond(first, second, command, 0.5 * elapsed)
        return first, second

    @kernel
    def dead_reckon(self, first: Lanes, second: Lanes, elapsed: float) -> Pose:
        """Move the pose estimate on, and return the measured pose as seen from it."""
        model, measured = self.model, self.measurement
        speed, turn_rate = self.body_twist(first, second)
        pose = moved(Pose(model.x, model.y, model.heading), speed * elapsed, turn_rate * elapsed)
        model.x, model.y, model.heading = pose
        return seen_from(pose, Pose(measured.x, measured.y, measured.heading))

    @kernel
    def correct(self, change: Pose) -> None:
        """Shift the pose estimate in its own frame."""
        sine, cosine = sin_cos(self.model.heading)
        self.model.x += cosine * change.x - sine * change.y
        self.model.y += sine * change.x + cosine * change.y
        self.model.heading += change.heading

    @kernel
    def predict(self) -> tuple[Pose, Lanes, Lanes]:
        """The pose and channels once the commands already on their way have acted."""
        model, delay = self.model, self.delay_samples()
        pose, first, second = Pose(model.x, model.y, model.heading), model.first, model.second
        for age in range(math.ceil(delay) - 1, -1, -1):
            span = self.period * min(1.0, delay - age)
            command = self.commands.read(float(age))
            next_first, next_second = self.respond(first, second, command, span)
            speed, turn_rate = self.body_twist(
                0.5 * (first + next_first), 0.5 * (second + next_second)
            )
            pose = moved(pose, speed * span, turn_rate * span)
            first, second = next_first, next_second
        return pose, first, second
