"""Recurrent high-order neurons and their EKF training: equations 2 to 8 of the paper.

A network is a `State` with a `Neuron` and an `Ekf` for each identified variable. Its signals ξ
are any tuple of lanes: sigmoids of states, inputs, or past values from a `DelayLine`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.maths import clip, exp, maximum, minimum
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
        for later in range(index + 1, self.SIZE):
            self.covariance[index, later] = 0.0
        self.covariance[index, index] = variance
        self.drift[index] = drift
        self.ceiling[index] = ceiling

    @kernel
    def set_bounds(self, index: int, lowest: Lanes, highest: Lanes) -> None:
        self.lowest[index] = lowest
        self.highest[index] = highest

    @kernel
    def observe(self, cell: Neuron, signals: tuple[Lanes, ...]) -> None:
        """Equation 8: H is the neuron's adaptive terms."""
        for i in range(self.SIZE):
            self.sensitivity[i] = cell.term(i, signals)

    @kernel
    def train(self, cell: Neuron, error: Lanes, noise: Lanes) -> None:
        """Equations 4 and 5, and equation 6 without Q. `noise` is R."""
        precision = 1.0 / (noise + self._project())
        for i in range(self.SIZE):
            gain = self.spread[i] * precision
            cell.weights[i] = clip(cell.weights[i] + gain * error, self.lowest[i], self.highest[i])
            for j in range(i, self.SIZE):
                self.covariance[i, j] -= gain * self.spread[j]

    @kernel
    def forget(self, elapsed: Lanes) -> None:
        """The Q of equation 6: `elapsed` × drift, up to the ceiling."""
        for i in range(self.SIZE):
            variance = self.covariance[i, i]
            room = maximum(self.ceiling[i] - variance, 0.0)
            self.covariance[i, i] = variance + minimum(elapsed * self.drift[i], room)

    @kernel
    def accumulate(self) -> None:
        """For a neuron that adds its output to its own state, χ(k+1) = χ(k) + wᵀz.

        Weight 0, a bias, stands for the error in χ, which now takes on that of Hᵀw as well.
        """
        self.spread[0] = self._project()
        for j in range(self.SIZE):
            self.covariance[0, j] = self.spread[j]

    @kernel
    def _project(self) -> Lanes:
        """Set `spread` to P H, and return Hᵀ P H."""
        total = 0.0
        for i in range(self.SIZE):
            spread = 0.0
            for j in range(self.SIZE):
                spread += self.covariance[min(i, j), max(i, j)] * self.sensitivity[j]
            self.spread[i] = spread
            total += self.sensitivity[i] * spread
        return total


def ekf(cell: type[Neuron]) -> Any:
    """The type of the filter that trains this type of neuron."""
    size = cell.ADAPTIVE
    vectors = ("sensitivity", "spread", "drift", "ceiling", "lowest", "highest")
    return Ekf.of(SIZE=size, covariance=rows(size, size), **dict.fromkeys(vectors, rows(size)))
