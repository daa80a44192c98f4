"""`nioc`: neural inverse optimal control on body-frame increments. See docs/controllers.md.

Four neurons learn the robot. With V and Ω the nominal twist of the drive, and R half the gauge:

    speed      = w₁ V + w₂ R Ω
    turn rate  = w₁ Ω + w₂ V / R
    holding command of each track = w₁ y + w₂ sign(y) + w₃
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
from hd2_control.control.inverse_optimal import inverse_optimal_input
from hd2_control.control.reference import Setpoint, setpoint_at
from hd2_control.control.rhonn import Ekf, Neuron, ekf, neuron
from hd2_control.control.robot import Channel, scale_into
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, sqrt
from hd2_control.kernels.maths import sin_cos, soft_sign
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter

_DIRECT_RANGE = (0.3, 2.0)  # of w₁ in the pose neurons
_CROSS_LIMIT = 0.25  # on w₂ in the pose neurons; below 0.3, so that the map stays invertible
_PRIOR_SECONDS = 2.0  # a weight's variance starts at, and stays below, this much drift
_FRICTION_WIDTH = 0.2  # rad/s over which sign(y) changes
_CREEP_SPEED = 0.05  # m/s; below it, steering towards the path fades out


class NiocGains(Gains):
    """The default controller."""

    along_rate: float = parameter(
        1.5, "1/s", "Decay of the error along the path.", (0.01, 1000), (0.3, 30)
    )
    heading_rate: float = parameter(
        3.0, "1/s", "Decay of the steering error.", (0.01, 1000), (0.7, 60)
    )
    lateral_gain: float = parameter(
        1.5, "rad/m", "Approach angle for each metre beside the path.", (0.01, 100), (1, 10)
    )
    drive_rate: float = parameter(
        1.0, "1/s", "Extra decay of the drive's speed error.", (0.001, 1e4), (0.1, 200)
    )
    position_filter: float = parameter(
        4.0, "1/s", "Trust in the measured position.", (0.01, 1e4), (1, 60)
    )
    heading_filter: float = parameter(
        4.0, "1/s", "Trust in the measured heading.", (0.01, 1e4), (1, 60)
    )
    speed_learning: float = parameter(
        5.0, "1/(m s)", "Learning rate of the speed neuron.", (0, 1e4), (0.5, 300)
    )
    turn_learning: float = parameter(
        3.0, "1/s", "Learning rate of the turn neuron.", (0, 1e4), (0.3, 200)
    )
    drive_learning: float = parameter(
        1.5, "1/s", "Learning rate of the track neurons.", (0, 1e4), (0.3, 60)
    )


_POSE_NEURON = neuron(adaptive=[(1, 0), (0, 1)])
_DRIVE_NEURON = neuron(adaptive=[(1, 0), (0, 1), (0, 0)])
_POSE_EKF, _DRIVE_EKF = ekf(_POSE_NEURON), ekf(_DRIVE_NEURON)


class NiocModel(DriveModel):
    speed: Neuron = _POSE_NEURON
    turn_rate: Neuron = _POSE_NEURON
    first_drive: Neuron = _DRIVE_NEURON
    second_drive: Neuron = _DRIVE_NEURON


@kernel
def _drive_signals(channel_value: Lanes) -> tuple[Lanes, Lanes]:
    return channel_value, soft_sign(channel_value, _FRICTION_WIDTH)


@kernel
def _set_learning(trainer: Ekf, index: int, rate: Lanes, lowest: float, highest: float) -> None:
    drift = rate * rate
    trainer.set_prior(index, _PRIOR_SECONDS * drift, drift, _PRIOR_SECONDS * drift)
    trainer.set_bounds(index, lowest, highest)


class Nioc(BodyFrameController):
    GAINS: ClassVar[type[Gains]] = NiocGains

    gains: Any = gains_state(NiocGains)
    model: NiocModel
    speed_ekf: Ekf = _POSE_EKF
    turn_ekf: Ekf = _POSE_EKF
    first_ekf: Ekf = _DRIVE_EKF
    second_ekf: Ekf = _DRIVE_EKF
    last_first: Lanes  # the encoder speeds of the sample before
    last_second: Lanes

    # The identifier

    @kernel
    def start(self) -> None:
        model, gains = self.model, self.gains
        for cell, trainer, rate in (
            (model.speed, self.speed_ekf, gains.speed_learning),
            (model.turn_rate, self.turn_ekf, gains.turn_learning),
        ):
            cell.weights[0] = 1.0
            _set_learning(trainer, 0, rate, _DIRECT_RANGE[0], _DIRECT_RANGE[1])
            _set_learning(trainer, 1, 0.5 * rate, -_CROSS_LIMIT, _CROSS_LIMIT)
        for cell, trainer, channel in (
            (model.first_drive, self.first_ekf, self.robot.first),
            (model.second_drive, self.second_ekf, self.robot.second),
        ):
            holding, limit, rate = channel.holding, channel.limit, gains.drive_learning
            cell.weights[0] = holding
            _set_learning(trainer, 0, rate * holding / limit, 0.4 * holding, 2.5 * holding)
            _set_learning(trainer, 1, 0.3 * rate, 0.0, 0.3 * limit)
            _set_learning(trainer, 2, rate, -0.5 * limit, 0.5 * limit)
        self.last_first = self.measurement.left_speed
        self.last_second = self.measurement.right_speed

    @kernel
    def identify(self, elapsed: float) -> None:
        if self.robot.has_encoders:
            self._learn_drive(elapsed)
        first, second = self.follow_drive(elapsed)
        innovation = self.dead_reckon(first, second, elapsed)

        model, gains = self.model, self.gains
        speed_signals, turn_signals = self._pose_signals(first * elapsed, second * elapsed)
        position_share = filter_share(gains.position_filter, elapsed)
        heading_share = filter_share(gains.heading_filter, elapsed)
        ahead = self._learn_increment(
            model.speed, self.speed_ekf, speed_signals, innovation.x, position_share, elapsed
        )
        turn = self._learn_increment(
            model.turn_rate, self.turn_ekf, turn_signals, innovation.heading, heading_share, elapsed
        )
        self.correct(Pose(ahead, position_share * innovation.y, turn))

    @kernel
    def _learn_increment(
        self,
        cell: Neuron,
        trainer: Ekf,
        signals: tuple[Lanes, Lanes],
        innovation: Lanes,
        share: Lanes,
        elapsed: float,
    ) -> Lanes:
        """Train a pose neuron, and return the correction of the pose on its axis.

        The estimate keeps 1 - share of its own prediction, which makes the neuron recurrent:
        a change of weights also revises the increments that the estimate still carries.
        """
        trainer.observe(cell, signals, 1.0 - share)
        revision = trainer.train(cell, innovation, 1.0 / elapsed, elapsed)
        return share * innovation + (1.0 - share) * revision

    @kernel
    def _learn_drive(self, elapsed: float) -> None:
        """Δy = g (u - wᵀz(y)). Encoders give mean speeds, so u is half a sample older."""
        left, right = self.measurement.left_speed, self.measurement.right_speed
        left_volts, right_volts = self.commands.read(self.delay_samples() + 0.5)
        gain = self.robot.first.input_gain(elapsed)
        for cell, trainer, before, now, volts in (
            (self.model.first_drive, self.first_ekf, self.last_first, left, left_volts),
            (self.model.second_drive, self.second_ekf, self.last_second, right, right_volts),
        ):
            signals = _drive_signals(before)
            holding = volts - (now - before) / gain
            trainer.observe(cell, signals, 0.0)
            trainer.train(cell, holding - cell.output(signals), 1.0 / elapsed, elapsed)
        self.last_first, self.last_second = left, right

    # The learned model

    @kernel
    def _pose_signals(self, first: Lanes, second: Lanes) -> tuple[tuple[Lanes, Lanes], ...]:
        speed, turn_rate = self.robot.twist(first, second)
        half_gauge = 0.5 * self.robot.gauge
        return (speed, half_gauge * turn_rate), (turn_rate, speed * (1.0 / half_gauge))

    @kernel
    def body_twist(self, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
        speed_signals, turn_signals = self._pose_signals(first, second)
        return self.model.speed.output(speed_signals), self.model.turn_rate.output(turn_signals)

    @kernel
    def _channels_for(self, speed: Lanes, turn_rate: Lanes) -> tuple[Lanes, Lanes]:
        """The inverse of `body_twist`."""
        along, about = self.model.speed.weights, self.model.turn_rate.weights
        half_gauge = 0.5 * self.robot.gauge
        scale = 1.0 / (along[0] * about[0] - along[1] * about[1])
        return self.robot.channels(
            scale * (about[0] * speed - along[1] * half_gauge * turn_rate),
            scale * (along[0] * turn_rate - about[1] * speed * (1.0 / half_gauge)),
        )

    @kernel
    def surplus(
        self, first: Lanes, second: Lanes, command: tuple[Lanes, Lanes]
    ) -> tuple[Lanes, Lanes]:
        return (
            command[0] - self.model.first_drive.output(_drive_signals(first)),
            command[1] - self.model.second_drive.output(_drive_signals(second)),
        )

    # The law

    @kernel
    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        robot = self.robot
        pose, first, second = self.predict()
        now = setpoint_at(reference, time + robot.delay)
        soon = setpoint_at(reference, time + robot.delay + self.period)
        speed, turn_rate = self._pose_block(seen_from(pose, now), now)
        speed, turn_rate = scale_into(
            speed + now.extra_speed,
            turn_rate + now.extra_turn_rate,
            robot.max_speed,
            robot.max_turn_rate,
        )
        wanted = self._channels_for(speed, turn_rate)
        change = self._channels_for(soon.speed - now.speed, soon.turn_rate - now.turn_rate)
        first_command, second_command = self._drive_block((first, second), wanted, change)
        return scale_into(first_command, second_command, robot.first.limit, robot.second.limit)

    @kernel
    def _pose_block(self, error: Pose, setpoint: Setpoint) -> tuple[Lanes, Lanes]:
        """The twist that lowers V = ½ [p_x e_x² + p_θ (e_θ + κ e_y)² + p_θ κ² e_y²]."""
        gains, period = self.gains, self.period
        sine, cosine = sin_cos(error.heading)
        free_error = (
            error.x + period * setpoint.turn_rate * error.y,
            error.y + period * (setpoint.speed * sine - setpoint.turn_rate * error.x),
            error.heading,
        )
        # κ follows the direction of travel, and shrinks to keep the approach under 1 rad.
        offset = gains.lateral_gain * error.y
        approach = gains.lateral_gain / sqrt(1.0 + offset * offset)
        kappa = approach * soft_sign(setpoint.speed, _CREEP_SPEED)
        p_x, p_heading = 2.0 * gains.along_rate / period, 2.0 * gains.heading_rate / period
        p_y = p_heading * (kappa * kappa + approach * approach)
        zero = 0.0 * p_x
        lyapunov = (
            (p_x, zero, zero),
            (zero, p_y, p_heading * kappa),
            (zero, p_heading * kappa, p_heading),
        )
        more_speed, more_turn = inverse_optimal_input(
            lyapunov, (-period, 0.0, 0.0), (0.0, 0.0, -period), free_error
        )
        return setpoint.speed * cosine + more_speed, setpoint.turn_rate + more_turn

    @kernel
    def _drive_block(
        self,
        channels: tuple[Lanes, Lanes],
        wanted: tuple[Lanes, Lanes],
        change: tuple[Lanes, Lanes],
    ) -> tuple[Lanes, Lanes]:
        """The command that carries the channels from `wanted` to `wanted` + `change`."""
        first_ahead, first_gain, first_error, first_p = self._drive_terms(
            self.model.first_drive, self.robot.first, channels[0], wanted[0], change[0]
        )
        second_ahead, second_gain, second_error, second_p = self._drive_terms(
            self.model.second_drive, self.robot.second, channels[1], wanted[1], change[1]
        )
        zero = 0.0 * first_p
        more_first, more_second = inverse_optimal_input(
            ((first_p, zero), (zero, second_p)),
            (first_gain, 0.0),
            (0.0, second_gain),
            (first_error, second_error),
        )
        return first_ahead + more_first, second_ahead + more_second

    @kernel
    def _drive_terms(
        self, cell: Neuron, channel: Channel, value: Lanes, wanted: Lanes, change: Lanes
    ) -> tuple[Lanes, float, Lanes, Lanes]:
        """One channel's feedforward, g, next error under that feedforward, and entry of P."""
        gain = channel.input_gain(self.period)
        holding_wanted = cell.output(_drive_signals(wanted))
        free_error = value - wanted + gain * (holding_wanted - cell.output(_drive_signals(value)))
        weight = 2.0 * self.gains.drive_rate * self.period / (gain * gain)
        return holding_wanted + change / gain, gain, free_error, weight
