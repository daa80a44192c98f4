"""The identifier of `nioc`: five neurons on body-frame increments. See docs/controllers.md.

With s and φ the drive's nominal distance and turn over a sample, and R half the gauge:

    ahead = w₁ s + w₂ R φ        left = w₁ R φ + w₂ s        turn = w₁ φ + w₂ s / R

and the command that holds each track at speed y is w₁ sign(y) + w₂ y + w₀.
"""

from typing import Any

from hd2_control.control.body_frame import BodyFrameController, DriveModel, encoder_share
from hd2_control.control.change_detector import ChangeDetector
from hd2_control.control.pose import Pose
from hd2_control.control.rhonn import Ekf, Neuron, ekf, neuron
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, Mask, where
from hd2_control.kernels.maths import clip, maximum, soft_sign
from hd2_control.kernels.state import State

_DIRECT_RANGE = (0.3, 2.0)  # of w₁ ahead and in the turn
_CROSS_LIMIT = 0.25  # on w₂ of those two; below 0.3, so that their map stays invertible
_SIDE_LIMIT = 0.6  # on the weights of side slip
_PRIOR_SECONDS = 2.0  # a weight's variance stays below this much drift, after a change
_FRICTION_WIDTH = 0.2  # rad/s over which sign(y) changes
_POSE_WINDOW, _DRIVE_WINDOW = 0.12, 0.05  # s over which errors are averaged to see a change
_POSE_FLOOR, _DRIVE_FLOOR = 2e-4, 0.02  # m or rad, and V: errors that are never a change
_DRIVE_ALERTNESS = 2.0  # a false alarm costs less with precise encoders than with a noisy pose
_ALARM_RATE = 20.0  # how much sooner than by drift an alarm brings the boosted variance
_USUAL_SPEED, _SLOWEST_PACE = 0.4, 0.5  # m/s; learning keeps its rate down to this share of it
_GYRO_VARIANCE = 4.0  # of its rate in rad/s, over that of a measured heading in rad
_GYRO_BIAS_LIMIT, _PARKED_BIAS_TIME = 0.05, 2.0  # rad/s; s
_UNBOUNDED = 1e30

# Every neuron has a bias and two signals. In a pose neuron the bias is the estimate's own error.
_NEURON = neuron(adaptive=[(0, 0), (1, 0), (0, 1)])
_EKF = ekf(_NEURON)


class NiocModel(DriveModel):
    ahead: Neuron = _NEURON
    left: Neuron = _NEURON
    turn: Neuron = _NEURON
    first_drive: Neuron = _NEURON
    second_drive: Neuron = _NEURON
    gyro_bias: Lanes  # rad/s


class _Learner(State):
    filter: Ekf = _EKF
    detector: ChangeDetector


class _DriveLearner(_Learner):
    speed: Lanes  # rad/s and V, smoothed alike, so that the model still holds between them
    volts: Lanes


@kernel
def drive_signals(channel_value: Lanes) -> tuple[Lanes, Lanes]:
    return soft_sign(channel_value, _FRICTION_WIDTH), channel_value


@kernel
def _allow(trainer: Ekf, index: int, rate: Lanes, boost: Lanes, low: float, high: float) -> None:
    """Let a weight drift at `rate`, and at most `boost` times as fast after a change."""
    ceiling = _PRIOR_SECONDS * (boost * rate) * (boost * rate)
    trainer.set_prior(index, ceiling, rate * rate, ceiling)
    trainer.set_bounds(index, low, high)


@kernel
def _allow_pose_error(trainer: Ekf, rate: Lanes) -> None:
    """With R = 1 / interval, this drift makes the estimate follow measured poses at `rate`."""
    trainer.set_prior(0, 10.0 / rate + 100.0, rate * rate, _UNBOUNDED)
    trainer.set_bounds(0, -_UNBOUNDED, _UNBOUNDED)


@kernel
def _take_error(cell: Neuron) -> Lanes:
    error, cell.weights[0] = cell.weights[0], 0.0
    return error


class NiocIdentifier(BodyFrameController):
    gains: Any
    model: NiocModel
    ahead: _Learner
    left: _Learner
    turn: _Learner
    first_drive: _DriveLearner
    second_drive: _DriveLearner
    pose_surprise: Lanes  # at the last measured pose
    drive_surprise: Lanes

    @kernel
    def set_weights(self) -> None:
        model, robot = self.model, self.robot
        for cell, first, second in (
            (model.ahead, 1.0, 0.0),
            (model.left, 0.0, 0.0),
            (model.turn, 1.0, 0.0),
            (model.first_drive, 0.0, robot.first.holding),
            (model.second_drive, 0.0, robot.second.holding),
        ):
            cell.weights[0], cell.weights[1], cell.weights[2] = 0.0, first, second

    @kernel
    def set_priors(self) -> None:
        gains, boost = self.gains, self.gains.change_boost
        for trainer, trust, rate in (
            (self.ahead.filter, gains.position_filter, gains.speed_learning),
            (self.turn.filter, gains.heading_filter, gains.turn_learning),
        ):
            _allow_pose_error(trainer, trust)
            _allow(trainer, 1, rate, boost, _DIRECT_RANGE[0], _DIRECT_RANGE[1])
            _allow(trainer, 2, 0.5 * rate, boost, -_CROSS_LIMIT, _CROSS_LIMIT)
        _allow_pose_error(self.left.filter, gains.side_filter)
        _allow(self.left.filter, 1, 2.0 * gains.side_learning, boost, -_SIDE_LIMIT, _SIDE_LIMIT)
        _allow(self.left.filter, 2, gains.side_learning, boost, -_SIDE_LIMIT, _SIDE_LIMIT)
        for trainer, channel in (
            (self.first_drive.filter, self.robot.first),
            (self.second_drive.filter, self.robot.second),
        ):
            holding, limit, rate = channel.holding, channel.limit, gains.drive_learning
            _allow(trainer, 0, rate, boost, -0.5 * limit, 0.5 * limit)
            _allow(trainer, 1, 0.3 * rate, boost, 0.0, 0.3 * limit)
            _allow(trainer, 2, rate * holding / limit, boost, 0.4 * holding, 2.5 * holding)

    @kernel
    def restart_drive(self) -> None:
        for cell, learner, speed in (
            (self.model.first_drive, self.first_drive, self.model.first),
            (self.model.second_drive, self.second_drive, self.model.second),
        ):
            learner.speed, learner.volts = speed, cell.output(drive_signals(speed))

    @kernel
    def learn_drive(self, elapsed: float) -> None:
        """Δy = g (u - wᵀz(y)). Encoders give mean speeds, so u is half a sample older."""
        left, right = self.measurement.left_speed, self.measurement.right_speed
        left_volts, right_volts = self.commands.read(self.delay_samples() + 0.5)
        per_gain = 1.0 / self.robot.first.input_gain(elapsed)
        self.drive_surprise = 0.0
        share = encoder_share(elapsed)
        for cell, learner, speed, volts in (
            (self.model.first_drive, self.first_drive, left, left_volts),
            (self.model.second_drive, self.second_drive, right, right_volts),
        ):
            signals, change = drive_signals(learner.speed), share * (speed - learner.speed)
            learner.speed += change
            learner.volts += share * (volts - learner.volts)
            error = learner.volts - change * per_gain - cell.output(signals)
            surprise = learner.detector.surprise(error, elapsed, _DRIVE_WINDOW, _DRIVE_FLOOR)
            surprise *= _DRIVE_ALERTNESS
            self.drive_surprise = maximum(self.drive_surprise, surprise)
            learner.filter.forget(self._ageing(surprise, elapsed))
            learner.filter.observe(cell, signals)
            learner.filter.train(cell, error, 1.0 / elapsed)

    @kernel
    def carry(self, distance: Lanes, turn: Lanes, elapsed: float) -> None:
        """A change of load is a sign of new ground, and shows before any slip does."""
        model = self.model
        ageing = self._ageing(maximum(self.pose_surprise, self.drive_surprise), elapsed)
        # Signals grow with speed, and learning would quicken with them until it oscillated.
        pace = (abs(distance) + 0.5 * self.robot.gauge * abs(turn)) * (
            1.0 / (_USUAL_SPEED * elapsed)
        )
        ageing /= maximum(pace * pace, _SLOWEST_PACE**2)
        ahead_signals, left_signals, turn_signals = self._signals(distance, turn)
        for cell, trainer, signals in (
            (model.ahead, self.ahead.filter, ahead_signals),
            (model.left, self.left.filter, left_signals),
            (model.turn, self.turn.filter, turn_signals),
        ):
            trainer.observe(cell, signals)
            trainer.accumulate()
            pose_variance = trainer.covariance[0, 0] + elapsed * trainer.drift[0]
            trainer.forget(ageing)
            trainer.covariance[0, 0] = pose_variance  # a change is in the weights, not the pose
        if self.fix.has_gyro:
            self._learn_from_gyro(distance / elapsed, turn / elapsed, elapsed)

    @kernel
    def fuse(self, miss: Pose, since: tuple[Lanes, Lanes], fits: Mask, interval: float) -> Pose:
        """At the pose's stamp the estimate was the present one less wᵀz(since): H = [1, -z]."""
        model, noise = self.model, where(fits, 1.0 / interval, _UNBOUNDED)
        ahead_signals, left_signals, turn_signals = self._signals(-since[0], -since[1])
        self.pose_surprise = 0.0
        for cell, learner, signals, error in (
            (model.ahead, self.ahead, ahead_signals, miss.x),
            (model.left, self.left, left_signals, miss.y),
            (model.turn, self.turn, turn_signals, miss.heading),
        ):
            surprise = learner.detector.surprise(error, interval, _POSE_WINDOW, _POSE_FLOOR)
            self.pose_surprise = maximum(self.pose_surprise, surprise)
            learner.filter.observe(cell, signals)
            learner.filter.train(cell, error, noise)
        return Pose(_take_error(model.ahead), _take_error(model.left), _take_error(model.turn))

    @kernel
    def _learn_from_gyro(self, speed: Lanes, turn_rate: Lanes, elapsed: float) -> None:
        """The gyro measures the turn neuron's output, and its own bias while the drive rests."""
        model, trainer = self.model, self.turn.filter
        signals = self._signals(speed, turn_rate)[2]
        error = self.fix.yaw_rate - model.gyro_bias - model.turn.output(signals)
        is_parked = (abs(speed) + abs(turn_rate) < 1e-3) & (abs(error) < _GYRO_BIAS_LIMIT)
        bias = model.gyro_bias + where(is_parked, elapsed / _PARKED_BIAS_TIME * error, 0.0)
        model.gyro_bias = clip(bias, -_GYRO_BIAS_LIMIT, _GYRO_BIAS_LIMIT)
        trainer.observe(model.turn, signals)
        trainer.sensitivity[0] = 0.0
        trainer.train(model.turn, error, _GYRO_VARIANCE / elapsed)
        self.shift(Pose(0.0 * error, 0.0 * error, _take_error(model.turn)))

    @kernel
    def _ageing(self, surprise: Lanes, elapsed: float) -> Lanes:
        """The time by which the weights grow less certain: far more than `elapsed` on a change."""
        gains = self.gains
        alarm = clip(surprise / (gains.change_threshold * gains.change_threshold) - 1.0, 0.0, 1.0)
        return elapsed * (
            1.0 + _ALARM_RATE * alarm * (gains.change_boost * gains.change_boost - 1.0)
        )

    @kernel
    def _signals(self, distance: Lanes, turn: Lanes) -> tuple[tuple[Lanes, Lanes], ...]:
        half_gauge = 0.5 * self.robot.gauge
        sweep = half_gauge * turn
        return (distance, sweep), (sweep, distance), (turn, distance * (1.0 / half_gauge))

    @kernel
    def ground_step(self, distance: Lanes, turn: Lanes, span: float) -> Pose:
        model = self.model
        ahead, left, about = self._signals(distance, turn)
        return Pose(model.ahead.output(ahead), model.left.output(left), model.turn.output(about))

    @kernel
    def drive_twist_for(self, speed: Lanes, turn_rate: Lanes) -> tuple[Lanes, Lanes]:
        """The nominal twist that gives this one over the ground: the inverse of `ground_step`."""
        along, about = self.model.ahead.weights, self.model.turn.weights
        half_gauge = 0.5 * self.robot.gauge
        scale = 1.0 / (along[1] * about[1] - along[2] * about[2])
        return (
            scale * (about[1] * speed - along[2] * half_gauge * turn_rate),
            scale * (along[1] * turn_rate - about[2] * speed * (1.0 / half_gauge)),
        )

    @kernel
    def surplus(
        self, first: Lanes, second: Lanes, command: tuple[Lanes, Lanes]
    ) -> tuple[Lanes, Lanes]:
        return (
            command[0] - self.model.first_drive.output(drive_signals(first)),
            command[1] - self.model.second_drive.output(drive_signals(second)),
        )
