"""What every base offers: the services `arm`, `disarm` and `clear_fault`, and the topic `armed`."""

import functools
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from hd2_control.errors import InputError
from ros_nodes.stack_node import LATCHED, StackNode

Action = Callable[[], None]  # refuses with an `InputError`


class Arming:
    def __init__(self, node: StackNode, arm: Action, disarm: Action, clear_fault: Action) -> None:
        self.armed: bool | None = None
        self._publisher = node.create_publisher(Bool, "armed", LATCHED)
        for name, action, outcome in (
            ("arm", arm, "Armed."),
            ("disarm", disarm, "Disarmed."),
            ("clear_fault", clear_fault, "No fault is left."),
        ):
            node.create_service(Trigger, name, functools.partial(_serve, action, outcome))

    def announce(self, armed: bool) -> None:
        if armed != self.armed:
            self.armed = armed
            self._publisher.publish(Bool(data=armed))


def _serve(action: Action, outcome: str, _: Any, response: Any) -> Any:
    try:
        action()
        response.success, response.message = True, outcome
    except InputError as error:
        response.success, response.message = False, str(error)
    return response
