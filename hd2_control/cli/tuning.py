"""`hd2 tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hd2_control.cli import options
from hd2_control.cli import recording_options as reads
from hd2_control.cli.recordings import model_lines
from hd2_control.cli.terminal import conclude, progress_bars
from hd2_control.errors import InputError
from hd2_control.interrupts import stop_requests

if TYPE_CHECKING:
    from hd2_control.simulation.episode import Episode
    from hd2_control.simulation.settings import Settings
    from hd2_control.tuning.from_recording import Tuning
    from hd2_control.tuning.search import SearchResult


def tune(
    recordings: Annotated[list[Path] | None, Argument(help=reads.HELP)] = None,
    scenario: Annotated[str | None, Option(help="Tune on a scenario's plant instead.")] = None,
    out: Annotated[Path, Option(help="The parameter file to write.")] = Path("gains.yaml"),
    controller: options.Controller = None,
    params: options.Params = None,
    changes: options.Changes = None,
    seed: options.Seed = None,
    command_topic: reads.CommandTopic = None,
    pose_topic: reads.PoseTopic = None,
    columns: reads.Columns = None,
    where: reads.Where = None,
    wheels: reads.Wheels = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Tune a controller with GCO. Ctrl-C keeps the best gains so far."""
    if bool(recordings) == bool(scenario):
        raise InputError("Give either a recording or --scenario NAME, as in: hd2 tune my_bag")
    from hd2_control.tuning.job import tune_from_files, tune_on_scenario
    from hd2_control.tuning.search import Monitor

    chosen = reads.reading(command_topic, pose_topic, columns, where, wheels)
    settings = options.gather_settings(
        scenario, params, changes, controller=controller, seed=seed, **chosen
    )
    given = options.given_names(params, changes)
    options.check_outputs(out, report, keep=recordings)
    tuning = None
    with stop_requests() as stop, progress_bars() as progress:
        monitor = Monitor(progress, stop)
        if recordings:
            tuning = tune_from_files(recordings, out, settings, given, monitor)
            search = tuning.search
        else:
            search = tune_on_scenario(Path(str(scenario)).name, out, settings, given, monitor)

    result, lines = summarise(search, tuning)
    result["out"] = out
    lines.append(f"Gains: {out}")
    if report:
        before = tuning.existing if tuning else settings
        example = tuning.example if tuning else settings.episode("verify")
        _write_report(report, before, search, tuning, example)
        result["report"] = report
        lines.append(f"Report: {report}")
    conclude(result, lines, as_json)


def summarise(search: "SearchResult", tuning: "Tuning | None") -> tuple[dict[str, Any], list[str]]:
    result: dict[str, Any] = {
        "controller": search.settings.controller,
        "cost_before": search.cost_before,
        "cost_after": search.cost_after,
        "evaluations": search.evaluations,
        "search_seconds": search.seconds,
        "interrupted": search.interrupted,
    }
    lines = [
        f"Cost {search.cost_before:.5f} before, {search.cost_after:.5f} after "
        f"({search.evaluations} candidates in {search.seconds:.1f} s)"
    ]
    if tuning:
        from hd2_control.tuning.summary import describe_model

        model, (low, high) = describe_model(tuning.found), tuning.verdict.predicted_range
        result |= model | {
            "accepted": tuning.accepted,
            "predicted_rmse": {"low": low, "high": high},
        }
        lines = [*model_lines(model), *lines, f"Expect a total RMSE of {low:.3g} to {high:.3g}"]
        if not tuning.accepted:
            lines.append("The search did not safely beat the existing gains, so they were kept.")
    return result, lines


def _write_report(
    path: Path, before: "Settings", search: "SearchResult", tuning: "Tuning | None", on: "Episode"
) -> None:
    from hd2_control.report import page, tracking
    from hd2_control.report import tuning as tuning_report
    from hd2_control.simulation.closed_loop import simulate

    runs = {
        label: simulate(on, settings.new_controller())
        for label, settings in (("before", before), ("after", search.settings))
    }
    sections = tracking.sections(runs, before.robot.takes_twist)
    if tuning:
        note = "Tracking is simulated on the fitted model, along a path that the search never saw."
        sections += tuning_report.tuning_sections(tuning)
    else:
        note = page.SIMULATED
        sections.append(tuning_report.search_section(search, dict(before.gains)))
    page.write(path, f"Tuning of {before.controller}", note, sections)


COMMANDS = (tune,)
