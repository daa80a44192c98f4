"""Read a table with named columns, as people, spreadsheets and PlotJuggler save them."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hd2_control.errors import InputError

MAX_BYTES = 2_000_000_000
_SEPARATORS = ",;\t| "
_PREAMBLE_LINES = 50  # titles and comments before the header
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-"}
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)
_UNITS = {  # as a name's last word, with the factor to SI
    **dict.fromkeys(["s", "sec", "m", "rad", "m_s", "rad_s", "mps"], 1.0),
    "ms": 1e-3,
    "us": 1e-6,
    "ns": 1e-9,
    "mm": 1e-3,
    "cm": 1e-2,
    "mm_s": 1e-3,
    "cm_s": 1e-2,
    **dict.fromkeys(["deg", "degrees", "deg_s"], math.pi / 180),
}
_UNIT_SUFFIX = re.compile(f"(.+?)(?:_({'|'.join(_UNITS)}))?")


def plain_name(name: str) -> str:
    """Lower-case words joined by underscores."""
    return "_".join(re.findall("[a-z0-9]+", name.lower().replace("°", " deg")))


def without_unit(name: str) -> tuple[str, float]:
    """The plain name less a unit at its end, and the factor from that unit to SI."""
    match = _UNIT_SUFFIX.fullmatch(plain_name(name))
    return (match[1], _UNITS.get(match[2], 1.0)) if match else ("", 1.0)


class CsvFile:
    def __init__(self, path: Path, least_columns: int = 4) -> None:
        self.path = path
        if path.is_file() and path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES} bytes. Export fewer columns.")
        opening = list(itertools.islice(self._lines(), _PREAMBLE_LINES))
        self._separator = max(_SEPARATORS, key=lambda mark: _count_numbers(opening, mark))
        rows = [_cells([line], self._separator) for line in opening]
        candidates: list[tuple[int, int, list[str]]] = []
        for index, row in enumerate(map(next, rows)):
            if any(_NUMBER.fullmatch(cell) for cell in row[:least_columns]) and candidates:
                break
            named = sum(bool(cell) and not _NUMBER.fullmatch(cell) for cell in row)
            if named >= least_columns and not any(map(_NUMBER.fullmatch, row[1:])):
                candidates.append((named, -index, row))
        if not candidates:
            raise InputError(f"{path} has no header row. Name its columns, such as x, y and yaw.")
        _, index, self.header = max(candidates)  # the fullest, and the first of equals
        self._header_line = 1 - index

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Line numbers and cells, without empty rows, comments and repeats of the header."""
        lines = itertools.islice(self._lines(), self._header_line, None)
        try:
            for number, row in enumerate(_cells(lines, self._separator), self._header_line + 1):
                if any(row) and not row[0].startswith("#") and row != self.header:
                    if any(row[len(self.header) :]):
                        raise InputError(f"Line {number} of {self.path} has too many cells.")
                    yield number, row + [""] * (len(self.header) - len(row))
        except csv.Error as error:
            raise InputError(f"{self.path} is not valid CSV: {error}.") from None

    def number(self, cell: str, line: int, column: int) -> float:
        """A cell's value, or NaN if it is empty. A decimal comma is a decimal point."""
        try:
            return float(cell)
        except ValueError:
            if cell.lower() in _MISSING:
                return float("nan")
        try:
            if self._separator == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
                raise ValueError  # a decimal comma, or thousands?
            return float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise InputError(
                f"Line {line} of {self.path} has '{cell:.40}' under {self.header[column]}. "
                "Write a plain number there, such as 1234.5."
            ) from None

    def _lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                yield from file
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from None


def _cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _count_numbers(lines: list[str], separator: str) -> int:
    """The right separator is the one that leaves the most text inside well-formed numbers."""
    cells = (cell.strip().strip('"') for line in lines for cell in line.split(separator))
    is_number = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?", re.IGNORECASE).fullmatch
    return sum(len(cell) for cell in cells if is_number(cell))
