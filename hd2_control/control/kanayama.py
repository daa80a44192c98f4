"""Baselines: Kanayama's tracking law over PI track loops, with or without a disturbance observer.

    V = v cos e_θ + k_x e_x        Ω = ω + k_y v e_y + k_θ sin e_θ

They have the same pose filter, delay prediction and feedforward as `nioc`, on the nominal model.
"""

from typing import Any, ClassVar

from hd2_control.control.body_frame import (
    BodyFrameController,
    DriveModel,
    Pose,
    filter_share,
    seen_from,
)
from hd2_control.control.controller import Gains, gains_state
from hd2_control.control.reference import setpoint_at
from hd2_control.control.robot import Channel, scale_into
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import clip, sin_cos
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter


class KanayamaGains(Gains):
    """Baseline: Kanayama's law over PI track loops."""

    along_gain: float = parameter(1.5, "1/s", "k_x.", (0.01, 1000), (0.3, 60))
    lateral_gain: float = parameter(4.5, "1/m²", "k_y.", (0.01, 1e4), (1, 400))
    heading_gain: float = parameter(3.0, "1/s", "k_θ.", (0.01, 1000), (0.7, 60))
    proportional: float = parameter(
        0.3, "", "Track loop P gain, over the volts that hold a speed.", (0, 100), (0.01, 10)
    )
    integral: float = parameter(3.0, "1/s", "Track loop I gain, likewise.", (0, 1000), (0.1, 60))
    position_filter: float = parameter(
        10.0, "1/s", "Trust in the measured position.", (0.01, 1e4), (1, 200)
    )
    heading_filter: float = parameter(
        10.0, "1/s", "Trust in the measured heading.", (0.01, 1e4), (1, 200)
    )


class ObserverGains(KanayamaGains):
    """Baseline: `kanayama` with an observer of speed and turn rate disturbances."""

    speed_observer: float = parameter(
        1.0, "1/s", "Rate of the speed bias estimate.", (0, 1000), (0.05, 30)
    )
    turn_observer: float = parameter(
        1.0, "1/s", "Rate of the turn rate bias estimate.", (0, 1000), (0.05, 30)
    )


class BiasModel(DriveModel):
    speed_bias: Lanes  # m/s; both stay zero without the observer
    turn_bias: Lanes  # rad/s


class Kanayama(BodyFrameController):
    GAINS: ClassVar[type[Gains]] = KanayamaGains

    gains: Any = gains_state(KanayamaGains)
    model: BiasModel
    first_integral: Lanes  # V
    second_integral: Lanes

    @kernel
    def start(self) -> None:
        """Nothing is learned."""

    @kernel
    def identify(self, elapsed: float) -> None:
        self.filter_pose(elapsed)

    @kernel
    def filter_pose(self, elapsed: float) -> Pose:
        """Update the pose estimate, and return the correction that the measurement made."""
        first, second = self.follow_drive(elapsed)
        innovation = self.dead_reckon(first, second, elapsed)
        share = filter_share(self.gains.position_filter, elapsed)
        turn = filter_share(self.gains.heading_filter, elapsed) * innovation.heading
        correction = Pose(share * innovation.x, share * innovation.y, turn)
        self.correct(correction)
        return correction

    @kernel
    def body_twist(self, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
        speed, turn_rate = self.robot.twist(first, second)
        return speed + self.model.speed_bias, turn_rate + self.model.turn_bias

    @kernel
    def surplus(
        self, first: Lanes, second: Lanes, command: tuple[Lanes, Lanes]
    ) -> tuple[Lanes, Lanes]:
        """Under an unknown load, measured track speeds are best predicted to stay as they are."""
        unmeasured = 1.0 - self.robot.has_encoders
        return unmeasured * (command[0] - first), unmeasured * (command[1] - second)

    @kernel
    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        robot, gains, model = self.robot, self.gains, self.model
        pose, first, second = self.predict()
        now = setpoint_at(reference, time + robot.delay)
        soon = setpoint_at(reference, time + robot.delay + self.period)
        error = seen_from(pose, now)
        sine, cosine = sin_cos(error.heading)
        speed = now.speed * cosine + gains.along_gain * error.x
        turn_rate = now.turn_rate + gains.lateral_gain * now.speed * error.y
        speed, turn_rate = scale_into(
            speed + now.extra_speed,
            turn_rate + gains.heading_gain * sine + now.extra_turn_rate,
            robot.max_speed,
            robot.max_turn_rate,
        )
        wanted = robot.channels(speed - model.speed_bias, turn_rate - model.turn_bias)
        change = robot.channels(soon.speed - now.speed, soon.turn_rate - now.turn_rate)
        first_command, self.first_integral = self._track_loop(
            robot.first, first, wanted[0], change[0], self.first_integral
        )
        second_command, self.second_integral = self._track_loop(
            robot.second, second, wanted[1], change[1], self.second_integral
        )
        return scale_into(first_command, second_command, robot.first.limit, robot.second.limit)

    @kernel
    def _track_loop(
        self, channel: Channel, value: Lanes, wanted: Lanes, change: Lanes, integral: Lanes
    ) -> tuple[Lanes, Lanes]:
        """Feedforward and PI: the command and the new integral. A twist base has its own I."""
        error = channel.holding * (wanted - value)
        if self.robot.has_encoders:
            integral += self.gains.integral * self.period * error
            integral = clip(integral, -0.5 * channel.limit, 0.5 * channel.limit)
        feedforward = channel.holding * wanted + change / channel.input_gain(self.period)
        return feedforward + self.gains.proportional * error + integral, integral


class KanayamaObserver(Kanayama):
    GAINS: ClassVar[type[Gains]] = ObserverGains

    gains: Any = gains_state(ObserverGains)

    @kernel
    def identify(self, elapsed: float) -> None:
        correction = self.filter_pose(elapsed)
        model, robot = self.model, self.robot
        speed_bias = model.speed_bias + self.gains.speed_observer * correction.x
        turn_bias = model.turn_bias + self.gains.turn_observer * correction.heading
        model.speed_bias = clip(speed_bias, -robot.max_speed, robot.max_speed)
        model.turn_bias = clip(turn_bias, -robot.max_turn_rate, robot.max_turn_rate)
