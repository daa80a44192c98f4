"""What the controller shows of its task: `~/status`, and two paths for RViz."""

import math
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.qos import QoSProfile

from hd2_control.control.reference import TABLE_STEP
from hd2_control.live.follower import Activity, Follower
from hd2_control.recordings import messages
from ros_nodes.stack_node import ERROR, LATCHED, OK, WARN, Health, StackNode, status_message

_STATUS_PERIOD, _PATH_PERIOD = 0.1, 1.0  # s
_DRAWN_POSES = 200
_LEVELS = {
    Activity.IDLE: OK,
    Activity.FOLLOWING: OK,
    Activity.WAITING: WARN,
    Activity.DISARMED: WARN,
}


class TaskStatus:
    def __init__(self, node: StackNode, follower: Follower) -> None:
        self._node, self._follower = node, follower
        self._event, self._activity = "", follower.activity
        self._swing = 0.0
        self._drawn: object = None
        kept = QoSProfile(depth=10, durability=LATCHED.durability)
        self._status = node.create_publisher(DiagnosticStatus, "~/status", kept)
        self._reference = node.create_publisher(Path, "reference_path", LATCHED)
        self._actual = node.create_publisher(Path, "actual_path", LATCHED)
        node.every(_STATUS_PERIOD, self.publish)
        node.every(_PATH_PERIOD, self._draw)

    def health(self) -> Health:
        follower, task = self._follower, self._follower.task
        level, summary = _LEVELS.get(follower.activity, ERROR), follower.activity.value
        if task is None and self._event:
            summary = f"{summary}; {self._event}"
            is_fault = any(word in self._event for word in ("refused", "stopped", "ended"))
            level = max(level, WARN) if is_fault else level
        is_tracking = task and task.HOLDS_POSE and follower.activity is Activity.FOLLOWING
        details = {
            "state": follower.activity.name.lower(),
            "event": self._event,
            "task": task.name if task else "",
            "task_number": follower.task_count,
            "progress": task.progress if task else float(self._event.endswith("finished")),
            "pace": task.pace if task else 0.0,
            "position_error_m": math.hypot(*follower.error[:2]) if is_tracking else math.nan,
            "heading_error_rad": follower.error[2] if is_tracking else math.nan,
            "command_swing": self._swing if is_tracking else math.nan,
            "controller": follower.settings.controller,
            "frame": follower.frame,
        }
        return level, summary, details

    def publish(self) -> None:
        """One message for each event since the last call, and at least one."""
        follower, log = self._follower, self._node.get_logger()
        self._swing = follower.take_swing()
        if follower.activity is not self._activity:
            self._activity = follower.activity
            log.info(self._activity.value)
        while True:
            if follower.events:
                self._event = follower.events.popleft()
                if "refused" in self._event:
                    log.warning(self._event)
                else:
                    log.info(self._event)
            self._status.publish(
                status_message(self._node.get_fully_qualified_name(), self.health())
            )
            if not follower.events:
                return

    def _draw(self) -> None:
        """Building poses is slow, so this is done only for a listener, and with few of them."""
        task, trail = self._follower.task, self._follower.trail
        if self._reference.get_subscription_count() and task and task.table is not self._drawn:
            self._drawn, rows = task.table, round(task.duration / TABLE_STEP)
            self._reference.publish(self._path(task.table[: rows + 1]))
        if self._actual.get_subscription_count() and trail:
            self._actual.publish(self._path(list(trail)))

    def _path(self, rows: Any) -> Path:
        path = Path()
        path.header.frame_id = self._follower.frame
        for row in _thinned(rows):
            path.poses.append(PoseStamped(header=path.header))
            messages.set_pose(path.poses[-1].pose, *map(float, row[:3]))
        return path


def _thinned(rows: Any) -> list[Any]:
    return [*rows[: -1 : len(rows) // _DRAWN_POSES + 1], rows[-1]]
