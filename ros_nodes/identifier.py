"""`identifier`: odom, joint_states and the command in; `model` out."""

import math
from array import array
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from hd2_control.live.identifier import Identifier
from hd2_control.recordings import messages
from ros_nodes.process import run_main
from ros_nodes.stack_node import OK, WARN, Health, StackNode

_NO_DRIVE = (0.0, 0.0, 0.0, 0.0)
_MAX_UNPAIRED = 16  # messages kept while their partner with the same stamp is missing


class IdentifierNode(StackNode):
    NAME = "identifier"
    GROUPS = ("controller", "enable_stamped_cmd_vel", "robot", "gains")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.get_logger().info("Loading kernels (the first run compiles them)")
        self.identifier = Identifier(self.settings)
        self._poses: dict[int, tuple[float, ...]] = {}
        self._drives: dict[int, tuple[float, ...]] = {}
        self._published = self._reported = self._refused = self._commands = 0
        self._message = JointState(name=self.identifier.names)
        self._publisher = self.create_publisher(JointState, "model", self.output_qos())
        self.create_subscription(*self.command_channel(), self._on_command, self.input_qos())
        self.create_subscription(Odometry, "odom", self._on_odom, self.input_qos())
        self.follow_arming(self.identifier.clock.set_armed)
        if not self.settings.robot.takes_twist:
            self.create_subscription(JointState, "joint_states", self._on_joints, self.input_qos())

    def health(self) -> Health:
        recent, self._reported = self._published - self._reported, self._published
        details = {"samples": self._published, "refused": self._refused}
        if recent:
            return OK, "learning", details
        if self._refused:
            return WARN, "measurements are not finite, or their stamps do not advance", details
        if self.settings.robot.takes_twist:
            return WARN, "waiting for odom", details
        return WARN, "waiting for odom and joint_states with equal stamps", details

    def _on_command(self, message: Any) -> None:
        self.identifier.note_command(*messages.command_of(message))
        self._commands += 1
        if self._poses:
            self._step(max(self._poses))

    def _on_odom(self, message: Odometry) -> None:
        self._hold(self._poses, messages.stamp_of(message), messages.pose_of(message.pose.pose))

    def _on_joints(self, message: JointState) -> None:
        speeds = messages.left_and_right(message.name, message.velocity)
        torques = messages.left_and_right(
            message.name, message.effort or (0.0,) * len(message.name)
        )
        if not all(map(math.isnan, speeds)):  # other joints may share the topic
            self._hold(self._drives, messages.stamp_of(message), speeds + torques)

    def _hold(self, waiting: dict[int, Any], stamp_ns: int, values: tuple[float, ...]) -> None:
        waiting[stamp_ns] = values
        if len(waiting) > _MAX_UNPAIRED:
            del waiting[next(iter(waiting))]
        self._step(stamp_ns)

    def _step(self, stamp_ns: int) -> None:
        has_drive = self.settings.robot.takes_twist or stamp_ns in self._drives
        awaits_command = self.settings.sim.lockstep and self._commands < self._published
        if stamp_ns not in self._poses or not has_drive or awaits_command:
            return
        measurement = self._poses.pop(stamp_ns) + self._drives.pop(stamp_ns, _NO_DRIVE)
        model = self.identifier.update(stamp_ns, measurement)
        if model is None:
            self._refused += 1
            return
        messages.set_stamp(self._message, stamp_ns)
        self._message.position = array("d", model.tobytes())
        self._publisher.publish(self._message)
        self._published += 1


def main() -> None:
    run_main(IdentifierNode)
