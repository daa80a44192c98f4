"""`hd2 tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hd2_control.cli import options
from hd2_control.cli.terminal import conclude, progress_bars
from hd2_control.interrupts import stop_requests


def tune(
    scenario: Annotated[str, Option(help="Tune on this scenario's known plant.")],
    out: Annotated[Path, Option(help="The parameter file to write.")] = Path("gains.yaml"),
    controller: options.Controller = None,
    params: options.Params = None,
    changes: options.Changes = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Tune a controller's gains with GCO."""
    from hd2_control.tuning.result import save_gains
    from hd2_control.tuning.search import Monitor, scenario_episodes, search_gains

    settings = options.gather_settings(scenario, params, changes, controller=controller, seed=seed)
    options.check_outputs(out)
    with stop_requests() as stop, progress_bars() as progress:
        episodes = scenario_episodes(settings, "tune")
        found = search_gains(settings, episodes, Monitor(progress, stop))
        save_gains(out, found, Path(scenario).name)
    result = {
        "cost_before": found.cost_before,
        "cost_after": found.cost_after,
        "evaluations": found.evaluations,
        "search_seconds": found.seconds,
        "interrupted": found.interrupted,
        "out": out,
    }
    lines = [f"Cost {found.cost_before:.5f} -> {found.cost_after:.5f}", f"Gains: {out}"]
    conclude(result, lines, as_json)


COMMANDS = (tune,)
