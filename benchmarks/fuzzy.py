"""A 7×7 Mamdani inference beside C++ fuzzylite (`apt install fuzzylite`), on one thread."""

import csv
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.table import Row
from hd2_control.control.regulators.mamdani import Mamdani
from hd2_control.control.regulators.rule_table import SEVEN_LABELS, additive_rules
from hd2_control.kernels.state import Table, Vector

COUNT, REPEATS = 10_000, 7
CHECKED = 200  # inputs compared with the fine grid
PEER_GRID, FINE_GRID = 100, 20_000


def peer_engine(resolution: int) -> str:
    """The same controller in fuzzylite's language."""
    third = 1 / 3
    terms = [
        f"  term: {label} Triangle {centre - third} {centre} {centre + third}"
        for label, centre in zip(SEVEN_LABELS, np.linspace(-1, 1, 7), strict=True)
    ]
    lines = ["Engine: benchmark"]
    for variable in ("InputVariable: a", "InputVariable: b", "OutputVariable: y"):
        lines += [variable, "  range: -1 1", *terms]
    lines += ["  aggregation: Maximum", f"  defuzzifier: Centroid {resolution}"]
    lines += ["RuleBlock:", "  conjunction: Minimum", "  implication: Minimum"]
    lines += ["  activation: General"]
    for first, row in zip(SEVEN_LABELS, additive_rules(), strict=True):
        for second, output in zip(SEVEN_LABELS, row.split(), strict=True):
            lines.append(f"  rule: if a is {first} and b is {second} then y is {output}")
    return "\n".join(lines)


def run_peer(resolution: int, inputs: Table, arguments: str) -> str:
    """Run fuzzylite on engine.fll and inputs.fld, and return what it wrote to `out`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "engine.fll").write_text(peer_engine(resolution))
        np.savetxt(folder / "inputs.fld", inputs, "%.12f", header="a b", comments="")
        subprocess.run(
            ["fuzzylite", *arguments.split()], cwd=folder, check=True, capture_output=True
        )
        return (folder / "out").read_text()


def peer_outputs(resolution: int, inputs: Table) -> Vector:
    export = "-i engine.fll -if fll -o out -of fld -d inputs.fld -decimals 12 -dinputs false"
    return np.array(run_peer(resolution, inputs, export).split()[1:], dtype=float)


def peer_seconds(inputs: Table) -> float:
    """Its own clock's best run, which leaves out start-up and reading."""
    table = run_peer(PEER_GRID, inputs, f"benchmark engine.fll inputs.fld {REPEATS} out")
    _, row = csv.reader(table.splitlines(), delimiter="\t")
    return min(map(float, row[-REPEATS:])) * 1e-9


def rows() -> Iterator[Row]:
    if not shutil.which("fuzzylite"):
        print("The fuzzy rows need the fuzzylite program: apt install fuzzylite", file=sys.stderr)
        return
    inputs = np.random.default_rng(0).uniform(-1, 1, (COUNT, 2))
    engine, pairs = Mamdani(), inputs.tolist()
    engine.define(additive_rules())
    fine = peer_outputs(FINE_GRID, inputs[:CHECKED])
    error = np.abs(engine.over(*inputs[:CHECKED].T) - fine).max()
    peer_error = np.abs(peer_outputs(PEER_GRID, inputs[:CHECKED]) - fine).max()
    peer = peer_seconds(inputs)
    batch = min(timeit.repeat(lambda: engine.over(*inputs.T), number=1, repeat=REPEATS))
    single = min(
        timeit.repeat(lambda: [engine.at(a, b) for a, b in pairs], number=1, repeat=REPEATS)
    )
    name, each = f"fuzzylite (C++), grid of {PEER_GRID}", 1e6 / COUNT
    yield Row("7×7 fuzzy inference, one call each", "µs", single * each, name, peer * each)
    yield Row("7×7 fuzzy inference, in a batch", "µs", batch * each, name, peer * each)
    yield Row(
        f"7×7 fuzzy inference, error against a grid of {FINE_GRID}", "", error, name, peer_error
    )
