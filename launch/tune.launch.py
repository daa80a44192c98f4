"""Tune from a bag and write a parameter file."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from ros_nodes import launching


def generate_launch_description() -> LaunchDescription:
    arguments = [
        launching.Argument("bag", None, "The recording to tune from.", "tuner.bag"),
        launching.Argument("out", "gains.yaml", "The parameter file to write.", "tuner.out"),
        launching.Argument(
            "once", "true", "Tune now and exit; false waits for the ~/tune service.", "tuner.once"
        ),
        launching.Argument("apply", "", "true tries the gains on running nodes.", "tuner.apply"),
        *launching.shared_arguments(),
    ]
    namespace = DeclareLaunchArgument("namespace", default_value="", description="Of the robot.")
    return LaunchDescription([*arguments, namespace, launching.node("tuner", arguments)])
