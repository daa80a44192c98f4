"""Each paper's experiments by name."""

from collections.abc import Callable, Iterator

from hd2_control.errors import InputError
from hd2_control.reproduction import belbic, classifier, fcmac, fuzzy_boxes, nioc
from hd2_control.reproduction.row import Row
from hd2_control.tuning.search import Monitor

PAPERS: dict[str, Callable[[int, Monitor], Iterator[Row]]] = {
    "nioc": nioc.rows,
    "fuzzy_boxes": fuzzy_boxes.rows,
    "fcmac": fcmac.rows,
    "belbic": belbic.rows,
    "classifier": classifier.rows,
}


def reproduce_papers(paper: str | None, seed: int, monitor: Monitor) -> dict[str, list[Row]]:
    """One paper, or all. After a request to stop, only rows that were complete are kept."""
    names = [paper.strip().lower().replace("-", "_")] if paper else list(PAPERS)
    if names[0] not in PAPERS:
        raise InputError(f"Unknown paper '{paper}'. Choose from {', '.join(PAPERS)}.")
    found: dict[str, list[Row]] = {}
    for name in names:
        monitor.on_progress(f"Reproducing {name}", 0.0, None)
        for row in PAPERS[name](seed, Monitor(stop=monitor.stop)):
            if monitor.stop.is_set():
                return found
            found.setdefault(name, []).append(row)
        monitor.on_progress(f"Reproducing {name}", 1.0, None)
    return found
