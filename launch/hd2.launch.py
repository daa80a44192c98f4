"""Drive the HD2, its firmware in a simulated Arduino, or the plain simulator."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import (
    AndSubstitution,
    EqualsSubstitution,
    LaunchConfiguration,
    NotSubstitution,
)

from ros_nodes import launching

BASES = {"hardware": "hd2_bridge", "firmware": "firmware_sim", "sim": "tracked_sim"}


def backend_is(name: str) -> EqualsSubstitution:
    return EqualsSubstitution(LaunchConfiguration("backend"), name)


def generate_launch_description() -> LaunchDescription:
    backend = DeclareLaunchArgument(
        "backend", default_value="hardware", choices=list(BASES), description="What is driven."
    )
    arguments = [
        launching.Argument("backend", "hardware", "What is driven."),
        launching.Argument("port", "", "The Arduino's serial device, for hardware.", "bridge.port"),
        launching.Argument("scenario", "", "A scenario or file that is read before params_file."),
        launching.record_argument(),
        *launching.shared_arguments(),
    ]
    separate = NotSubstitution(LaunchConfiguration("composed"))
    bases = [
        launching.node(base, arguments, IfCondition(AndSubstitution(separate, backend_is(name))))
        for name, base in BASES.items()
    ]
    nodes = launching.stack(["identifier", "controller"], arguments)
    return LaunchDescription([backend, launching.isolation_if_simulated(), *nodes, *bases])
