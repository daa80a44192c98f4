"""Cut the state space into boxes."""

import math

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes, where

Edges = tuple[float, ...]  # between intervals, rising


def mirrored(*positive: float) -> Edges:
    """These edges, their negatives, and zero."""
    return (*(-float(edge) for edge in reversed(positive)), 0.0, *map(float, positive))


def in_radians(edges: Edges) -> Edges:
    return tuple(map(math.radians, edges))


@kernel
def refine(box: Lanes, value: Lanes, edges: Edges) -> Lanes:
    """The number of a box with one more dimension, which varies fastest."""
    box = box * (len(edges) + 1)
    for edge in edges:
        box = box + where(value < edge, 0.0, 1.0)
    return box
