"""Memory over ten minutes of real-time running."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.table import HD2, Row, in_background


def memory_growth(minutes: int) -> float:
    """Megabytes gained between the end of the first minute and the last, in real time."""
    command = "run", "field", "--realtime", "--set", f"reference.duration={60 * minutes + 30}"
    with in_background(*HD2, *command) as process:
        sizes = []
        for wait in (60, 60 * minutes - 60):
            time.sleep(wait)
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            sizes.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
    return sizes[1] - sizes[0]


def rows() -> Iterator[Row]:
    yield Row("Memory gained from minute 1 to minute 10", "MB", memory_growth(10))
