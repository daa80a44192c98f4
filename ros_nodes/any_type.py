"""Subscribe to a topic whose type is not known in advance."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from hd2_control.live.frames import Frames
from hd2_control.recordings import messages
from ros_nodes.stack_node import LATCHED, StackNode, message_class

_LOOK_PERIOD = 0.2  # s
_BEST_EFFORT = ReliabilityPolicy.BEST_EFFORT


class AnyTypeSubscription:
    """Waits for a publisher with one of these types. `callback` gets the type and the message.

    If the type is `known`, it subscribes at once and misses nothing. Where a message `is_rare`,
    and so must not be lost, it is reliable unless a publisher cannot be.
    """

    def __init__(
        self,
        node: StackNode,
        topic: str,
        types: Sequence[str],
        callback: Callable[[str, Any], None],
        known: str = "",
        depth: int = 10,
        raw: bool = False,
        is_rare: bool = False,
    ) -> None:
        self._node, self._topic, self._types, self._callback = node, topic, types, callback
        self._qos = QoSProfile(depth=depth) if is_rare else node.input_qos(depth)
        self._raw = raw
        self._resolved = node.resolve_topic_name(topic)
        self._type = ""
        self._subscription: Any = None
        if known:
            self._subscribe(known)
        if not node.lockstep and (is_rare or not known):
            node.every(_LOOK_PERIOD, self._look)

    def _look(self) -> None:
        if self._subscription is not None and self._subscription.get_publisher_count():
            return
        publishers = self._node.get_publishers_info_by_topic(self._resolved)
        for publisher in (p for p in publishers if p.topic_type in self._types):
            is_weaker = publisher.qos_profile.reliability == _BEST_EFFORT != self._qos.reliability
            if is_weaker:
                self._qos.reliability = _BEST_EFFORT
            if is_weaker or publisher.topic_type != self._type:
                self._subscribe(publisher.topic_type)
            return

    def _subscribe(self, type_name: str) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._type = type_name
        self._subscription = self._node.create_subscription(
            message_class(type_name),
            self._topic,
            lambda message: self._callback(type_name, message),
            self._qos,
            raw=self._raw,
        )


def listen_to_tf(node: StackNode, frames: Frames, on_change: Callable[[], None]) -> bool:
    """Keep `frames` current. False where this ROS has no tf2_msgs, as with the PyPI wheels."""
    try:
        tf_message = message_class(messages.TF)
    except ImportError:
        return False

    def note(message: Any, is_static: bool) -> None:
        for link in message.transforms:
            pose = messages.pose_of_transform(link.transform)
            stamp_ns = None if is_static else messages.stamp_of(link)
            frames.note(link.header.frame_id, link.child_frame_id, pose, stamp_ns)
        on_change()

    static_qos = QoSProfile(depth=100, durability=LATCHED.durability)
    node.create_subscription(tf_message, "/tf", lambda m: note(m, False), 100)
    node.create_subscription(tf_message, "/tf_static", lambda m: note(m, True), static_qos)
    return True
