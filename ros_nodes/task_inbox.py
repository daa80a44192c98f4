"""The controller's requests: `path`, `trajectory`, `cmd_vel_in` and `~/cancel`."""

import functools
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from hd2_control.errors import InputError
from hd2_control.live.follower import Follower
from hd2_control.live.frames import Frames, Pose
from hd2_control.live.requests import Situation, plan
from hd2_control.live.tasks import Task
from hd2_control.recordings import messages, paths
from ros_nodes.any_type import AnyTypeSubscription, listen_to_tf
from ros_nodes.stack_node import StackNode

_MAX_TF_AGE = 5.0  # s


class TaskInbox:
    """Plans on a thread, so that the control loop goes on with the old task meanwhile."""

    def __init__(self, node: StackNode, follower: Follower) -> None:
        self._node, self._follower = node, follower
        self._thread = ThreadPoolExecutor(1)
        self._waiting: tuple[str, bytes] | None = None  # for the robot's first pose
        self._planning: tuple[str, str, Future[Task | None]] | None = None  # topic, frame, result
        self._stamp_ns = 0
        self._frames = Frames()
        listen_to_tf(node, self._frames, lambda: None)
        for topic, type_name in (("path", paths.PATH), ("trajectory", paths.TRAJECTORY)):
            receive = functools.partial(self._on_request, topic)
            AnyTypeSubscription(
                node, topic, [type_name], receive, type_name, raw=True, is_rare=True
            )
        AnyTypeSubscription(node, "cmd_vel_in", messages.TWISTS, self._on_velocity, depth=1)
        node.offer("~/cancel", self._cancel)

    def poll(self, stamp_ns: int) -> None:
        """Before each control step."""
        self._stamp_ns = stamp_ns
        if self._waiting and self._follower.pose is not None:
            self._on_request(self._waiting[0], "", self._waiting[1])
        if self._planning and self._planning[2].done():
            (topic, frame, result), self._planning = self._planning, None
            try:
                task = result.result()
                if frame != self._follower.frame:
                    raise InputError("The robot's frame changed while it was being timed.")
            except InputError as error:
                self._follower.end("stopped: its replacement was refused")
                self._follower.events.append(f"{topic} refused: {error}")
                return
            if task:
                self._follower.begin(task)
            else:
                self._follower.end(f"cancelled by an empty {topic}")

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _on_request(self, topic: str, type_name: str, data: bytes) -> None:
        self._drop_pending()
        follower = self._follower
        if follower.pose is None:
            self._waiting = topic, data
            return
        now = Situation(
            follower.settings, follower.start_state(), follower.frame, self._stamp_ns, self._locate
        )
        self._planning = topic, follower.frame, self._thread.submit(plan, topic, data, now)

    def _locate(self, frame: str) -> Pose | None:
        found = self._frames.locate(frame, self._follower.frame, self._stamp_ns, _MAX_TF_AGE)
        return found[0] if found else None

    def _on_velocity(self, type_name: str, message: Any) -> None:
        twist = messages.command_of(message)
        try:
            self._follower.ask_velocity(*twist)
        except InputError as error:
            self._node.get_logger().warning(f"cmd_vel_in refused: {error}", throttle_duration_sec=5)
        if any(twist):
            self._drop_pending()

    def _cancel(self) -> str:
        was_pending = self._drop_pending()
        return (
            "Cancelled" if self._follower.end("cancelled") or was_pending else "Nothing to cancel"
        )

    def _drop_pending(self) -> bool:
        was_pending = bool(self._waiting or self._planning)
        if self._planning:
            self._planning[2].cancel()
        self._waiting = self._planning = None
        return was_pending
