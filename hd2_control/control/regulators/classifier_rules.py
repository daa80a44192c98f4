"""The classifier's rules: 69 positions, their meaning, and the genetic algorithm over them.

    00# 00 00 11 100000 ...
    pH  ΔpH acid base, then ten 6-bit fields that place this rule's fuzzy sets

A # matches both bits, and is allowed in the two conditions only. The coding is inferred, but
for the length and the meaning of 00#.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hd2_control.control.regulators.gains import Lines
from hd2_control.kernels.state import Table, Vector

Genes = NDArray[np.int64]  # a rule in each row; 0, 1 or DONT_CARE

RULES, PH_SETS, TREND_SETS = 250, 8, 4
DONT_CARE = 2
_SYMBOLS = "01#"
_FIELDS = (3, 2, 2, 2, *[6] * 10)
_STARTS = np.cumsum((0, *_FIELDS))
POSITIONS, _CONDITIONS = int(_STARTS[-1]), 5
_ALPHABET_SIZES = np.where(np.arange(POSITIONS) < _CONDITIONS, 3, 2)
# What the ten fields scale, by 1/2 to 2: distances from the setpoint in pH, trends in pH/s,
# and the small and medium flows of acid and of base as shares of the largest.
_NOMINAL = np.array([0.25, 1.0, 2.5, 4.0, 0.05, 0.5, 0.01, 0.1, 0.01, 0.1])
OFFSPRING, _POOREST = 120, 200


class Meaning(NamedTuple):
    """A row for each rule."""

    ph_centres: Table  # from the setpoint
    ph_matches: Table  # 1 for each set that the condition names
    trend_centres: Table
    trend_matches: Table
    acid: Vector  # share of the largest flow
    base: Vector


def random_rules(rng: np.random.Generator, count: int = RULES) -> Genes:
    return rng.integers(_ALPHABET_SIZES, size=(count, POSITIONS))


def parse_rules(lines: Lines) -> Genes:
    """Raises a `ValueError` that names the first bad rule. Spaces mean nothing."""
    if len(lines) > RULES:
        raise ValueError(f"{len(lines)} rules are more than {RULES}")
    genes = np.empty((len(lines), POSITIONS), dtype=np.int64)
    for index, line in enumerate(lines):
        symbols = "".join(line.split())
        if len(symbols) != POSITIONS:
            raise ValueError(f"rule {index + 1} has {len(symbols)} positions, not {POSITIONS}")
        genes[index] = [_SYMBOLS.find(symbol) for symbol in symbols]
    for index, position in np.argwhere((genes < 0) | (genes >= _ALPHABET_SIZES))[:1]:
        allowed = " or ".join(_SYMBOLS[: _ALPHABET_SIZES[position]])
        raise ValueError(f"position {position + 1} of rule {index + 1} must be {allowed}")
    return genes


def format_rules(genes: Genes) -> Lines:
    symbols = np.insert(np.array(list(_SYMBOLS))[genes], _STARTS[1:-1], " ", axis=1)
    return tuple(map("".join, symbols.tolist()))


def decode(genes: Genes) -> Meaning:
    ph, trend, acid, base, *shapes = np.split(genes, _STARTS[1:-1], axis=1)
    sizes = _NOMINAL * 2.0 ** (np.column_stack([_number(bits) for bits in shapes]) / 32 - 1)

    def centres(distances: Table) -> Table:
        return np.sort(np.hstack([-distances, distances]))

    def flow(bits: Genes, middle: Table) -> Vector:
        choices = np.column_stack([np.zeros(len(bits)), middle, np.ones(len(bits))])
        return choices[np.arange(len(bits)), _number(bits)]

    return Meaning(
        centres(sizes[:, :4]), _matches(ph), centres(sizes[:, 4:6]), _matches(trend),
        flow(acid, sizes[:, 6:8]), flow(base, sizes[:, 8:]),
    )  # fmt: skip


def breed(genes: Genes, strengths: Vector, mutation: float, rng: np.random.Generator) -> None:
    """Replace 120 of the 200 weakest rules: roulette, one-point crossover and mutation."""
    odds = np.maximum(strengths, np.finfo(float).tiny)
    mothers, fathers = rng.choice(RULES, (2, OFFSPRING), p=odds / odds.sum())
    from_mother = np.arange(POSITIONS) < rng.integers(1, POSITIONS, (OFFSPRING, 1))
    children = np.where(from_mother, genes[mothers], genes[fathers])
    changed = (children + rng.integers(1, _ALPHABET_SIZES, children.shape)) % _ALPHABET_SIZES
    children = np.where(rng.random(children.shape) < mutation, changed, children)
    replaced = rng.choice(np.argsort(strengths, kind="stable")[:_POOREST], OFFSPRING, replace=False)
    genes[replaced], strengths[replaced] = children, (strengths[mothers] + strengths[fathers]) / 2


def _number(bits: Genes) -> Genes:
    return bits @ (1 << np.arange(bits.shape[1]))[::-1]


def _matches(condition: Genes) -> Table:
    width = condition.shape[1]
    labels = np.arange(1 << width)[:, None] >> np.arange(width)[::-1] & 1
    agrees = (condition[:, None] == labels) | (condition[:, None] == DONT_CARE)
    return np.asarray(agrees.all(axis=2), dtype=float)
