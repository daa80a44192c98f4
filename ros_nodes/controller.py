"""`controller`: `model` in; `motor_voltage` or `cmd_vel` out."""

import time
from collections.abc import Sequence
from typing import Any

from sensor_msgs.msg import JointState

from hd2_control.errors import InputError
from hd2_control.live.follower import STOP, Activity, Follower
from hd2_control.recordings import messages
from ros_nodes.process import run_main
from ros_nodes.stack_node import ERROR, OK, WARN, Health, StackNode

_WATCHDOG_PERIOD = 0.02  # s
_STOP_REPEATS = 10  # zero commands before falling silent, which leaves cmd_vel free for others
_LEVELS = {
    Activity.WAITING: WARN,
    Activity.DISARMED: WARN,
    Activity.IDLE: OK,
    Activity.FOLLOWING: OK,
    Activity.FINISHED: OK,
}


class ControllerNode(StackNode):
    NAME = "controller"
    GROUPS = ("controller", "seed", "enable_stamped_cmd_vel", "robot", "reference", "gains")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.get_logger().info("Loading kernels (the first run compiles them)")
        self.follower = Follower(self.settings)
        self.models: list[Sequence[float]] | None = None  # set a list to keep them for a report
        self._halted = False
        self._stamp_ns = 0
        self._answered_at: float | None = None
        self._stops_left = 0
        self._logged = self.follower.activity
        command_class, topic = self.command_channel()
        self._message = command_class()
        self._publisher = self.create_publisher(command_class, topic, self.output_qos())
        self.create_subscription(JointState, "model", self._on_model, self.input_qos(depth=1))
        self.follow_arming(self.follower.clock.set_armed)
        if not self.settings.sim.lockstep:
            self.every(_WATCHDOG_PERIOD, self._watch)

    def health(self) -> Health:
        activity = self.follower.activity
        details = {
            "controller": self.settings.controller,
            "period_s": self.follower.controller.period,
        }
        return _LEVELS.get(activity, ERROR), activity.value, details

    def halt(self) -> None:
        self._halted = True
        self._send(STOP)

    def _on_model(self, message: JointState) -> None:
        if self._halted:
            return
        if message.name != self.follower.names or len(message.position) != len(message.name):
            raise InputError(
                f"The identifier's model is not for {self.settings.controller}. "
                "Give both nodes the same `controller` parameter."
            )
        stamp_ns = messages.stamp_of(message)
        command = self.follower.command(stamp_ns, message.position)
        if command is None:
            return
        self._stamp_ns, self._answered_at = stamp_ns, time.monotonic()
        if self.follower.activity is Activity.FOLLOWING:
            self._stops_left = _STOP_REPEATS
            self._send(command)
        elif self.settings.sim.lockstep or not self.settings.robot.takes_twist:
            self._send(STOP)  # a steady stream of zeros keeps the HD2 armed
        else:
            self._repeat_stop()
        if self.models is not None:
            self.models.append(message.position)

    def _watch(self) -> None:
        waited = 0.0 if self._answered_at is None else time.monotonic() - self._answered_at
        if waited > self.settings.robot.timeout:
            self.follower.stop(Activity.STALE)
            self._repeat_stop()
        if self.follower.activity is not self._logged:
            self._logged = self.follower.activity
            self.get_logger().info(self._logged.value.capitalize())

    def _repeat_stop(self) -> None:
        if self._stops_left:
            self._stops_left -= 1
            self._send(STOP)

    def _send(self, command: tuple[float, float]) -> None:
        messages.set_command(self._message, self._stamp_ns, command)
        self._publisher.publish(self._message)


def main() -> None:
    run_main(ControllerNode)
