"""Training rows held in NumPy, for the methods that need them."""

from functools import reduce
from operator import or_

import numpy as np

from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.records import Record


class Rows(Record, frozen=True):
    """One array a column. A missing number is NaN. A category is its index among the levels, or -1 if missing."""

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

    def is_missing_or_special(self, name: str, values: np.ndarray) -> np.ndarray:
        """Which of these values of a numeric column are not quantities, and so must not be interpolated."""
        return reduce(or_, (values == code for code in self.real.plans[name].codes), ~np.isfinite(values))

    def is_integer(self, name: str) -> bool:
        """Whether a numeric column holds only whole numbers, in these rows and in the profile."""
        column, histogram = self.values[name], self.real.histograms[name]
        known = np.r_[histogram.low, histogram.high, column[~self.is_missing_or_special(name, column)]]
        return bool((known == np.floor(known)).all())
