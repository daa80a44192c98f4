"""Reduce a serialised message to the few numbers that tuning needs."""

import functools
import math
import re
import struct
from collections.abc import Callable, Sequence
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hd2_control.recordings import messages
from hd2_control.recordings.storage import Topic

TF = "tf2_msgs/msg/TFMessage"
TWISTS = (messages.TWIST, messages.TWIST_STAMPED)
POSES = (messages.ODOMETRY, messages.POSE_STAMPED, messages.POSE_WITH_COVARIANCE)
FLOAT_ARRAYS = ("std_msgs/msg/Float64MultiArray", "std_msgs/msg/Float32MultiArray")

Rows = list[tuple[str, int, Sequence[float]]]  # series name, header stamp in ns, values

_CDR_LITTLE_ENDIAN = b"\x00\x01"
_HEADER, _LENGTH, _POSE = struct.Struct("<4xiII"), struct.Struct("<I"), struct.Struct("<7d")


def decoder(topic: Topic) -> Callable[[bytes], Rows]:
    """Poses give x, y and heading; twists and arrays give a pair; a JointState gives the
    left and right velocity, then the left and right effort."""
    name, type_name = topic.name, topic.type_name
    is_odometry = type_name == messages.ODOMETRY and topic.encoding == "cdr"

    def decode(data: bytes) -> Rows:
        if is_odometry and data[:2] == _CDR_LITTLE_ENDIAN:
            return [(name, *_odometry(data))]
        message = deserialise(data, topic)
        if type_name == TF:
            return [_transform(name, transform) for transform in message.transforms]
        stamp_ns = messages.stamp_of(message) if hasattr(message, "header") else 0
        return [(name, stamp_ns, _values(type_name, message))]

    return decode


def deserialise(data: bytes, topic: Topic) -> Any:
    if topic.encoding == "ros1":
        return _typestore(Stores.ROS1_NOETIC).deserialize_ros1(data, topic.type_name)
    return _typestore(Stores.ROS2_JAZZY).deserialize_cdr(data, topic.type_name)


@functools.cache
def _typestore(release: Stores) -> Typestore:
    store = get_typestore(release)
    if TF not in store.types:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF))
    return store


def _odometry(data: bytes) -> tuple[int, tuple[float, float, float]]:
    """The bulk of most bags: step over the two frame names and leave the covariances unread."""
    seconds, nanoseconds, frame_length = _HEADER.unpack_from(data)
    child_at = (_HEADER.size + frame_length + 3) & ~3
    child_end = child_at + 4 + _LENGTH.unpack_from(data, child_at)[0]
    pose_at = 4 + ((child_end + 3) & ~7)  # CDR aligns from the end of its 4-byte prefix
    x, y, _, *orientation = _POSE.unpack_from(data, pose_at)
    return seconds * 1_000_000_000 + nanoseconds, (x, y, messages.yaw_of(*orientation))


def _transform(topic: str, stamped: Any) -> tuple[str, int, Sequence[float]]:
    parent, child = stamped.header.frame_id.strip("/"), stamped.child_frame_id.strip("/")
    pose = messages.pose_of_transform(stamped.transform)
    return f"{topic}:{parent}->{child}", messages.stamp_of(stamped), pose


def _values(type_name: str, message: Any) -> Sequence[float]:
    if type_name in POSES:
        return messages.pose_of(getattr(message.pose, "pose", message.pose))
    if type_name in TWISTS:
        return messages.command_of(message)
    if type_name in FLOAT_ARRAYS:
        return tuple(message.data) if len(message.data) == 2 else (math.nan, math.nan)
    sides = _sides(tuple(message.name))
    return [
        sum(field[joint] for joint in side) / len(side) if side and len(field) else math.nan
        for field in (message.velocity.tolist(), message.effort.tolist())
        for side in sides
    ]


@functools.lru_cache
def _sides(joints: tuple[str, ...]) -> list[list[int]]:
    """The indices of the left drive joints, and of the right ones."""
    drive = [i for i, name in enumerate(joints) if re.search("(?i)sprocket|wheel|track", name)]
    return [
        [index for index in drive or range(len(joints)) if side in joints[index].lower()]
        for side in ("left", "right")
    ]
