"""`nioc_paper`: equations 2 to 10 and 17 as published, on absolute coordinates.

The paper gives neither regressors nor EKF settings; those here are inferred. Each of the seven
states has a neuron with adaptive sigmoid terms and one fixed input term:

    pose      wᵀ[S(x), S(y), S(θ)] + T J(θ) v
    speed     wᵀ[S(v₁), S(v₂), S(i₁), S(i₂)] + g₂ u
    current   wᵀ[S(v₁), S(v₂), S(i₁), S(i₂)] + T u / La
"""

from typing import Any, ClassVar

from pydantic import model_validator

from hd2_control.control.controller import Controller, Gains, Model, gains_state
from hd2_control.control.inverse_optimal import Column, inverse_optimal_input
from hd2_control.control.rhonn import Ekf, Neuron, ekf, neuron, sigmoid
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import sin_cos, wrap
from hd2_control.kernels.state import Table
from hd2_control.parameters import parameter

_POSE_SLOPE, _DRIVE_SLOPE = 1.0, 0.1  # β
_POSE_DRIFT, _DRIVE_DRIFT = 50.0, 1e-4  # Q, for each sample
_INITIAL_VARIANCE = 1e4  # P(0)
_VARIANCE_CEILING, _WEIGHT_LIMIT = 1e10, 1e6  # far beyond what a run of days reaches


class PaperGains(Gains):
    """The paper's controller. The defaults are its designer's gains, equation 19."""

    psi1: float = parameter(14400.0 * 162, "", "Diagonal of P₁.", (1e-6, 1e12), (1, 4e7))
    psi2: float = parameter(14400.0 * 1, "", "P₁ between x and y.", (-1e12, 1e12), (1, 4e7))
    psi3: float = parameter(14400.0 * 2, "", "P₁ between x and θ.", (-1e12, 1e12), (1, 4e7))
    psi4: float = parameter(14400.0 * 3, "", "P₁ between y and θ.", (-1e12, 1e12), (1, 4e7))
    psi5: float = parameter(400.0, "", "Diagonal of P₂.", (1e-6, 1e12), (1, 4e4))
    speed_input_gain: float = parameter(0.12, "rad/(s V)", "Fixed weight g₂.", (1e-6, 100))
    inductance: float = parameter(0.048, "H", "La, in the current neurons.", (1e-6, 10))

    @classmethod
    def admits(cls, values: dict[str, Any]) -> Any:
        """Sylvester's criterion for P₁."""
        a, b, c = (values[name] / values["psi1"] for name in ("psi2", "psi3", "psi4"))
        return (a * a < 1) & (1 + 2 * a * b * c > a * a + b * b + c * c)

    @model_validator(mode="after")
    def _require_definite(self) -> "PaperGains":
        if not self.admits(dict(self)):
            raise ValueError("P₁ is not positive definite; lower psi2 to psi4, or raise psi1")
        return self


_POSE_NEURON = neuron([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0)], fixed=[(0, 0, 0, 1)])
_DRIVE_NEURON = neuron(
    [(1, 0, 0, 0, 0), (0, 1, 0, 0, 0), (0, 0, 1, 0, 0), (0, 0, 0, 1, 0)],
    fixed=[(0, 0, 0, 0, 1)],
)
_POSE_EKF, _DRIVE_EKF = ekf(_POSE_NEURON), ekf(_DRIVE_NEURON)


class PaperModel(Model):
    """The measured state, its sigmoids and the seven neurons."""

    left_speed: Lanes
    right_speed: Lanes
    left_current: Lanes
    right_current: Lanes
    x_neuron: Neuron = _POSE_NEURON
    y_neuron: Neuron = _POSE_NEURON
    heading_neuron: Neuron = _POSE_NEURON
    left_speed_neuron: Neuron = _DRIVE_NEURON
    right_speed_neuron: Neuron = _DRIVE_NEURON
    left_current_neuron: Neuron = _DRIVE_NEURON
    right_current_neuron: Neuron = _DRIVE_NEURON

    @kernel
    def pose_sigmoids(self) -> Column:
        slope = _POSE_SLOPE
        return sigmoid(self.x, slope), sigmoid(self.y, slope), sigmoid(self.heading, slope)

    @kernel
    def drive_sigmoids(self) -> Column:
        return (
            sigmoid(self.left_speed, _DRIVE_SLOPE),
            sigmoid(self.right_speed, _DRIVE_SLOPE),
            sigmoid(self.left_current, _DRIVE_SLOPE),
            sigmoid(self.right_current, _DRIVE_SLOPE),
        )


@kernel
def _start(cell: Neuron, trainer: Ekf, drift: float) -> None:
    cell.weights[cell.ADAPTIVE] = 1.0
    for index in range(cell.ADAPTIVE):
        trainer.set_prior(index, _INITIAL_VARIANCE, drift, _VARIANCE_CEILING)
        trainer.set_bounds(index, -_WEIGHT_LIMIT, _WEIGHT_LIMIT)


@kernel
def _train(cell: Neuron, trainer: Ekf, sigmoids: Column, drive: Lanes, outcome: Lanes) -> None:
    signals = sigmoids + (drive,)  # noqa: RUF005 (numba cannot unpack here)
    trainer.observe(cell, signals)
    trainer.train(cell, outcome - cell.output(signals), 1.0)
    trainer.forget(1.0)


@kernel
def _free(cell: Neuron, sigmoids: Column) -> Lanes:
    """f: the neuron's next state with no input."""
    return cell.output(sigmoids + (0.0 * sigmoids[0],))  # noqa: RUF005


class NiocPaper(Controller):
    GAINS: ClassVar[type[Gains]] = PaperGains
    NEEDS_VOLTAGE: ClassVar[bool] = True
    REMOVES_OFFSET: ClassVar[bool] = False
    FOLLOWS_VELOCITY: ClassVar[bool] = False

    gains: Any = gains_state(PaperGains)
    model: PaperModel
    x_ekf: Ekf = _POSE_EKF
    y_ekf: Ekf = _POSE_EKF
    heading_ekf: Ekf = _POSE_EKF
    left_speed_ekf: Ekf = _DRIVE_EKF
    right_speed_ekf: Ekf = _DRIVE_EKF
    left_current_ekf: Ekf = _DRIVE_EKF
    right_current_ekf: Ekf = _DRIVE_EKF

    @kernel
    def set_priors(self) -> None:
        model = self.model
        _start(model.x_neuron, self.x_ekf, _POSE_DRIFT)
        _start(model.y_neuron, self.y_ekf, _POSE_DRIFT)
        _start(model.heading_neuron, self.heading_ekf, _POSE_DRIFT)
        _start(model.left_speed_neuron, self.left_speed_ekf, _DRIVE_DRIFT)
        _start(model.right_speed_neuron, self.right_speed_ekf, _DRIVE_DRIFT)
        _start(model.left_current_neuron, self.left_current_ekf, _DRIVE_DRIFT)
        _start(model.right_current_neuron, self.right_current_ekf, _DRIVE_DRIFT)

    @kernel
    def locate(self) -> None:
        model, measured = self.model, self.measurement
        model.x, model.y = measured.x, measured.y
        model.heading += wrap(measured.heading - model.heading)
        model.left_speed, model.right_speed = measured.left_speed, measured.right_speed
        model.left_current = measured.left_torque * (1.0 / self.robot.torque_constant)
        model.right_current = measured.right_torque * (1.0 / self.robot.torque_constant)

    @kernel
    def identify(self, elapsed: float) -> None:
        """Series-parallel: predict this sample from the last measured one, and train on the gap."""
        model = self.model
        pose, drive = model.pose_sigmoids(), model.drive_sigmoids()
        speed, turn_rate = self.robot.twist(model.left_speed, model.right_speed)
        sine, cosine = sin_cos(model.heading)
        left, right = self.first_command, self.second_command
        g_speed, g_current = self.gains.speed_input_gain, elapsed / self.gains.inductance
        self.take_pose()
        for cell, trainer, step, outcome in (
            (model.x_neuron, self.x_ekf, elapsed * speed * cosine, model.x),
            (model.y_neuron, self.y_ekf, elapsed * speed * sine, model.y),
            (model.heading_neuron, self.heading_ekf, elapsed * turn_rate, model.heading),
        ):
            _train(cell, trainer, pose, step, outcome)
        for cell, trainer, step, outcome in (
            (model.left_speed_neuron, self.left_speed_ekf, g_speed * left, model.left_speed),
            (model.right_speed_neuron, self.right_speed_ekf, g_speed * right, model.right_speed),
            (
                model.left_current_neuron,
                self.left_current_ekf,
                g_current * left,
                model.left_current,
            ),
            (
                model.right_current_neuron,
                self.right_current_ekf,
                g_current * right,
                model.right_current,
            ),
        ):
            _train(cell, trainer, drive, step, outcome)

    @kernel
    def decide(self, reference: Table, time: float) -> tuple[Lanes, Lanes]:
        model, psi, period = self.model, self.gains, self.period
        target = self.setpoint(reference, time, period)
        pose, drive = model.pose_sigmoids(), model.drive_sigmoids()
        sine, cosine = sin_cos(model.heading)
        zero = 0.0 * sine

        # Pose block: g = T J(θ), and its input is the pair of sprocket speeds.
        reach, turn = period * self.robot.second.speed, period * self.robot.second.turn + zero
        left_wanted, right_wanted = inverse_optimal_input(
            (
                (psi.psi1, psi.psi2, psi.psi3),
                (psi.psi2, psi.psi1, psi.psi4),
                (psi.psi3, psi.psi4, psi.psi1),
            ),
            (reach * cosine, reach * sine, -turn),
            (reach * cosine, reach * sine, turn),
            (
                _free(model.x_neuron, pose) - target.x,
                _free(model.y_neuron, pose) - target.y,
                wrap(_free(model.heading_neuron, pose) - target.heading),
            ),
        )
        left_extra, right_extra = self.robot.channels(target.extra_speed, target.extra_turn_rate)

        # Speed block: g = g₂ I, and its input is the pair of voltages.
        return inverse_optimal_input(
            ((psi.psi5, zero), (zero, psi.psi5)),
            (psi.speed_input_gain, zero),
            (zero, psi.speed_input_gain),
            (
                _free(model.left_speed_neuron, drive) - left_wanted - left_extra,
                _free(model.right_speed_neuron, drive) - right_wanted - right_extra,
            ),
        )
