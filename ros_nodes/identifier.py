"""`identifier`: odom, joint_states, pose, imu and the command in; `model` out."""

import math
import time
from array import array
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, JointState

from hd2_control.errors import InputError
from hd2_control.live.frames import Frames
from hd2_control.live.identifier import NEVER, Identifier
from hd2_control.recordings import messages
from ros_nodes.any_type import AnyTypeSubscription, listen_to_tf
from ros_nodes.process import run_main
from ros_nodes.stack_node import LIVE_ROBOT, OK, WARN, Health, StackNode

_NO_DRIVE = (0.0, 0.0, 0.0, 0.0)
_MAX_UNPAIRED = 16  # messages kept while their partner with the same stamp is missing
_SAME_CLOCK = 3600.0  # s; stamps further from the ROS clock are on another one, and have no age
_BLIND = "slip cannot be observed without an outside pose or an imu, so it is not learned"


class IdentifierNode(StackNode):
    NAME = "identifier"
    GROUPS = ("controller", "enable_stamped_cmd_vel", "robot", "sensors", "gains")
    LIVE = ("gains", *LIVE_ROBOT)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.get_logger().info("Loading kernels (the first run compiles them)")
        self.identifier = Identifier(self.settings)
        self._restore()
        self._poses: dict[int, tuple[float, ...]] = {}
        self._drives: dict[int, tuple[float, ...]] = {}
        self.published = self._reported = self._refused = self._commands = 0
        self.sampled_at = 0.0  # when the last measurement was complete, by `perf_counter`
        self._refusal = self._odom_frame = self._pose_frame = ""
        self._lockstep, self._now = self.lockstep, self.get_clock().now
        self._message = JointState(name=self.identifier.names)
        self._publisher = self.create_publisher(JointState, "model", self.output_qos())
        self._subscribe()
        self.follow_arming(self.identifier.clock.set_armed)
        self.offer("~/save", self._save)

    def health(self) -> Health:
        identifier = self.identifier
        recent, self._reported = self.published - self._reported, self.published
        pose_age = identifier.controller.model.pose_age.item(0)
        details = {
            "samples": self.published,
            "refused": self._refused,
            "unusable_poses": identifier.unusable_poses,
            "pose_age_s": pose_age,
            "slip_observable": identifier.sees_slip,
            **identifier.learned(),
        }
        if not recent:
            needs = (
                "odom"
                if self.settings.robot.takes_twist
                else "odom and joint_states, stamped alike"
            )
            return WARN, self._refusal or f"waiting for {needs}", details
        if pose_age > self.settings.sensors.pose_timeout:
            state = "waiting for" if pose_age == NEVER else "lost"
            return WARN, f"{state} a usable pose, stamped on the clock of odom", details
        if not identifier.clock.armed:
            return OK, "learning is paused: the base is disarmed", details
        if identifier.stuck.is_stuck:
            return WARN, "learning is paused: the robot is stuck", details
        if not identifier.sees_slip:
            return WARN, _BLIND, details
        if not (identifier.uses_outside_pose or identifier.controller.fix.has_gyro):
            return OK, f"learning from odom; if that is wheel odometry, {_BLIND}", details
        return OK, "learning", details

    def reconfigure(self) -> None:
        self.identifier.reconfigure(self.settings)

    def _subscribe(self) -> None:
        settings = self.settings
        self.create_subscription(*self.command_channel(), self._on_command, self.input_qos())
        self.create_subscription(Odometry, "odom", self._on_odom, self.input_qos(), raw=True)
        self.create_subscription(Imu, "imu", self._on_imu, self.input_qos(20))
        if not settings.robot.takes_twist:
            self.create_subscription(JointState, "joint_states", self._on_joints, self.input_qos())
        if settings.sensors.pose == "tf":
            self._frames, self._tf_stamp_ns = Frames(), 0
            if not listen_to_tf(self, self._frames, self._on_tf):
                raise InputError("sensors.pose: tf needs tf2_msgs. Source a full ROS installation.")
        elif settings.sensors.pose != "none":
            known = messages.POSE_STAMPED if settings.backend == "sim" else ""
            AnyTypeSubscription(self, "pose", messages.POSES, self._on_pose, known)

    def _restore(self) -> None:
        path = Path(self.settings.sensors.weights_file).expanduser()
        if self.settings.sensors.weights_file and path.exists():
            if self.identifier.restore(path):
                self.get_logger().info(f"Restored the weights in {path}")
            else:
                self.get_logger().warning(f"{path} is for another robot model; learning afresh")

    def _save(self) -> str:
        if not self.settings.sensors.weights_file:
            raise InputError("Start the identifier with the parameter sensors.weights_file.")
        path = Path(self.settings.sensors.weights_file).expanduser()
        self.identifier.save(path)
        return f"Saved to {path}"

    def _on_command(self, message: Any) -> None:
        self.identifier.note_command(*messages.command_of(message))
        self._commands += 1
        if self._poses:
            self._step(max(self._poses))

    def _on_odom(self, data: bytes) -> None:
        stamp_ns, self._odom_frame, pose = messages.unpack_odometry(data)
        self._hold(self._poses, stamp_ns, pose)

    def _on_joints(self, message: JointState) -> None:
        drive = messages.drive_of(message)
        if not (math.isnan(drive[0]) and math.isnan(drive[1])):  # other joints may share the topic
            self._hold(self._drives, messages.stamp_of(message), drive)

    def _on_pose(self, type_name: str, message: Any) -> None:
        self._pose_frame = messages.frame_of(message)
        self.identifier.note_pose(messages.stamp_of(message), messages.pose_in(message))

    def _on_imu(self, message: Imu) -> None:
        self.identifier.note_yaw_rate(messages.yaw_rate_of(message))

    def _on_tf(self) -> None:
        wanted, now_ns = self.settings.sensors, messages.stamp_of(self._message)
        found = self._frames.locate(
            wanted.base_frame, wanted.map_frame, now_ns, wanted.pose_timeout
        )
        if found and found[1] != self._tf_stamp_ns:
            pose, self._tf_stamp_ns = found
            self._pose_frame = wanted.map_frame
            self.identifier.note_pose(self._tf_stamp_ns, pose)

    def _hold(self, waiting: dict[int, Any], stamp_ns: int, values: tuple[float, ...]) -> None:
        waiting[stamp_ns] = values
        if len(waiting) > _MAX_UNPAIRED:
            del waiting[next(iter(waiting))]
        self._step(stamp_ns)

    def _step(self, stamp_ns: int) -> None:
        has_drive = stamp_ns in self._drives or self.settings.robot.takes_twist
        awaits_command = self._lockstep and self._commands < self.published
        if stamp_ns not in self._poses or not has_drive or awaits_command:
            return
        self.sampled_at = time.perf_counter()
        measurement = self._poses.pop(stamp_ns) + self._drives.pop(stamp_ns, _NO_DRIVE)
        if self.settings.backend == "external":
            now_ns = self._now().nanoseconds
            stamp_ns = stamp_ns or now_ns
            if self.settings.sensors.max_age < (age := (now_ns - stamp_ns) / 1e9) < _SAME_CLOCK:
                self._refuse(
                    f"odom is {age:.1f} s old; synchronise clocks or raise sensors.max_age"
                )
                return
        model = self.identifier.update(stamp_ns, measurement)
        if model is None:
            self._refuse("measurements are not finite, or their stamps do not advance")
            return
        message = self._message
        messages.set_stamp(message, stamp_ns)
        is_outside = self.identifier.uses_outside_pose
        message.header.frame_id = self._pose_frame if is_outside else self._odom_frame
        message.position = array("d", model.tobytes())
        self._publisher.publish(message)
        self.published, self._refusal = self.published + 1, ""

    def _refuse(self, reason: str) -> None:
        self._refused, self._refusal = self._refused + 1, reason


def main() -> None:
    run_main(IdentifierNode)
