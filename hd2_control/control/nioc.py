"""`nioc`: the inverse optimal law on what `nioc_identifier.py` learns. See docs/controllers.md."""

from typing import Any, ClassVar

from hd2_control.control.controller import Gains, gains_state
from hd2_control.control.inverse_optimal import inverse_optimal_input
from hd2_control.control.nioc_identifier import NiocIdentifier, drive_signals
from hd2_control.control.pose import Pose
from hd2_control.control.reference import Setpoint
from hd2_control.control.rhonn import Neuron
from hd2_control.control.robot import Channel, scale_into
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, sqrt
from hd2_control.kernels.maths import clip, minimum, sin_cos, soft_sign
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter

_TRUSTED_WEIGHT = 0.9  # below it, a learned weight no longer raises the feedback gain
_MAX_CRAB = 0.4  # rad between the heading and the direction of travel
_CREEP_SPEED = 0.05  # m/s; below it, steering towards the path fades out


class NiocGains(Gains):
    """The default controller."""

    along_rate: float = parameter(
        1.5, "1/s", "Decay of the error along the path.", (0.01, 1000), (0.3, 30)
    )
    heading_rate: float = parameter(
        3.0, "1/s", "Decay of the steering error.", (0.01, 1000), (0.3, 60)
    )
    lateral_gain: float = parameter(
        1.5, "rad/m", "Approach angle for each metre beside the path.", (0.01, 100), (0.5, 10)
    )
    drive_rate: float = parameter(
        1.0, "1/s", "Extra decay of the drive's speed error.", (0.001, 1e4), (0.1, 200)
    )
    position_filter: float = parameter(
        4.0, "1/s", "Trust in the measured position, along the path.", (0.01, 1e4), (0.3, 60)
    )
    side_filter: float = parameter(
        4.0, "1/s", "Trust in the measured position, across the path.", (0.01, 1e4), (0.3, 60)
    )
    heading_filter: float = parameter(
        4.0, "1/s", "Trust in the measured heading.", (0.01, 1e4), (0.3, 60)
    )
    speed_learning: float = parameter(
        5.0, "1/(m s)", "Learning rate of the speed neuron.", (0, 1e4), (0.2, 100)
    )
    turn_learning: float = parameter(
        3.0, "1/s", "Learning rate of the turn neuron.", (0, 1e4), (0.1, 100)
    )
    drive_learning: float = parameter(
        1.5, "1/s", "Learning rate of the track neurons.", (0, 1e4), (0.1, 60)
    )
    side_learning: float = parameter(
        0.5, "1/(m s)", "Learning rate of the side slip neuron.", (0, 1e4), (0.03, 100)
    )
    crab_share: float = parameter(
        0.7, "", "Share of the learned side slip that it steers against.", (0, 1), (0.05, 1)
    )
    change_boost: float = parameter(
        3.0, "", "How much faster everything learns just after a change.", (1, 1000), (1, 60)
    )
    change_threshold: float = parameter(
        4.0, "", "Mean error that counts as a change, over its usual size.", (1, 100), (2.5, 8)
    )


class Nioc(NiocIdentifier):
    GAINS: ClassVar[type[Gains]] = NiocGains

    gains: Any = gains_state(NiocGains)

    @kernel
    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        robot = self.robot
        pose, first, second = self.predict()
        now = self.setpoint(reference, time, robot.delay)
        soon = self.setpoint(reference, time, robot.delay + self.period)
        error, crab = self.error_from(pose, now), self._crab(now)
        speed, turn_rate = self._pose_block(Pose(error.x, error.y, error.heading - crab), now)
        turn_rate -= (self._crab(soon) - crab) * (1.0 / self.period)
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
    def _channels_for(self, speed: Lanes, turn_rate: Lanes) -> tuple[Lanes, Lanes]:
        speed, turn_rate = self.drive_twist_for(speed, turn_rate)
        return self.robot.channels(speed, turn_rate)

    @kernel
    def _crab(self, setpoint: Setpoint) -> Lanes:
        """How far left of its heading the robot will travel, so how far right it must point."""
        speed, turn_rate = self.drive_twist_for(setpoint.speed, setpoint.turn_rate)
        sideways = self.ground_step(speed, turn_rate, 1.0).y * self.holds_pose
        per_speed = setpoint.speed / (setpoint.speed**2 + (2 * _CREEP_SPEED) ** 2)
        return clip(self.gains.crab_share * sideways * per_speed, -_MAX_CRAB, _MAX_CRAB)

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
        # An oscillation lowers the learned weights, and inverting those would then feed it.
        more_speed *= minimum(self.model.ahead.weights[1] * (1 / _TRUSTED_WEIGHT), 1.0)
        more_turn *= minimum(self.model.turn.weights[1] * (1 / _TRUSTED_WEIGHT), 1.0)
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
        holding_wanted = cell.output(drive_signals(wanted))
        free_error = value - wanted + gain * (holding_wanted - cell.output(drive_signals(value)))
        weight = 2.0 * self.gains.drive_rate * self.period / (gain * gain)
        return holding_wanted + change / gain, gain, free_error, weight
