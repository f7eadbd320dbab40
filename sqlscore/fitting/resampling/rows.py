"""Training rows held in NumPy, for the methods that need them."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from sqlscore.fitting.estimation.blocks import Block, blocks
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.ranges import bin_numbers
from sqlscore.warehouse.render import UNPARSEABLE


class Rows(Record, frozen=True):
    """A number is itself, or NaN. A category is its place among the profile's levels, or -1 for missing."""

    real: Profile
    bad: np.ndarray
    weight: np.ndarray
    values: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.bad)

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        values = {name: column[chosen] for name, column in self.values.items()}
        return Rows(self.real, self.bad[chosen], self.weight[chosen], values)

    def __add__(self, other: "Rows") -> "Rows":
        values = {name: np.r_[column, other.values[name]] for name, column in self.values.items()}
        return Rows(self.real, np.r_[self.bad, other.bad], np.r_[self.weight, other.weight], values)

    @property
    def threads(self) -> int:
        return self.real.samples[0].source.engine.threads

    def is_apart(self, name: str, values: np.ndarray) -> np.ndarray:
        """Which of a number's values are missing or special, and so no quantity."""
        return reduce(or_, (values == code for code in self.real.plans[name].codes), ~np.isfinite(values))

    def blocks(self, terms: Sequence[Term]) -> list[Block]:
        codes = {variable.name: self.bin_numbers(variable) for variable in variables_of(terms)}
        return list(blocks((self.bad, self.weight, np.zeros(len(self), bool)), codes, self.values, terms))

    def bin_numbers(self, variable: Variable) -> np.ndarray:
        plan, values = self.real.plans[variable.name], self.values[variable.name]
        if not plan.categorical:
            return bin_numbers(variable, values, [UNPARSEABLE] * (UNPARSEABLE in plan.codes))
        places, unseen = variable.places, len(variable.bins) - 1
        found = [places.get(level, unseen) for level in self.real.histograms[variable.name].levels]
        return np.array([*found, variable.missing_index], np.min_scalar_type(unseen))[values]
