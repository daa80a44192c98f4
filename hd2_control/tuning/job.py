"""Tune from files to a file: what `hd2 tune`, `hd2 demo` and the tuner node all do."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path

from hd2_control.files import require_outside, require_writable
from hd2_control.recordings.recording import Recording
from hd2_control.simulation.settings import Settings
from hd2_control.tuning.from_recording import Tuning, tune_from_drive
from hd2_control.tuning.result import save_gains
from hd2_control.tuning.search import Monitor, SearchResult, scenario_episodes, search_gains


def tune_from_files(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    given: Collection[str],
    monitor: Monitor | None = None,
) -> Tuning:
    """`given` are the parameters that the user set. They go into `out` beside the new gains.

    Where the user set nothing, the gains to beat are those that our recorder noted in the bag.
    """
    monitor = monitor or Monitor()
    require_outside(out, list(paths))
    require_writable(out)
    monitor.on_progress("Reading", 0.0, None)
    with contextlib.ExitStack() as stack:
        recording = Recording(paths, stack)
        drive, recorded = recording.drive(settings.recording), recording.settings()
    groups = ("robot.", f"{settings.controller}.")
    in_use = {n: v for n, v in recorded.items() if n.startswith(groups) and n not in given}
    tuning = tune_from_drive(drive, settings.updated(in_use, "the bag's metadata"), monitor)
    save_gains(out, tuning.search, ", ".join(path.resolve().name for path in paths), given)
    return tuning


def tune_on_scenario(
    name: str, out: Path, settings: Settings, given: Collection[str], monitor: Monitor | None = None
) -> SearchResult:
    """Tune on the simulated plant that `settings` describe."""
    require_writable(out)
    search = search_gains(settings, scenario_episodes(settings, "tune"), monitor)
    save_gains(out, search, name, given)
    return search
