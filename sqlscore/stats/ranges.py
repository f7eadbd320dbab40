"""Where many numbers fall in a variable's ranges, and on a curve. The tests hold this to macros/bins.sql.j2."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np

from sqlscore.model.bins import Variable


def bin_numbers(variable: Variable, values: np.ndarray, unseen: Sequence[float] = ()) -> np.ndarray:
    """The bin of each value, in as few bytes as will do. NaN stands for NULL."""
    kind = np.min_scalar_type(len(variable.bins))
    edges = np.array([-1e308, *variable.cuts, np.nextafter(1e308, np.inf)])
    # A value below every edge, as NaN is, wraps round to the highest number.
    numbers = (values >= edges[:, None]).view(np.uint8).sum(axis=0, dtype=kind) - 1
    listed = variable.places | dict.fromkeys(unseen, len(variable.bins) - 1)
    moves = [(numbers > len(edges) - 2, variable.missing_index), *((values == x, at) for x, at in listed.items())]
    for rows, place in moves:
        numbers += (kind.type(place) - numbers) * rows  # several times as quick as numbers[rows] = place
    return numbers


def rise(knots: Sequence[tuple[float, float]], values: np.ndarray, whole: bool = False) -> np.ndarray:
    """How far above its first knot a curve is at each value. It is straight between its knots, and flat outside."""
    pieces = ((values.clip(x0, x1) - x0) * ((y1 - y0) / (x1 - x0)) for (x0, y0), (x1, y1) in pairwise(knots))
    return reduce(add, (np.floor(piece + 0.5) for piece in pieces) if whole else pieces)
