"""Recurrent high-order neurons and their EKF training: equations 2 to 8 of the paper.

A network is a `State` with a `Neuron` and an `Ekf` for each identified variable. Its signals ξ
are any tuple of lanes: sigmoids of states, inputs, or past values from a `DelayLine`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, where
from hd2_control.kernels.maths import clip, exp
from hd2_control.kernels.state import Rows, State, rows

Powers = tuple[int, ...]  # one term of equation 3: the power of each signal


@kernel
def sigmoid(x: Lanes, slope: float) -> Lanes:
    return 1.0 / (1.0 + exp(-slope * x))


class Neuron(State):
    """χ = wᵀz(ξ), where each term of z is a product of powers of the signals."""

    POWERS: ClassVar[Rows]  # [term, signal]
    ADAPTIVE: ClassVar[int]  # this many leading weights are trained; the rest are fixed

    weights: Rows

    @kernel
    def term(self, index: int, signals: tuple[Lanes, ...]) -> Lanes:
        product = 1.0
        for signal in range(len(signals)):
            for _ in range(self.POWERS[index, signal]):
                product *= signals[signal]
        return product

    @kernel
    def output(self, signals: tuple[Lanes, ...]) -> Lanes:
        total = 0.0
        for index in range(len(self.POWERS)):
            total += self.weights[index] * self.term(index, signals)
        return total


def neuron(adaptive: Sequence[Powers], fixed: Sequence[Powers] = ()) -> Any:
    """The type of a neuron with these terms. (1, 0, 2) is ξ₁ ξ₃², and all zeros is a bias."""
    powers = (*adaptive, *fixed)
    return Neuron.of(POWERS=powers, ADAPTIVE=len(adaptive), weights=rows(len(powers)))


class Ekf(State):
    """Trains one neuron's adaptive weights, keeping them and their covariance bounded."""

    SIZE: ClassVar[int]

    covariance: Rows  # P; only the upper triangle is kept
    sensitivity: Rows  # H = ∂χ/∂w
    spread: Rows  # P H
    drift: Rows  # the diagonal of Q
    ceiling: Rows  # Q raises no variance past this, so P cannot wind up without excitation
    lowest: Rows
    highest: Rows

    @kernel
    def set_prior(self, index: int, variance: Lanes, drift: Lanes, ceiling: Lanes) -> None:
        self.covariance[index, index] = variance
        self.drift[index] = drift
        self.ceiling[index] = ceiling

    @kernel
    def set_bounds(self, index: int, lowest: Lanes, highest: Lanes) -> None:
        self.lowest[index] = lowest
        self.highest[index] = highest

    @kernel
    def observe(self, cell: Neuron, signals: tuple[Lanes, ...], recurrence: Lanes) -> None:
        """Equation 8. A neuron that feeds back this share of its output also carries H over."""
        for i in range(self.SIZE):
            self.sensitivity[i] = cell.term(i, signals) + recurrence * self.sensitivity[i]

    @kernel
    def train(self, cell: Neuron, error: Lanes, noise: Lanes, elapsed: float) -> Lanes:
        """Equations 4 to 6, with R = `noise` and Q = `elapsed` × drift. Returns the change in χ."""
        innovation_variance = noise
        for i in range(self.SIZE):
            spread = 0.0
            for j in range(self.SIZE):
                spread += self.covariance[min(i, j), max(i, j)] * self.sensitivity[j]
            self.spread[i] = spread
            innovation_variance += self.sensitivity[i] * spread

        precision = 1.0 / innovation_variance
        output_change = 0.0
        for i in range(self.SIZE):
            gain = self.spread[i] * precision
            weight = clip(cell.weights[i] + gain * error, self.lowest[i], self.highest[i])
            output_change += self.sensitivity[i] * (weight - cell.weights[i])
            cell.weights[i] = weight
            for j in range(i, self.SIZE):
                self.covariance[i, j] -= gain * self.spread[j]
            variance = self.covariance[i, i] + elapsed * self.drift[i]
            self.covariance[i, i] = where(variance > self.ceiling[i], self.ceiling[i], variance)
        return output_change


def ekf(cell: type[Neuron]) -> Any:
    """The type of the filter that trains this type of neuron."""
    size = cell.ADAPTIVE
    vectors = ("sensitivity", "spread", "drift", "ceiling", "lowest", "highest")
    return Ekf.of(SIZE=size, covariance=rows(size, size), **dict.fromkeys(vectors, rows(size)))
