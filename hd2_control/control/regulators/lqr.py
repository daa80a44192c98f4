"""Baseline: the discrete linear-quadratic regulator of the system's exact linear model."""

from typing import Any, ClassVar

import numpy as np

from hd2_control.control.regulators.gains import RegulatorGains, lanes_for
from hd2_control.control.regulators.regulator import EVERY_LANE, Regulator
from hd2_control.errors import InputError
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.state import Rows, rows
from hd2_control.parameters import parameter

_ALLOWED, _SEARCH = (1e-9, 1e9), (1e-6, 1e7)


class LqrGains(RegulatorGains):
    """Baseline: LQR. Each weight prices a squared error against a squared newton."""

    angle_weight: float = parameter(1000.0, "N²/rad²", "Q₁.", _ALLOWED, _SEARCH)
    angle_rate_weight: float = parameter(10.0, "N² s²/rad²", "Q₂.", _ALLOWED, _SEARCH)
    position_weight: float = parameter(20.0, "N²/m²", "Q₃.", _ALLOWED, _SEARCH)
    velocity_weight: float = parameter(10.0, "N² s²/m²", "Q₄.", _ALLOWED, _SEARCH)


class Lqr(Regulator):
    GAINS: ClassVar[type[RegulatorGains]] = LqrGains
    NEEDS: ClassVar[str] = "a cart"

    gains: Any = lanes_for(LqrGains)
    feedback: Rows = rows(4)  # K

    def load(self, gains: LqrGains, lanes: slice = EVERY_LANE) -> None:
        from scipy.linalg import expm, solve_discrete_are

        assert self.setup.linear_model
        held = expm(self.period * np.vstack([np.hstack(self.setup.linear_model), np.zeros(5)]))
        a, b = held[:4, :4], held[:4, 4:]
        try:
            cost = solve_discrete_are(a, b, np.diag(list(gains.model_dump().values())), 1.0)
        except ValueError:
            raise InputError(
                "lqr finds no gain that stabilises this system. Check its weights and sim.period."
            ) from None
        self.feedback[:, lanes] = (b.T @ cost @ a / (1.0 + b.T @ cost @ b)).T

    @kernel
    def decide(self) -> Lanes:
        now, feedback = self.reading, self.feedback
        return (
            feedback[0] * (now.setpoint - now.output)
            + feedback[1] * (now.setpoint_rate - now.output_rate)
            - feedback[2] * now.position
            - feedback[3] * now.velocity
        )
