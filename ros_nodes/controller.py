"""`controller`: `model` and requests in; `motor_voltage` or `cmd_vel` out."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sensor_msgs.msg import JointState

from hd2_control.errors import InputError
from hd2_control.live.follower import STOP, Activity, Follower
from hd2_control.recordings import messages
from ros_nodes.process import run_main
from ros_nodes.stack_node import LIVE_ROBOT, Health, StackNode
from ros_nodes.task_inbox import TaskInbox
from ros_nodes.task_status import TaskStatus

_WATCHDOG_PERIOD = 0.02  # s
_STOP_REPEATS = 10  # zero commands before falling silent, which leaves cmd_vel free for others


class ControllerNode(StackNode):
    NAME = "controller"
    GROUPS = (
        "controller",
        "seed",
        "enable_stamped_cmd_vel",
        "robot",
        "reference",
        "path",
        "sensors",
        "gains",
        "process",
    )
    LIVE = ("gains", "path", *LIVE_ROBOT)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.get_logger().info("Loading kernels (the first run compiles them)")
        self.follower = Follower(self.settings)
        self.answered = 0
        self.on_answer: Callable[[Sequence[float]], None] = lambda model: None
        self._halted = False
        self._stamp_ns = 0
        self._answered_at: float | None = None
        self._stops_left = 0
        # A steady stream of zeros keeps the HD2 armed, and a simulator in lockstep going.
        self._always_answers = self.lockstep or not self.settings.robot.takes_twist
        command_class, topic = self.command_channel()
        self._message = command_class()
        self._publisher = self.create_publisher(command_class, topic, self.output_qos())
        self._inbox = TaskInbox(self, self.follower)
        self._status = TaskStatus(self, self.follower)
        self.create_subscription(JointState, "model", self._on_model, self.input_qos(depth=1))
        self.follow_arming(self.follower.clock.set_armed)
        if not self.lockstep:
            self.every(_WATCHDOG_PERIOD, self._watch)

    def health(self) -> Health:
        return self._status.health()

    def reconfigure(self) -> None:
        self.follower.reconfigure(self.settings)

    def halt(self) -> None:
        self._halted = True
        self._send(STOP)

    def close(self) -> None:
        self._inbox.close()

    def _on_model(self, message: JointState) -> None:
        if self._halted:
            return
        if message.name != self.follower.names or len(message.position) != len(message.name):
            raise InputError(
                f"The identifier's model is not for {self.settings.controller}. "
                "Give both nodes the same `controller` parameter."
            )
        stamp_ns = messages.stamp_of(message)
        self._inbox.poll(stamp_ns)
        command = self.follower.command(stamp_ns, message.position, message.header.frame_id)
        if command is None:
            return
        self._stamp_ns = stamp_ns
        if self.follower.activity is Activity.FOLLOWING:
            self._send(command)
            self._stops_left = _STOP_REPEATS
        elif self._always_answers:
            self._send(STOP)
        else:
            self._repeat_stop()
        self._answered_at = time.monotonic()
        self.answered += 1
        self.on_answer(message.position)

    def _watch(self) -> None:
        waited = 0.0 if self._answered_at is None else time.monotonic() - self._answered_at
        if waited > self.settings.robot.timeout:
            self.follower.stop(Activity.STALE)
            self._repeat_stop()
        has_stopped = self.follower.has_finished and self.follower.activity is Activity.IDLE
        if has_stopped and self.settings.reference.exit_after:
            self._status.publish()
            self.finish()

    def _repeat_stop(self) -> None:
        if self._stops_left:
            self._stops_left -= 1
            self._send(STOP)

    def _send(self, command: tuple[float, float]) -> None:
        messages.set_command(self._message, self._stamp_ns, command)
        self._publisher.publish(self._message)


def main() -> None:
    run_main(ControllerNode)
