"""BELBIC: an emotional learner that fits its output to a stress signal R, its goal.

    A_i = V_i S_i      A_th = V_th max S_i      O_i = W_i S_i      u = ΣA + A_th - ΣO
    ΔV_i = α S_i max(0, R - ΣA - A_th)          ΔW_i = β S_i (ΣA - ΣO - R)

A is the amygdala, A_th its input from the thalamus, and O the orbitofrontal cortex. The senses S
come from a PID. R is that PID with its P and D terms scaled by the goal's two narrow paths.
"""

from typing import Any, ClassVar, Literal

import numpy as np

from hd2_control.control.regulators.gains import LearnerGains, Numbers, RegulatorGains, lanes_for
from hd2_control.control.regulators.ink_drop import LEVELS, NODES, InkDrop, follow
from hd2_control.control.regulators.pid import Pid, PidGains
from hd2_control.control.regulators.regulator import Map
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, rint, sqrt, where
from hd2_control.kernels.maths import clip, exp, maximum, minimum
from hd2_control.kernels.state import Rows, rows
from hd2_control.kernels.tables import look_up, store
from hd2_control.parameters import parameter

_SENSES = 3
_SENSE_FLOOR = 0.1  # added to ΣS² in the normalised update
_THALAMUS_LIMIT = 0.25  # of V_th, which nothing inhibits
_GRID = 21  # cells along each side of the Stress-Evaluator
_SAFE_RADIUS, _MAX_DANGER = 0.1, 1.5
_SHARE, _SCALE = (0, 1), (1e-6, 1e6)


class BelbicGains(PidGains, LearnerGains):
    """BELBIC over a PID, with a goal that is fixed or learned by Ink Drop Spread."""

    goal: Literal["learned", "fixed"] = parameter("learned", "", "`fixed` ignores the paths.")
    senses: Literal["pid", "terms"] = parameter("pid", "", "The PID's output, or its three terms.")
    update: Literal["normalised", "paper"] = parameter(
        "normalised", "", "Rates over ΣS² and bounded weights, or the plain equations."
    )
    amygdala_rate: float = parameter(0.25, "", "α, for each sample.", _SHARE, (0.001, 0.5))
    cortex_rate: float = parameter(0.25, "", "β, for each sample.", _SHARE, (0.001, 0.5))
    gain_limit: float = parameter(3.0, "", "V - W stays within this and its inverse.", (1, 100))
    stress_gain: float = parameter(1.0, "", "Scale of the whole stress.", (0, 100), (0.3, 3))
    error_scale: float = parameter(0.04, "", "The error at the paths' last node.", _SCALE)
    rate_scale: float = parameter(0.4, "1/s", "Likewise for the error's rate.", _SCALE)
    goal_samples: int = parameter(4, "", "Samples between steps of goal learning.", (1, 10_000))
    exploration: float = parameter(0.4, "", "Width of the roulette around a path.", (0.01, 10))
    temperature: float = parameter(0.02, "", "Of the roulette.", _SCALE)
    path_rate: float = parameter(0.01, "", "Share of a shift that a path takes.", _SHARE)
    ink_rate: float = parameter(0.02, "", "Learning rate of the value planes.", _SHARE)
    danger_rate: float = parameter(0.001, "", "Learning rate of the Stress-Evaluator.", _SHARE)
    signal_gain: float = parameter(1.0, "", "Scale of δ; 0 leaves only the drift.", (0, 1000))
    error_path: Numbers = parameter((0.0,) * NODES, "", "Learned: ln of the P term's scale.")
    rate_path: Numbers = parameter((0.0,) * NODES, "", "Learned: ln of the D term's scale.")
    error_plane: Numbers = parameter((0.0,) * NODES * LEVELS, "", "Learned: Q, node by node.")
    rate_plane: Numbers = parameter((0.0,) * NODES * LEVELS, "", "Learned: Q, node by node.")
    added_danger: Numbers = parameter((0.0,) * _GRID**2, "", "Learned: rise of the evaluator.")


class Belbic(Pid):
    GAINS: ClassVar[type[RegulatorGains]] = BelbicGains
    LEARNED: ClassVar[tuple[str, ...]] = (
        "error_path", "rate_path", "error_plane", "rate_plane", "added_danger",
    )  # fmt: skip
    TRAINING: ClassVar[dict[str, Any]] = {"optimiser": "none", "trials": 40}

    gains: Any = lanes_for(BelbicGains)
    amygdala: Rows = rows(_SENSES)  # V
    cortex: Rows = rows(_SENSES)  # W
    thalamus: Lanes  # V_th
    error_drop: InkDrop
    rate_drop: InkDrop
    exploring: Lanes  # 1 while the drawn levels stand in for the paths
    last_danger: Lanes
    last_cell: Lanes
    danger_integral: Lanes  # s
    steps: int

    @kernel
    def start(self) -> None:
        for sense in range(_SENSES):
            self.amygdala[sense], self.cortex[sense] = 1.0, 0.0
        self.error_integral = self.thalamus = self.danger_integral = self.exploring = 0.0
        self.steps = 0

    @kernel
    def decide(self) -> Lanes:
        gains = self.gains
        proportional, derivative, rest = self.terms()
        error_level, rate_level = self._goal()
        stress = exp(error_level) * proportional + exp(rate_level) * derivative + rest
        if gains.senses:
            senses = proportional, derivative, rest
            strongest = maximum(maximum(proportional, derivative), rest)
        else:
            strongest = proportional + derivative + rest
            senses = strongest, 0.0 * rest, 0.0 * rest
        return self.direction * self._feel(senses, strongest, gains.stress_gain * stress)

    @kernel
    def _feel(self, senses: Rows, strongest: Lanes, stress: Lanes) -> Lanes:
        """The limbic system: its output, and one step of its learning."""
        gains = self.gains
        excitation: Lanes = 0.0
        inhibition: Lanes = 0.0
        power: Lanes = _SENSE_FLOOR
        for index in range(_SENSES):
            excitation = excitation + self.amygdala[index] * senses[index]
            inhibition = inhibition + self.cortex[index] * senses[index]
            power = power + senses[index] * senses[index]
        alarm = self.thalamus * strongest
        is_bounded = not gains.update
        scale = 1.0 / power if is_bounded else 1.0
        shortfall = gains.amygdala_rate * scale * maximum(stress - excitation - alarm, 0.0)
        excess = gains.cortex_rate * scale * (excitation - inhibition - stress)
        self.thalamus += shortfall * strongest
        if is_bounded:
            self.thalamus = clip(self.thalamus, 0.0, _THALAMUS_LIMIT)
        for index in range(_SENSES):
            self.amygdala[index] += shortfall * senses[index]
            self.cortex[index] += excess * senses[index]
            if is_bounded:
                low, high = 1.0 / gains.gain_limit, gains.gain_limit
                weight = self.amygdala[index] = clip(self.amygdala[index], 0.0, high)
                self.cortex[index] = weight - clip(weight - self.cortex[index], low, high)
        return excitation + alarm - inhibition

    @kernel
    def _goal(self) -> tuple[Lanes, Lanes]:
        """The logarithms of the stress's two gains."""
        gains = self.gains
        error, rate = self.errors()
        error, rate = error / gains.error_scale, rate / gains.rate_scale
        danger, cell = self._evaluate(error, rate)
        self.danger_integral += where(self.usable(), self.period * danger, 0.0)
        if gains.goal:
            return 0.0 * error, 0.0 * rate
        if gains.learn and self.steps % gains.goal_samples == 0:
            self._learn_goal(error, rate, danger, cell)
        self.steps += 1
        self.exploring = where(self.usable(), self.exploring, 0.0)
        is_exploring = self.exploring > 0.0
        return (
            where(is_exploring, self.error_drop.tried(), follow(gains.error_path, error)),
            where(is_exploring, self.rate_drop.tried(), follow(gains.rate_path, rate)),
        )

    @kernel
    def _evaluate(self, error: Lanes, rate: Lanes) -> tuple[Lanes, Lanes]:
        """The Stress-Evaluator: the danger of this state, and the cell that holds it."""
        half = _GRID // 2
        row, column = rint(half * clip(rate, -1.0, 1.0)), rint(half * clip(error, -1.0, 1.0))
        cell = (row + half) * _GRID + column + half
        radius = sqrt(error * error + rate * rate)
        return maximum(radius - _SAFE_RADIUS, 0.0) + look_up(self.gains.added_danger, cell), cell

    @kernel
    def _learn_goal(self, error: Lanes, rate: Lanes, danger: Lanes, cell: Lanes) -> None:
        gains = self.gains
        has_outcome = self.usable() & (self.exploring > 0.0)
        rise = where(has_outcome, gains.signal_gain * (danger - self.last_danger), 0.0)  # δ, (10)
        ink_rate = where(has_outcome, gains.ink_rate, 0.0)
        self.error_drop.spread(gains.error_plane, -rise, ink_rate)
        self.rate_drop.spread(gains.rate_plane, -rise, ink_rate)
        added = look_up(gains.added_danger, self.last_cell)
        raised = minimum(added + gains.danger_rate * rise, _MAX_DANGER)  # (13)
        store(gains.added_danger, self.last_cell, where(rise > 0.0, raised, added))

        active = self.usable() & (danger > 0.0)
        width = gains.exploration * (1.0 - 0.5 * minimum(danger, 1.0))  # danger narrows the search
        for drop, path, plane, size in (
            (self.error_drop, gains.error_path, gains.error_plane, error),
            (self.rate_drop, gains.rate_path, gains.rate_plane, rate),
        ):
            drop.draw(path, plane, size, width, gains.temperature, self.random.uniform())
            drop.shift(path, size, gains.path_rate, active)
        self.exploring = where(active, 1.0, 0.0)
        self.last_danger, self.last_cell = danger, cell

    def figures(self, lane: int) -> dict[str, float]:
        return {"danger_integral": float(self.danger_integral[lane])}

    def maps(self, lane: int) -> list[Map]:
        gain = {name: getattr(self.gains, name) for name in self.gains.fields}
        grid, nodes = np.linspace(-1, 1, _GRID), np.linspace(0, 1, NODES)
        axes, terms = [], []
        for variable, term in (("error", "proportional"), ("rate", "derivative")):
            path = np.interp(abs(grid), nodes, gain[f"{variable}_path"][:, lane])
            axes.append(grid * gain[f"{variable}_scale"][lane])
            terms.append(gain[term][lane] * axes[-1] * np.exp(0.0 if gain["goal"] else path))
        stress = gain["stress_gain"][lane] * (terms[0] + terms[1][:, None])
        danger = np.maximum(np.hypot(grid, grid[:, None]) - _SAFE_RADIUS, 0.0)
        danger += gain["added_danger"][:, lane].reshape(_GRID, _GRID)
        return [
            Map("Stress surface", "error", "error rate", axes[0], axes[1], stress, "stress"),
            Map("Stress-Evaluator", "error", "error rate", axes[0], axes[1], danger, "danger"),
        ]
