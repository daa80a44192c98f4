"""Write standard rosbag2 MCAP bags."""

import json
from pathlib import Path
from typing import Any, Final, Self

import numpy as np
from rosbags.interfaces import Connection, Nodetype
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from hd2_control.errors import InputError
from hd2_control.recordings import messages
from hd2_control.simulation.closed_loop import Run
from hd2_control.simulation.settings import Settings

_ROSBAG2_VERSION: Final = 8  # Jazzy and later read it


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and a recording is never overwritten. Give a new name.")


class BagWriter:
    def __init__(self, path: Path, settings: Settings) -> None:
        """The bag keeps the controller's settings for replay, and nothing of a simulator's."""
        require_new(path)
        self.typestore = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, Connection] = {}
        self._writer = Writer(path, version=_ROSBAG2_VERSION, storage_plugin=StoragePlugin.MCAP)
        groups = ("format_version", "controller", "seed", "robot", "reference", settings.controller)
        self._writer.set_custom_data(messages.SETTINGS_KEY, json.dumps(settings.values(*groups)))
        try:
            self._writer.open()
        except OSError as error:
            raise InputError(f"Cannot create the bag {path}: {error.strerror}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def write(self, topic: str, type_name: str, time_ns: int, data: bytes | memoryview) -> None:
        if topic not in self._connections:
            added = self._writer.add_connection(topic, type_name, typestore=self.typestore)
            self._connections[topic] = added
        self._writer.write(self._connections[topic], time_ns, data)

    def write_message(self, topic: str, time_ns: int, message: Any) -> None:
        type_name = message.__msgtype__
        self.write(topic, type_name, time_ns, self.typestore.serialize_cdr(message, type_name))

    def blank(self, type_name: str) -> Any:
        """A message full of zeros. rosbags' classes have no defaults."""
        fields = self.typestore.fielddefs[type_name][1]
        return self.typestore.types[type_name](*(self._zero(*kind) for _, kind in fields))

    def _zero(self, node: Nodetype, detail: Any) -> Any:
        if node == Nodetype.NAME:
            return self.blank(detail)
        if node == Nodetype.BASE:
            return "" if detail[0] == "string" else 0
        return np.zeros(detail[1] if node == Nodetype.ARRAY else 0)


def write_run(path: Path, run: Run, settings: Settings) -> None:
    """The bag that the recorder would have made of this simulated run."""
    topic, command_type = messages.command_topic(
        settings.robot.takes_twist, settings.enable_stamped_cmd_vel
    )
    angles = np.cumsum(run.measurement[:, 3:5], axis=0) * run.period_ns / 1e9
    with BagWriter(path, settings) as bag:
        odom, joints = bag.blank(messages.ODOMETRY), bag.blank(messages.JOINT_STATE)
        command = bag.blank(command_type)
        for step, row in enumerate(run.measurement):
            stamp_ns = messages.SIM_START_NS + step * run.period_ns
            messages.set_odometry(odom, stamp_ns, row[:3], settings.plant.twist(*row[3:5]))
            messages.set_joints(
                joints, stamp_ns, position=angles[step], velocity=row[3:5], effort=row[5:7]
            )
            messages.set_command(command, stamp_ns, run.command[step])
            for name, message in (("odom", odom), ("joint_states", joints), (topic, command)):
                bag.write_message(f"/{name}", stamp_ns, message)
