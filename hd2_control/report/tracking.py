"""Report sections on runs along one reference: path, errors, commands and learned weights."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from hd2_control.report.page import Section, draw_line, new_plot
from hd2_control.simulation.closed_loop import Run

_COLOURS = ("tab:blue", "tab:orange")  # the last run, and the one before it
_COMMANDS = {
    False: (("Left motor", "V"), ("Right motor", "V")),
    True: (("Commanded speed", "m/s"), ("Commanded turn rate", "rad/s")),
}
# Title, unit, and a name for each weight. A pose neuron's bias is spent at once, so is not shown.
_LEARNED: dict[str, tuple[str, str, Sequence[str | None]]] = {
    "ahead": ("Speed neuron", "weight", (None, "share achieved", "from turning")),
    "left": ("Side slip neuron", "weight", (None, "from turning", "from driving")),
    "turn": ("Turn neuron", "weight", (None, "share achieved", "veer")),
    "first_drive": ("Left track neuron", "V, or V s/rad", ("load", "friction", "speed")),
    "second_drive": ("Right track neuron", "V, or V s/rad", ("load", "friction", "speed")),
    "speed_bias": ("Speed disturbance", "m/s", ("",)),
    "turn_bias": ("Turn rate disturbance", "rad/s", ("",)),
}


def sections(runs: dict[str, Run], takes_twist: bool) -> list[Section]:
    """For one run, or for two as before and after."""
    table = [("", "x (m)", "y (m)", "θ (rad)", "Total")]
    table += [(label, *run.rmse, run.rmse.total) for label, run in runs.items()]
    explanation = "RMS error of the true pose against the reference. The total is their sum."
    last_label, last = list(runs.items())[-1]
    found = [
        Section("Tracking", explanation, table, [path_plot(runs), *_error_plots(runs)]),
        Section("Commands", plots=_command_plots(runs, takes_twist)),
    ]
    if plots := _weight_plots(last):
        found.append(Section("What the identifier learned", f"Run: {last_label}.", plots=plots))
    return found


def _styled(runs: dict[str, Run]) -> list[tuple[str, Run, str]]:
    colours = reversed(_COLOURS[: len(runs)])
    return [
        (label, run, colour) for (label, run), colour in zip(runs.items(), colours, strict=True)
    ]


def path_plot(runs: dict[str, Run]) -> Axes:
    axes = new_plot("Path", "x (m)", "y (m)")
    reference = next(iter(runs.values())).reference
    draw_line(axes, reference[:, 0], reference[:, 1], "reference", color="0.8", linewidth=5)
    for label, run, colour in _styled(runs):
        draw_line(axes, run.pose[:, 0], run.pose[:, 1], label, color=colour)
    axes.plot(*reference[0, :2], "ko", markersize=4, label="start")
    axes.set_aspect("equal", adjustable="datalim")
    return axes


def _error_plots(runs: dict[str, Run]) -> list[Axes]:
    position = new_plot("Position error", "time (s)", "mm")
    heading = new_plot("Heading error", "time (s)", "mrad")
    for label, run, colour in _styled(runs):
        error = run.pose - run.reference
        draw_line(position, run.time, 1e3 * np.hypot(*error.T[:2]), label, color=colour)
        draw_line(heading, run.time, 1e3 * np.angle(np.exp(1j * error[:, 2])), label, color=colour)
    return [position, heading]


def _command_plots(runs: dict[str, Run], takes_twist: bool) -> list[Axes]:
    plots = [new_plot(title, "time (s)", unit) for title, unit in _COMMANDS[takes_twist]]
    for label, run, colour in reversed(_styled(runs)):  # the smoother run goes on top
        for axes, command in zip(plots, run.command.T, strict=True):
            draw_line(axes, run.time, command, label, color=colour, linewidth=0.7)
    return plots


def _weight_plots(run: Run) -> list[Axes]:
    plots = []
    for group, members in itertools.groupby(run.model, lambda name: name.partition(".")[0]):
        curves = [run.model[name] for name in members]
        is_learned = group in _LEARNED or group.endswith("_neuron")
        if not is_learned or not any(np.ptp(curve) for curve in curves):
            continue
        numbered = [f"w{index + 1}" for index in range(len(curves))]
        plain = (group.replace("_", " ").capitalize(), "weight", numbered)
        title, unit, labels = _LEARNED.get(group, plain)
        plots.append(new_plot(title, "time (s)", unit))
        for label, curve in zip(labels, curves, strict=True):
            if label is not None:
                draw_line(plots[-1], run.time, curve, label)
    return plots
