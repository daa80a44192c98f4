"""Options of the commands that read recordings."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hd2_control.errors import InputError

HELP = "Bag folders, or .mcap, .db3, ROS 1 .bag or .csv files."

Recordings = Annotated[list[Path], Argument(help=HELP)]
CommandTopic = Annotated[str | None, Option(help="The commands' topic; found unaided by default.")]
PoseTopic = Annotated[str | None, Option(help="The poses' topic, or '/tf:map->base_link'.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="ROLE=NAME", help="CSV: name a column, as in yaw=theta. Repeatable."
    ),
]
Where = Annotated[
    str | None, Option(metavar="COLUMN=VALUE", help="CSV: use only the poses of these rows.")
]
Wheels = Annotated[
    str | None, Option(metavar="RADIUS,SEPARATION", help="In m, for commands in rad/s per side.")
]


def reading(
    command_topic: str | None,
    pose_topic: str | None,
    columns: list[str] | None,
    where: str | None,
    wheels: str | None,
) -> dict[str, Any]:
    """These options as members of `recording`, for `gather_settings`."""
    if wheels and wheels.count(",") != 1:
        raise InputError(f"--wheels {wheels} needs two numbers, as in --wheels 0.12,0.5.")
    radius, separation = wheels.split(",") if wheels else (None, None)
    return {
        "recording__command_topic": command_topic,
        "recording__pose_topic": pose_topic,
        "recording__columns": ",".join(columns) if columns else None,
        "recording__where": where,
        "recording__wheel_radius": radius,
        "recording__wheel_separation": separation,
    }
