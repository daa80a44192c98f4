"""Rule tables as people write them: a line of labels for each set of the first input."""

import functools

from hd2_control.control.regulators.gains import Lines

MAX_SETS = 15
SEVEN_LABELS = ("NL", "NM", "NS", "ZE", "PS", "PM", "PL")


def additive_rules(labels: Lines = SEVEN_LABELS) -> Lines:
    """Passino's table: the output is as far from the middle label as both inputs together."""
    count = len(labels)
    return tuple(
        " ".join(
            labels[min(max(row + column - count // 2, 0), count - 1)] for column in range(count)
        )
        for row in range(count)
    )


@functools.lru_cache(maxsize=64)
def parse_rules(lines: Lines, labels: Lines) -> tuple[tuple[int, ...], ...]:
    """The output set of each rule. Raises a `ValueError` that says what is wrong, and where."""
    index = {label.upper(): position for position, label in enumerate(labels)}
    if len(index) != len(labels) or not 2 <= len(labels) <= MAX_SETS:
        raise ValueError(f"expected from 2 to {MAX_SETS} labels, all different")
    if len(lines) != len(labels):
        raise ValueError(
            f"the table has {len(lines)} rows, but needs one for each of {len(labels)} labels"
        )
    table = [line.replace(",", " ").split() for line in lines]
    for number, row in enumerate(table, 1):
        if len(row) != len(labels):
            raise ValueError(f"row {number} has {len(row)} entries, but needs {len(labels)}")
        for entry in row:
            if entry.upper() not in index:
                raise ValueError(f"row {number} has {entry!r:.20}, not one of {' '.join(labels)}")
    return tuple(tuple(index[entry.upper()] for entry in row) for row in table)
