"""Turn a search result into a parameter file."""

from collections.abc import Collection
from pathlib import Path

from hd2_control import __version__
from hd2_control.simulation.parameter_files import write_parameters
from hd2_control.tuning.search import SearchResult

_NOT_CARRIED = ("provenance.", "tuner.", "recording.", "recorder.", "seed")


def save_gains(
    path: Path, result: SearchResult, source: str, carried: Collection[str] = ()
) -> None:
    """Write the gains, the robot that they were tuned for, and where they came from.

    The names in `carried`, from the user's own parameter files, are written too, so that the
    new file can take their place.
    """
    settings = result.settings
    provenance = {
        "version": __version__,
        "source": source,
        "seed": settings.seed,
        "evaluations": result.evaluations,
        "interrupted": result.interrupted,
        "cost_before": result.cost_before,
        "cost_after": result.cost_after,
    }
    values = settings.values("format_version", "controller", settings.controller, "robot")
    if settings.sensors.pose != "auto":
        values["sensors.pose"] = settings.sensors.pose
    if settings.robot.takes_twist:
        values |= settings.values("enable_stamped_cmd_vel")
    everything = settings.values(*type(settings).model_fields)
    values |= {n: everything[n] for n in carried if not n.startswith(_NOT_CARRIED)}
    write_parameters(path, values | {f"provenance.{k}": v for k, v in provenance.items()})
