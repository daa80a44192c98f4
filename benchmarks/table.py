"""One row of `make bench`, and the timing that the rows share."""

import contextlib
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

HD2 = [sys.executable, "-m", "hd2_control.cli"]


@dataclass(frozen=True)
class Row:
    """Lower is better in every unit, so the ratio is the peer's figure over ours."""

    figure: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None

    def __str__(self) -> str:
        text = f"{self.figure:<58}{self.ours:>10.4g} {self.unit:<5}"
        if self.theirs is None:
            return text
        ratio = f"{self.theirs / self.ours:.3g}x" if self.ours else ""
        return f"{text}{self.theirs:>10.4g}{ratio:>10}  {self.peer}"


HEADING = f"{'':<58}{'ours':>10} {'':<5}{'peer':>10}{'ratio':>10}"


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def hd2(*arguments: object) -> dict:
    """Run the command. Its JSON gains the wall time and the peak memory."""
    began = time.perf_counter()
    report = "import resource, sys; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    measured = f"import subprocess, sys; subprocess.run(sys.argv[1:], check=True); {report}"
    command = [sys.executable, "-c", measured, *HD2, *map(str, arguments), "--json"]
    result, kilobytes = subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()
    return json.loads(result) | {
        "wall": time.perf_counter() - began,
        "megabytes": int(kilobytes) / 1e3,
    }


@contextlib.contextmanager
def in_background(*command: object, **options: object):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
