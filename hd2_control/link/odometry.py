"""Dead reckoning from encoder counts. It cannot see slip, and its covariance says so."""

import math

from hd2_control.link.parameters import BridgeParameters

_UNMEASURED = 1e6  # variance of height, roll and pitch
_MIN_VARIANCE = 1e-9  # filters cannot invert zero
_SLIP_SHARE = 0.1  # standard deviation of a track's speed, as a share of it


class WheelOdometry:
    def __init__(self, parameters: BridgeParameters) -> None:
        self.pose = (0.0, 0.0, 0.0)  # m, m, rad
        self.twist = (0.0, 0.0)  # m/s, rad/s
        self.angles = (0.0, 0.0)  # rad of each sprocket
        self.speeds = (0.0, 0.0)  # rad/s
        self._count_angle = math.tau / parameters.encoder_counts
        self._radius, self._gauge = parameters.sprocket_radius, parameters.gauge
        self._slip_variance = parameters.slip_variance
        self._covariance = (_MIN_VARIANCE, 0.0, 0.0, _MIN_VARIANCE, 0.0, _MIN_VARIANCE)
        self._interval = parameters.period

    def advance(self, left_counts: int, right_counts: int, interval: float) -> None:
        """Move along an arc by these counts, made in `interval` seconds."""
        left, right = left_counts * self._count_angle, right_counts * self._count_angle
        ahead, turn = self._radius * (left + right) / 2, self._radius * (right - left) / self._gauge
        x, y, heading = self.pose
        cosine, sine = math.cos(heading + turn / 2), math.sin(heading + turn / 2)
        chord = ahead * math.sin(turn / 2) / (turn / 2) if turn else ahead
        self.pose = x + chord * cosine, y + chord * sine, heading + turn
        self.twist = ahead / interval, turn / interval
        self.angles = self.angles[0] + left, self.angles[1] + right
        self.speeds = left / interval, right / interval
        self._interval = interval
        self._spread(chord, cosine, sine, self._radius * (abs(left) + abs(right)))

    def pose_covariance(self) -> list[float]:
        return _six_by_six(*self._covariance)

    def twist_covariance(self) -> list[float]:
        rounding = (self._count_angle / self._interval) ** 2 / 6
        slip = _SLIP_SHARE**2 * (self.speeds[0] ** 2 + self.speeds[1] ** 2)
        both = self._radius**2 * (2 * rounding + slip)
        return _six_by_six(both / 4, 0.0, 0.0, both / 4, 0.0, both / self._gauge**2)

    def _spread(self, chord: float, cosine: float, sine: float, travel: float) -> None:
        """P ← F P Fᵀ + Q, where the heading's error swings the step sideways."""
        xx, xy, xh, yy, yh, hh = self._covariance
        x_swing, y_swing = -chord * sine, chord * cosine
        gained = self._slip_variance * travel
        self._covariance = (
            xx + 2 * x_swing * xh + x_swing**2 * hh + gained / 4 * cosine**2,
            xy + x_swing * yh + y_swing * xh + x_swing * y_swing * hh + gained / 4 * cosine * sine,
            xh + x_swing * hh,
            yy + 2 * y_swing * yh + y_swing**2 * hh + gained / 4 * sine**2,
            yh + y_swing * hh,
            hh + gained / self._gauge**2,
        )


def _six_by_six(xx: float, xy: float, xh: float, yy: float, yh: float, hh: float) -> list[float]:
    return [
        xx, xy, 0.0, 0.0, 0.0, xh,
        xy, yy, 0.0, 0.0, 0.0, yh,
        0.0, 0.0, _UNMEASURED, 0.0, 0.0, 0.0,
        0.0, 0.0, 0.0, _UNMEASURED, 0.0, 0.0,
        0.0, 0.0, 0.0, 0.0, _UNMEASURED, 0.0,
        xh, yh, 0.0, 0.0, 0.0, hh,
    ]  # fmt: skip
