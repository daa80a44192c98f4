"""Find out how a robot is wired and how it responds, with its tracks off the ground."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hd2_control.errors import InputError
from hd2_control.kernels.state import Vector
from hd2_control.link import protocol
from hd2_control.link.connection import Connection, Phase, Sample
from hd2_control.link.parameters import WIRING
from hd2_control.link.protocol import Driver, Fault, Setting, Telemetry, Type

SIDES = ("left", "right")

_CONNECT_TIMEOUT = 5.0  # s; a silent port is reported before this
_DRIVER_RESTART = 0.5  # s after a Sabertooth stores a setting
_SETTLE, _MEASURE = 0.6, 0.3  # s at each voltage
_PROBE_SHARE = 0.4  # of the largest voltage, to find the wiring
_STAIR_SHARES = (0.4, 0.6, 0.8, 1.0)
_CREEP_RATE = 2.0  # V/s, to find the dead zone
_TURNING = 0.2  # rad/s from which a sprocket counts as turning
_BREAKAWAY = 0.005  # rad
_CLEAR_CURRENT = 0.15  # A, above the converter's step
_NO_STALL_CHECK = 60.0  # V
_ROUND_TRIPS = 30
_MAX_DELAY = 0.04  # s; beyond it commands come close to being rejected as stale
_MAX_MISMATCH = 0.25  # between the tracks' top speeds
_SPEED_RESERVE = 0.8  # share of the top speed that a controller may ask for


class Seen(NamedTuple):
    """What the owner saw when one motor was driven."""

    side: str
    forwards: bool


class Finding(NamedTuple):
    name: str
    passed: bool
    detail: str


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    measured: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)  # by dotted name

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)


class _FailedError(Exception):
    """A finding after which the rest cannot safely be measured."""


class Commissioning:
    def __init__(self, link: Connection, observe: Callable[[int], Seen] | None) -> None:
        """`observe(motor)` asks what motor 0 or 1 just did. Without it, the parameters are trusted.

        Sensors alone cannot tell a reversed motor from a reversed encoder, nor left from right.
        """
        self._link, self._observe, self._given = link, observe, link.parameters
        self._outcome = Outcome()
        self._step = "firmware"

    def connect(self) -> None:
        """Refuse a port that has no usable firmware behind it. Nothing moves."""
        link = self._link
        link.poll()
        link.run_until(lambda: link.latest or link.problem, _CONNECT_TIMEOUT)
        if link.phase is not Phase.READY:
            raise InputError(link.problem or "The board did not answer. Reset it, and try again.")

    def run(self) -> Outcome:
        try:
            self._check_board()
            self._measure_latency()
            self._find_wiring()
            self._measure_dead_zone()
            self._measure_speed()
        except _FailedError as error:
            self._outcome.findings.append(Finding(self._step, False, str(error)))
        return self._outcome

    def _note(self, detail: str, passed: bool = True, **measured: Any) -> None:
        self._outcome.findings.append(Finding(self._step, passed, detail))
        self._outcome.measured |= measured

    # The steps

    def _check_board(self) -> None:
        link = self._link
        self._configure(**dict.fromkeys(WIRING, False), stall_voltage=_NO_STALL_CHECK)
        assert link.hello
        driver = Driver(link.hello.driver)
        self._note(f"build {link.hello.build:08x}, for a {driver.name.lower()} driver")
        for setting in Setting if driver is Driver.SABERTOOTH else ():
            link.request(Type.STORE_SETTING, setting)
            self._idle(_DRIVER_RESTART)
        self._step = "power"
        self._idle(0.1)
        report = self._report()
        if report.faults & ~Fault.COMMAND_TIMEOUT:
            raise _FailedError(protocol.describe_faults(report.faults))
        volts = report.battery_millivolts / 1e3
        self._note(f"battery {volts:.1f} V; emergency stop released", battery_v=volts)

    def _measure_latency(self) -> None:
        self._step, link = "latency", self._link
        round_trips = []
        for _ in range(_ROUND_TRIPS):
            start_ns = link.pace.now_ns()
            link.disarm()
            round_trips.append((link.pace.now_ns() - start_ns) / 1e6)
        # Command 1 is the zero after arming, and command 2 answers the first report.
        reports = self._drive(lambda _: (0.0, 0.0), _SETTLE)
        ages = [
            protocol.difference(report.sequence, reports[report.command - 2].sequence, 16)
            for report in reports
            if report.command >= 2
        ]
        assert link.hello
        to_driver = 0.002 if link.hello.driver == Driver.SABERTOOTH else 0.0  # s for two packets
        delay = float(np.mean(ages)) * self._given.period + to_driver
        round_trip = float(np.median(round_trips))
        remedy = "" if delay <= _MAX_DELAY else ". Avoid USB hubs, and set an FTDI's timer to 1 ms"
        self._note(
            f"round trip {round_trip:.1f} ms; measurement to motor {delay * 1e3:.1f} ms{remedy}",
            not remedy, round_trip_ms=round_trip, delay_s=delay,
        )  # fmt: skip
        self._outcome.parameters["robot.delay"] = round(delay, 4)

    def _find_wiring(self) -> None:
        self._step = "wiring"
        wiring: dict[str, bool] = {}
        sides, encoders = [], []
        for motor in range(2):
            encoder, counts_up, amperes = self._probe(motor)
            seen = self._observe(motor) if self._observe else self._assume(motor)
            sides.append(SIDES.index(seen.side))
            encoders.append(encoder)
            reads_backwards = amperes < 0 if seen.forwards else amperes > 0
            wiring[f"reverse_{seen.side}_motor"] = not seen.forwards
            wiring[f"reverse_{seen.side}_encoder"] = counts_up != seen.forwards
            wiring[f"reverse_{seen.side}_current"] = reads_backwards
            if self._given.current_scale and abs(amperes) < _CLEAR_CURRENT:
                raise _FailedError(
                    f"motor {motor + 1} turned, but its sensor on A{motor} showed no current. "
                    "Check that it is on this motor, or set bridge.current_scale to 0 if none is"
                )
        if sides[0] == sides[1] or encoders[0] == encoders[1]:
            raise _FailedError("both motors moved the same track. Check their leads, and run again")
        wiring |= {"swap_motors": sides[0] == 1, "swap_encoders": encoders[0] != sides[0]}
        found = ", ".join(name for name in WIRING if wiring[name]) or "nothing swapped or reversed"
        trust = "" if self._observe else "; nobody watched, so sides and directions are unconfirmed"
        self._note(found + trust, wiring=wiring, motors_observed=bool(self._observe))
        self._outcome.parameters |= {f"bridge.{name}": wiring[name] for name in WIRING}
        self._configure(**wiring, stall_voltage=_NO_STALL_CHECK)

    def _probe(self, motor: int) -> tuple[int, bool, float]:
        """The encoder that this motor turns, whether it counts up, and the current it draws."""
        volts = _PROBE_SHARE * self._given.max_voltage
        pair = (0.0, volts) if motor else (volts, 0.0)
        reports = self._drive(lambda _: pair, 2 * _SETTLE + _MEASURE)
        speeds = self._speeds(reports)
        turning = np.flatnonzero(np.abs(speeds) > _TURNING)
        if len(turning) != 1:
            raise _FailedError(
                f"both encoders counted while only motor {motor + 1} ran. Check their wires"
                if len(turning)
                else f"no encoder counted with {volts:.0f} V on motor {motor + 1}. If a track "
                "moved, check its encoder; if not, motor power, the driver, and config.h"
            )
        amperes = np.array([(r.left_milliamps, r.right_milliamps)[motor] for r in reports]) / 1e3
        starting = amperes[: round(_MEASURE / self._given.period)].mean()  # the largest draw
        return int(turning[0]), bool(speeds[turning[0]] > 0), float(starting - amperes[0])

    def _assume(self, motor: int) -> Seen:
        side = SIDES[motor ^ self._given.swap_motors]
        return Seen(side, not getattr(self._given, f"reverse_{side}_motor"))

    def _measure_dead_zone(self) -> None:
        self._step = "dead zone"
        longest = _PROBE_SHARE * self._given.max_voltage / _CREEP_RATE
        reports = self._drive(
            lambda time: (_CREEP_RATE * time,) * 2,
            longest,
            until=lambda reports: min(self._angles(reports[0], reports[-1])) > _BREAKAWAY,
        )
        moving = np.array([self._angles(reports[0], report) for report in reports]) > _BREAKAWAY
        if not moving[-1].all():
            raise _FailedError("a track did not start forwards. Check that it turns freely")
        left, right = (reports[first] for first in moving.argmax(axis=0))
        volts = [left.left_millivolts / 1e3, right.right_millivolts / 1e3]
        self._note("left {:.1f} V, right {:.1f} V".format(*volts), dead_zone_v=volts)
        stall_voltage = round(max(self._given.stall_voltage, 2 * max(volts)), 1)
        self._outcome.parameters["bridge.stall_voltage"] = stall_voltage
        self._configure(stall_voltage=stall_voltage)

    def _measure_speed(self) -> None:
        """This runs with the encoder faults on again, which proves the wiring."""
        self._step, hold = "top speed", _SETTLE + _MEASURE
        stairs = [share * self._given.max_voltage for share in _STAIR_SHARES]
        volts = [*stairs, *stairs[-2::-1]]  # and down again, to stop gently
        reports = self._drive(lambda time: (volts[int(time / hold)],) * 2, hold * len(volts))
        clocks = np.array([self._seconds(reports[0], report) for report in reports])
        ends = np.searchsorted(clocks, hold * np.arange(1, len(stairs) + 1))
        speeds = np.array([self._speeds(reports[:end]) for end in ends])
        applied = [reports[end - 1].left_millivolts / 1e3 for end in ends]
        volts_per_speed = 1 / np.polyfit(applied, speeds.mean(axis=1), 1)[0]
        top = speeds[-1] * self._given.sprocket_radius
        matches = top.min() > (1 - _MAX_MISMATCH) * top.max() and volts_per_speed > 0
        remedy = "" if matches else ". They differ too much: look for drag or lost counts"
        self._note(
            f"left {top[0]:.2f} m/s, right {top[1]:.2f} m/s at {applied[-1]:.1f} V{remedy}",
            bool(matches), top_speed_m_s=top.tolist(),
        )  # fmt: skip
        self._outcome.parameters |= {
            "robot.volts_per_speed": round(float(volts_per_speed), 3),
            "robot.max_speed": round(_SPEED_RESERVE * float(top.min()), 2),
            "robot.max_voltage": self._given.max_voltage,
            "robot.sprocket_radius": self._given.sprocket_radius,
            "robot.gauge": self._given.gauge,
        }

    # Driving and measuring

    def _configure(self, **changes: Any) -> None:
        self._link.reconfigure(self._link.parameters.model_copy(update=changes))
        self.connect()

    def _idle(self, duration: float) -> None:
        self._link.run_until(lambda: False, duration)

    def _report(self) -> Telemetry:
        if self._link.latest is None:
            raise _FailedError(self._link.problem or "the board restarted. Check its power supply")
        return self._link.latest.telemetry

    def _drive(
        self,
        volts_at: Callable[[float], tuple[float, ...]],
        duration: float,
        until: Callable[[list[Telemetry]], bool] = lambda _: False,
    ) -> list[Telemetry]:
        """Arm, answer each report with the volts for its time, disarm, and come to rest."""
        link = self._link
        reports: list[Telemetry] = []

        def answer(sample: Sample) -> None:
            reports.append(sample.telemetry)
            elapsed = self._seconds(reports[0], reports[-1])
            left, right = volts_at(elapsed) if elapsed < duration else (0.0, 0.0)
            link.drive(left, right)

        def is_over() -> bool:
            faults = self._report().faults
            if faults and reports:
                raise _FailedError(protocol.describe_faults(faults))
            return bool(reports) and (
                self._seconds(reports[0], reports[-1]) >= duration or until(reports)
            )

        self._idle(0.1)  # reads what piled up while the owner was answering
        link.arm()
        link.drive(0.0, 0.0)
        link.on_sample = answer
        try:
            link.run_until(is_over, math.inf)
        finally:
            link.on_sample = lambda _: None
        link.disarm()
        self._idle(_SETTLE)
        return reports

    def _seconds(self, first: Telemetry, last: Telemetry) -> float:
        return protocol.difference(last.clock_us, first.clock_us, 32) / 1e6

    def _angles(self, first: Telemetry, last: Telemetry) -> list[float]:
        pairs = (last.left_counts, first.left_counts), (last.right_counts, first.right_counts)
        count_angle = math.tau / self._given.encoder_counts
        return [count_angle * protocol.difference(*pair, 32) for pair in pairs]

    def _speeds(self, reports: list[Telemetry]) -> Vector:
        """Each sprocket's rad/s over the end of these reports."""
        first, last = reports[-round(_MEASURE / self._given.period) :][0], reports[-1]
        return np.array(self._angles(first, last)) / self._seconds(first, last)
