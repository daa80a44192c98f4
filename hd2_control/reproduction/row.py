"""One published figure beside ours."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Row:
    figure: str
    published: float | None  # None where the paper gives no number, or it was not recovered
    runs: ArrayLike = ()  # our value in each; none where it cannot be reproduced
    note: str = ""
    statistic: Literal["median", "mean"] = "median"

    def as_dict(self) -> dict[str, Any]:
        values = np.ravel(self.runs).astype(float)
        summary = (
            [getattr(np, self.statistic)(values), values.min(), values.max()] if len(values) else []
        )
        ours, low, high = [float(v) if np.isfinite(v) else None for v in summary] or [None] * 3
        return {
            "figure": self.figure,
            "published": self.published,
            "ours": ours,
            "statistic": self.statistic,
            "min": low,
            "max": high,
            "runs": len(values),
            "note": self.note.strip(),
        }

    def cells(self) -> tuple[str, str, str, str]:
        """The figure, the published value, ours with its spread, and the note."""
        found = self.as_dict()
        middle, low, high = (_shown(found[name]) for name in ("ours", "min", "max"))
        if found["runs"] <= 1:
            ours = middle if found["runs"] else "-"
        elif np.asarray(self.runs).dtype == bool:
            ours = f"{middle} (of {found['runs']})"
        else:
            ours = f"{middle} ({low} to {high}, {found['runs']})"
        published = "-" if self.published is None else f"{self.published:g}"
        return self.figure, published, ours, self.note.strip()


def _shown(value: float | None) -> str:
    if value is None:
        return "never"
    return f"{value:.0f}" if value >= 1000 else f"{value:.{4 if value >= 1 else 3}g}"
