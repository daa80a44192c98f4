"""The host's side of the link: listen, shake hands, then pass on samples and commands."""

import math
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple, Protocol

from hd2_control.errors import InputError
from hd2_control.link import framing, protocol
from hd2_control.link.board_clock import BoardClock
from hd2_control.link.odometry import WheelOdometry
from hd2_control.link.parameters import BridgeParameters
from hd2_control.link.port import Port, PortError, available_ports
from hd2_control.link.protocol import Acknowledge, Hello, Result, State, Telemetry, Type

_MS = 1_000_000  # ns
_QUIET_AFTER = 50 * _MS  # bytes sent to a rebooting board would hold it in its bootloader
_LOST_AFTER = 500 * _MS
_REOPEN_AFTER = 3000 * _MS  # well beyond the bootloader's delay
_RETRY_OPEN = 500 * _MS
_REPEAT_HANDSHAKE = 100 * _MS
_ANSWER_WITHIN = 500 * _MS
_TELEMETRY_AGE = 1_200_000  # ns from a tick to the last byte of its frame, at the least
_LONGEST_WAIT = 0.01  # s
_FLASH = "Flash this release's firmware: make -C firmware flash PORT={}"


class Pace(Protocol):
    """Where time comes from. A simulator in lockstep supplies its own."""

    def now_ns(self) -> int: ...

    def wait(self, port: Port | None) -> None:
        """Let a little time pass."""


class WallPace:
    def now_ns(self) -> int:
        return time.monotonic_ns()

    def wait(self, port: Port | None) -> None:
        (port.wait if port else time.sleep)(_LONGEST_WAIT)


class Phase(Enum):
    CLOSED = auto()
    LISTENING = auto()
    IDENTIFYING = auto()
    CONFIGURING = auto()
    REFUSED = auto()  # the firmware does not fit; it is left alone until it restarts
    READY = auto()


class Sample(NamedTuple):
    stamp_ns: int  # on the pace's clock
    telemetry: Telemetry


class Connection:
    """It reconnects unaided, and every new connection starts disarmed. Not thread-safe."""

    def __init__(
        self,
        parameters: BridgeParameters,
        on_sample: Callable[[Sample], None] = lambda _: None,
        pace: Pace | None = None,
    ) -> None:
        if not parameters.port:
            raise InputError(f"Name the Arduino's port with bridge.port. {available_ports()}")
        self.parameters, self.on_sample, self.pace = parameters, on_sample, pace or WallPace()
        self.phase = Phase.CLOSED
        self.problem = ""  # why there is no connection, and what to do about it
        self.odometry = WheelOdometry(parameters)
        self.hello: Hello | None = None
        self.latest: Sample | None = None  # None until this connection has measured
        self.receiver = framing.Receiver()
        self.connections = self.lost_frames = self.dropped_commands = 0
        self.command_sequence = 0
        self._port: Port | None = None
        self._clock = BoardClock(0)
        self._previous: Telemetry | None = None
        self._token: int | None = None
        self._answers: dict[int, Acknowledge] = {}
        self._heard_ns = self._retry_ns = self.pace.now_ns()

    @property
    def armed(self) -> bool:
        state = self.latest and self.latest.telemetry.state
        return self._token is not None and state == State.ARMED

    @property
    def is_fresh(self) -> bool:
        is_talking = self.phase not in (Phase.CLOSED, Phase.LISTENING)
        return is_talking and self.pace.now_ns() - self._heard_ns <= _QUIET_AFTER

    def wait(self) -> None:
        self.pace.wait(self._port)

    def poll(self) -> None:
        """Take in what has arrived, and keep the connection alive."""
        try:
            if self._port is None and self.pace.now_ns() >= self._retry_ns:
                self._port, self.phase = Port(self.parameters.port), Phase.LISTENING
                self._heard_ns = self.pace.now_ns()
            data = self._port.read() if self._port else b""
        except PortError as error:
            return self._hang_up(str(error))
        now_ns = self.pace.now_ns()
        for message in self.receiver.feed(data):
            self._take(message, now_ns)
        if self._port:
            self._keep_alive(now_ns)

    def run_until(self, condition: Callable[[], object], timeout: float) -> bool:
        deadline_ns = self.pace.now_ns() + timeout * 1e9
        while not condition():
            if self.pace.now_ns() >= deadline_ns:
                return False
            self.wait()
            self.poll()
        return True

    def close(self) -> None:
        self._send(Type.DISARM)
        self._hang_up("")

    # Commands

    def drive(self, left: float, right: float, age_ns: int = 0) -> None:
        """Send volts that answer the sample `age_ns` before the latest. Never queued or resent."""
        if self._token is None or self.latest is None:
            return
        if not (math.isfinite(left) and math.isfinite(right)):
            self._token = None
            self._send(Type.DISARM)
        if self._token is None or age_ns > self.parameters.command_timeout * 1e9:
            self.dropped_commands += 1
            return
        samples_ago = max(round(age_ns / 1e9 / self.parameters.period), 0)
        seen = (self.latest.telemetry.sequence - samples_ago) & 0xFFFF
        self.command_sequence = (self.command_sequence + 1) & 0xFFFF
        scale = 1e3 / max(max(abs(left), abs(right)) / self.parameters.max_voltage, 1.0)
        millivolts = round(left * scale), round(right * scale)
        self._send(Type.DRIVE, self._token, self.command_sequence, seen, *millivolts)

    def arm(self) -> None:
        """The board then waits one command timeout for a zero command."""
        if self.armed:
            return
        seen = self.latest.telemetry.sequence if self.latest else 0
        self._token, self.command_sequence = self.request(Type.ARM, seen).token, 0

    def disarm(self) -> None:
        """Without a connection there is nothing to ask: the board has timed out."""
        self._token = None
        if self.latest:
            self.request(Type.DISARM)

    def clear_faults(self) -> None:
        self.request(Type.CLEAR_FAULTS)

    def reconfigure(self, parameters: BridgeParameters) -> None:
        self.parameters = parameters
        self._begin(Phase.IDENTIFYING)

    def request(self, kind: Type, *fields: int) -> Acknowledge:
        """Wait for the board to do this, or raise an `InputError` that says why it did not."""
        if self.latest is None:
            raise InputError(self.problem or "The board is still starting. Try again in a second.")
        self._answers.pop(kind, None)
        self._send(kind, *fields)
        if not self.run_until(lambda: kind in self._answers, _ANSWER_WITHIN / 1e9):
            raise InputError(self.problem or "The board did not answer. Try again.")
        answer = self._answers[kind]
        if answer.result == Result.DONE:
            return answer
        if answer.result == Result.FAULTED and self.latest:
            before = self.latest
            self.run_until(lambda: self.latest is not before, _ANSWER_WITHIN / 1e9)
            faults = (self.latest or before).telemetry.faults & ~protocol.Fault.COMMAND_TIMEOUT
            raise InputError(f"Faults: {protocol.describe_faults(faults)}. Then clear the fault.")
        reason = Result(answer.result).name.lower().replace("_", " ")
        raise InputError(f"The board refused: {reason}. Disarm, then try again.")

    # The state machine

    def _send(self, kind: Type, *fields: int) -> None:
        if self._port and self.is_fresh:
            try:
                self._port.write(framing.encode(protocol.pack(kind, *fields)))
            except PortError as error:
                self._hang_up(str(error))

    def _begin(self, phase: Phase, problem: str = "") -> None:
        self.phase, self.problem, self._retry_ns = phase, problem, self.pace.now_ns()
        self.latest = self._previous = self._token = None

    def _hang_up(self, problem: str) -> None:
        if self._port:
            self._port.close()
        self._port = None
        self._begin(Phase.CLOSED, problem)
        self._retry_ns += _RETRY_OPEN

    def _keep_alive(self, now_ns: int) -> None:
        silence_ns, port = now_ns - self._heard_ns, self.parameters.port
        if silence_ns > _REOPEN_AFTER:
            self._hang_up(
                f"No HD2 firmware is heard on {port}. Check that it is the Arduino's port. "
                + _FLASH.format(port)
            )
        elif silence_ns > _LOST_AFTER and self.phase is not Phase.LISTENING:
            self._begin(Phase.LISTENING, f"Data is stale: {port} is silent. Check the board.")
        elif now_ns >= self._retry_ns and self.phase in (Phase.IDENTIFYING, Phase.CONFIGURING):
            self._retry_ns = now_ns + _REPEAT_HANDSHAKE
            if self.phase is Phase.IDENTIFYING:
                self._send(Type.IDENTIFY)
            else:
                self._send(Type.DISARM)  # a board that was not reset may still be armed
                self._send(Type.CONFIGURE, *self.parameters.configuration())

    def _take(self, message: bytes, now_ns: int) -> None:
        if message[0] < Type.HELLO or self._port is None:  # an echo is no sign of life
            return
        self._heard_ns = now_ns
        if self.phase is Phase.LISTENING:
            self._begin(Phase.IDENTIFYING)
        elif self.phase is Phase.READY and (fields := protocol.unpack(message, Type.TELEMETRY)):
            self._measure(Telemetry(*fields), now_ns - _TELEMETRY_AGE)
        elif self.phase is Phase.IDENTIFYING and message[0] == Type.HELLO:
            self._meet(message)
        elif fields := protocol.unpack(message, Type.ACKNOWLEDGE):
            answer = self._answers[fields[0]] = Acknowledge(*fields)
            if self.phase is Phase.CONFIGURING and answer.request == Type.CONFIGURE:
                self._conclude_handshake(answer.result)

    def _meet(self, message: bytes) -> None:
        """Every version keeps the framing, IDENTIFY, and the first two bytes of HELLO."""
        fields, version = protocol.unpack(message, Type.HELLO), int.from_bytes(message[1:2])
        if fields and version == protocol.VERSION:
            self.hello = Hello(*fields)
            self._begin(Phase.CONFIGURING)
        else:
            mismatch = f"The firmware speaks protocol {version}, and we speak {protocol.VERSION}. "
            self._begin(Phase.REFUSED, mismatch + _FLASH.format(self.parameters.port))

    def _conclude_handshake(self, result: int) -> None:
        if result == Result.DONE:
            self.connections += 1
            self._begin(Phase.READY)
        elif result == Result.OUT_OF_RANGE and self.hello:
            self._begin(
                Phase.REFUSED,
                f"The firmware allows {self.hello.max_millivolts / 1e3:g} V, "
                f"{self.hello.max_milliamps / 1e3:g} A and {self.hello.max_timeout_ms} ms. Lower "
                "bridge.max_voltage, max_current or command_timeout, or change its config.h.",
            )

    def _measure(self, now: Telemetry, arrival_ns: int) -> None:
        if now.state == State.UNCONFIGURED:  # it restarted, and so did its clock and counts
            return self._begin(Phase.IDENTIFYING)
        before, self._previous = self._previous, now
        if before is None:  # the first counts are only a baseline
            self._clock = BoardClock(arrival_ns)
            return
        if now.state == State.DISARMED != before.state:
            self._token = None
        interval_us = protocol.difference(now.clock_us, before.clock_us, 32)
        if interval_us <= 0:
            return
        self.lost_frames += (now.sequence - before.sequence - 1) & 0xFFFF
        self.odometry.advance(
            protocol.difference(now.left_counts, before.left_counts, 32),
            protocol.difference(now.right_counts, before.right_counts, 32),
            interval_us / 1e6,
        )
        stamp_ns = self._clock.advance(interval_us * 1000, arrival_ns)
        if self._clock.is_settled:
            self.latest = Sample(stamp_ns, now)
            self.on_sample(self.latest)
