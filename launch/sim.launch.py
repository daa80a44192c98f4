"""Drive the simulated tracked robot through one episode of a scenario."""

from launch import LaunchDescription

from ros_nodes import launching


def generate_launch_description() -> LaunchDescription:
    arguments = [
        launching.Argument("scenario", "field", "A shipped scenario, or a YAML file."),
        launching.Argument("lockstep", "", "true runs as fast as the nodes can.", "sim.lockstep"),
        launching.record_argument(),
        *launching.shared_arguments(),
    ]
    nodes = launching.stack(["identifier", "controller", "tracked_sim"], arguments)
    return LaunchDescription([*launching.isolation(), *nodes])
