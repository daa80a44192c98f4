"""Parameters of the serial bridge."""

from hd2_control.parameters import Parameters, parameter


class BridgeParameters(Parameters):
    """The bridge to the HD2's Arduino."""

    port: str = parameter("", "", "Serial device, best by its /dev/serial/by-id name.")
