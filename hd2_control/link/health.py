"""The state of a connection, in words and numbers for diagnostics."""

from enum import Enum, auto
from typing import Any

from hd2_control.link.connection import Connection
from hd2_control.link.protocol import Driver, describe_faults

_COUNTERS = ("bad_frames", "rejected_commands", "late_ticks", "encoder_errors")


class Level(Enum):
    OK = auto()
    WARN = auto()
    ERROR = auto()


def assess(link: Connection) -> tuple[Level, str, dict[str, Any]]:
    details: dict[str, Any] = {
        "port": link.parameters.port,
        "connections": link.connections,
        "bad_frames": link.receiver.bad_frames,
        "lost_frames": link.lost_frames,
        "dropped_commands": link.dropped_commands,
    }
    if link.problem:
        return Level.ERROR, link.problem, details
    if link.latest is None or link.hello is None:
        return Level.WARN, "Waiting for the board to start", details
    report = link.latest.telemetry
    details |= {f"board_{name}": getattr(report, name) for name in _COUNTERS}
    details |= {
        "build": f"{link.hello.build:08x}",
        "driver": Driver(link.hello.driver).name.lower(),
        "battery_v": report.battery_millivolts / 1e3,
    }
    if not link.is_fresh:
        return Level.ERROR, "Data is stale", details
    if report.faults:
        return Level.ERROR, f"Disarmed: {describe_faults(report.faults)}", details
    if link.armed:
        return Level.OK, "Armed", details
    return Level.WARN, "Disarmed; call the arm service to drive", details
