"""One HTML file that needs no network. Every piece of text is escaped."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hd2_control import __version__
from hd2_control.files import write_atomically

SIMULATED = "Every figure on this page comes from a simulated robot."
_MAX_POINTS = 3000  # on one line


@dataclass
class Section:
    title: str
    text: str = ""
    table: Sequence[Sequence[Any]] = ()  # the first row is the heading
    plots: Sequence[Axes] = field(default_factory=list)
    drawings: dict[str, str] = field(default_factory=dict)  # SVG, by its description


def new_plot(title: str, x_label: str, y_label: str) -> Axes:
    """Axes small enough to stay readable on a phone."""
    figure = Figure(figsize=(4.6, 3.2))
    figure.subplots_adjust(left=0.17, right=0.97, bottom=0.15, top=0.86)
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, loc="left", fontweight="bold", fontsize=11, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def draw_line(axes: Axes, x: Any, y: Any, label: str = "", **style: Any) -> None:
    count = min(len(x), len(y))
    stride = (count // _MAX_POINTS) | 1  # odd, so that chatter between samples stays visible
    style.setdefault("linewidth", 1.1)
    axes.plot(x[:count:stride], y[:count:stride], label=label, **style)


def write(path: Path, title: str, note: str, sections: Sequence[Section]) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters |= {"picture": _picture, "drawing": _drawing, "cell": _cell}
    html = environment.get_template("page.html").render(
        title=title, note=note, sections=sections, version=__version__
    )
    write_atomically(path, html)


def _picture(axes: Axes) -> str:
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend(fontsize=8, framealpha=0.85)
    svg = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    return _drawing(svg.getvalue().decode())


def _drawing(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
