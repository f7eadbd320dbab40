"""The columns of a regression."""

from collections.abc import Sequence

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.records import Record

Knots = Sequence[tuple[float, float]]
Bounds = tuple[int, int] | None
Scorer = tuple[Sequence[Variable], Bounds]  # a card's variables, and the bounds of their total


class Term(Record, frozen=True, eq=False):
    """A value for each bin of a variable, with a curve in place of the ranges' values."""

    name: str
    variable: Variable
    values: np.ndarray
    curve: Knots = ()
    penalty: float = 1  # what the ridge is multiplied by


def variables_of(terms: Sequence[Term]) -> list[Variable]:
    return list({term.variable.name: term.variable for term in terms}.values())
