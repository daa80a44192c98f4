"""Drive a figure eight with excitation, inside a radius and a speed limit, and record it."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from ros_nodes import launching


def generate_launch_description() -> LaunchDescription:
    arguments = [
        launching.record_argument("calibration"),
        launching.Argument("radius", "2.0", "Metres of free ground all round.", "reference.radius"),
        launching.Argument("max_speed", "0.5", "Speed limit in m/s.", "robot.max_speed"),
        launching.Argument("duration", "90.0", "Seconds to drive.", "reference.duration"),
        launching.Argument("backend", "external", "external, hardware (the HD2), firmware or sim."),
        launching.Argument("port", "", "The Arduino's serial device, for hardware.", "bridge.port"),
        launching.Argument("scenario", "", "A scenario or file, read before params_file."),
        launching.Argument("lockstep", "", "true runs a simulation at full speed.", "sim.lockstep"),
        *launching.base_arguments(),
        *launching.shared_arguments(),
    ]
    namespace = DeclareLaunchArgument("namespace", default_value="", description="Of the robot.")
    drive = launching.node("calibrate", arguments)
    surroundings = [namespace, *launching.base_topics(), launching.isolation_if_simulated()]
    return LaunchDescription([*arguments, *surroundings, drive])
