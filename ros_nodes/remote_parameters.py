"""Read and change the parameters of the running identifier and controller.

Every call blocks, so it belongs on a thread beside the executor.
"""

import threading
from collections.abc import Sequence
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python

from hd2_control.errors import InputError

_NODES = ("identifier", "controller")
_PATIENCE = 3.0  # s


class RemoteParameters:
    def __init__(self, node: Node) -> None:
        self._getters = {
            n: node.create_client(GetParameters, f"{n}/get_parameters") for n in _NODES
        }
        self._setters = {
            n: node.create_client(SetParametersAtomically, f"{n}/set_parameters_atomically")
            for n in _NODES
        }

    def get(self, names: Sequence[str]) -> dict[str, Any]:
        """The values that both nodes have."""
        answers = [_call(self._getters[n], GetParameters.Request(names=names)) for n in _NODES]
        first, second = ([parameter_value_to_python(v) for v in a.values] for a in answers)
        if first != second or len(first) != len(names):
            raise InputError("The identifier and the controller differ in their parameters.")
        return dict(zip(names, first, strict=True))

    def replace(self, values: dict[str, Any], previous: dict[str, Any]) -> None:
        """Set `values` on both nodes, or leave both with `previous`."""
        try:
            self.set(values)
        except InputError as error:
            try:
                self.set(previous)
            except InputError as second_error:
                raise InputError(f"{error} Restoring failed too: {second_error}") from None
            raise

    def set(self, values: dict[str, Any]) -> None:
        """Try every node, even after one has failed."""
        parameters = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        failures = []
        for name, client in self._setters.items():
            try:
                result = _call(
                    client, SetParametersAtomically.Request(parameters=parameters)
                ).result
                if not result.successful:
                    failures.append(f"The {name} refused: {result.reason}")
            except InputError as error:
                failures.append(str(error))
        if failures:
            raise InputError(" ".join(failures))


def _call(client: Any, request: Any) -> Any:
    answered = threading.Event()
    if client.wait_for_service(_PATIENCE):
        future = client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        if answered.wait(_PATIENCE):
            return future.result()
    raise InputError(f"{client.srv_name} does not answer. Is that node running in this namespace?")
