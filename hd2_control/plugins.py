"""Controllers and plants that other packages offer through entry points."""

from importlib.metadata import entry_points
from typing import Any

from hd2_control.errors import InputError


def from_other_packages(group: str) -> dict[str, Any]:
    found = {}
    for entry in entry_points(group=group):
        try:
            found[entry.name] = entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"Cannot load {entry.value}, listed in {group}: {error}. Mend or uninstall it."
            ) from None
    return found
