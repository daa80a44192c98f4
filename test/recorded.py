"""Make recordings of a simulated base, in the forms that users have."""

import functools
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from hd2_control.plants.twist_base import TwistBaseParameters
from hd2_control.recordings import messages
from hd2_control.recordings.drive import Drive
from hd2_control.recordings.writer import blank_message
from hd2_control.simulation.open_loop import CommandTape

EPOCH_NS = 1_700_000_000 * 10**9
TRUTH = {
    "speed_gain": 0.9, "speed_delay": 0.1, "speed_lag": 0.2,
    "turn_gain": 0.5, "turn_delay": 0.15, "turn_lag": 0.3,
}  # fmt: skip


def random_commands(duration=60.0, seed=0):
    """10 Hz commands that step every second."""
    time = np.arange(0, duration, 0.1) + 0.013
    levels = np.random.default_rng(seed).uniform([-0.2, -1], [0.6, 1], (int(duration) + 1, 2))
    return np.column_stack([time, levels[time.astype(int)]]).round(4)


def poses_under(commands, noise=0.001, **plant):
    time = np.arange(0, commands[-1, 0], 0.05).round(2)
    tape = CommandTape(commands, 0.0, time[-1], 0.005)
    (outputs,) = tape.play([TwistBaseParameters(**(TRUTH | plant))], time)
    errors = np.random.default_rng(1).normal(0, noise, (len(time), 3))
    return np.column_stack([time, outputs[:, :3] + errors])


@functools.cache
def usual():
    commands = random_commands()
    return commands, poses_under(commands)


def as_drive(commands, poses):
    return Drive("twist", commands, poses, poses, None, {"commands": "cmd", "poses": "odom"})


def write_bag(
    path,
    topics=None,
    storage=rosbag2.StoragePlugin.MCAP,
    compression=None,
    stamp=lambda time_ns: time_ns,
    received=lambda time_ns: time_ns,
    data=None,
):
    """`topics` maps names to types. A path that ends in .bag gives ROS 1."""
    commands, poses = data or usual()
    is_ros1 = Path(path).suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    serialise = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    writer = (
        rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, version=8, storage_plugin=storage)
    )
    if compression:
        writer.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    with writer:
        rows = []
        for name, kind in (
            topics or {"/cmd_vel": messages.TWIST, "/odom": messages.ODOMETRY}
        ).items():
            connection = writer.add_connection(name, kind, typestore=store)
            is_command = kind in messages.TWISTS
            for time, *values in commands if is_command else poses:
                time_ns = EPOCH_NS + round(time * 1e9)
                message = _filled(store, kind, stamp(time_ns), values)
                arrival = time_ns if is_command else received(time_ns)
                rows.append((arrival, connection, bytes(serialise(message, kind))))
        for time_ns, connection, payload in sorted(rows, key=lambda row: row[0]):
            writer.write(connection, time_ns, payload)
    return Path(path)


def _filled(store, kind, stamp_ns, values):
    message = blank_message(store, kind)
    if kind in messages.TWISTS:
        messages.set_command(message, stamp_ns, values)
    elif kind == messages.TF:
        link, pose = (
            blank_message(store, f"geometry_msgs/msg/{n}") for n in ("TransformStamped", "Pose")
        )
        messages.set_pose(pose, *values)
        messages.set_stamp(link, stamp_ns)
        link.header.frame_id, link.child_frame_id = "odom", "base_link"
        link.transform.translation.x, link.transform.translation.y = values[:2]
        link.transform.rotation, message.transforms = pose.orientation, [link]
    elif kind in messages.POSES:
        messages.set_stamp(message, stamp_ns)
        messages.set_pose(getattr(message.pose, "pose", message.pose), *values)
    return message
