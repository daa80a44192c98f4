"""Turn a search result into a parameter file."""

from pathlib import Path

from hd2_control import __version__
from hd2_control.simulation.parameter_files import write_parameters
from hd2_control.tuning.search import SearchResult


def save_gains(path: Path, result: SearchResult, source: str) -> None:
    """Write the gains, the robot that they were tuned for, and where they came from."""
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
    write_parameters(path, values | {f"provenance.{k}": v for k, v in provenance.items()})
