"""Rows as the matrix of numbers that imbalanced-learn takes, and such a matrix as rows again.

A column has a state in each row: its category, or for a number, whether it is a quantity, missing or a special code.
States are one-hot encoded, and a blend of rows decodes to the state with the largest share.
The quantities of a numeric column have one more axis.
"""

import numpy as np

from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.space import standardised
from sqlscore.model.records import Record

ONE_HOT = 0.5**0.5  # puts two different states as far apart as one standard deviation of a quantity


class ColumnEncoding(Record, frozen=True):
    """One column's axes: that of its quantities, if it has any, and then those of its states, if it has several."""

    states: np.ndarray  # categories, or NaN and special codes; being a quantity is one more state, the last
    quantities: np.ndarray  # the distinct ones, in rising order
    positions: np.ndarray  # where each quantity lies on its axis
    codes: tuple[float, ...]  # the special codes, which no new quantity may equal
    is_integer: bool
    one_hot: bool  # if not, a single axis holds the state's number

    @classmethod
    def of(cls, rows: Rows, name: str, one_hot: bool) -> "ColumnEncoding":
        distinct, plan = np.unique(rows.values[name]), rows.real.plans[name]
        if plan.categorical:
            return cls(distinct, np.empty(0), np.empty(0), (), False, one_hot)
        is_state = rows.is_missing_or_special(name, distinct)
        positions = standardised(distinct[~is_state], rows.real.histograms[name], keep_tails=True)
        return cls(distinct[is_state], distinct[~is_state], positions, plan.codes, rows.is_integer(name), one_hot)

    @property
    def quantity_axes(self) -> int:
        return min(1, len(self.quantities))

    @property
    def state_axes(self) -> int:
        count = len(self.states) + self.quantity_axes
        return 0 if count == 1 else count if self.one_hot else 1

    def encode(self, values: np.ndarray) -> np.ndarray:
        is_quantity = np.isin(values, self.quantities)
        states = np.where(is_quantity, len(self.states), np.searchsorted(self.states, values))
        axes = np.zeros((len(values), self.quantity_axes + self.state_axes))
        axes[is_quantity, :1] = self.positions[np.searchsorted(self.quantities, values[is_quantity]), None]
        if self.state_axes == 1:
            axes[:, -1] = states
        elif self.state_axes:
            axes[np.arange(len(values)), self.quantity_axes + states] = ONE_HOT
        return axes

    def decode(self, axes: np.ndarray) -> np.ndarray:
        states, quantity_share = np.zeros(len(axes), int), np.ones(len(axes))
        if self.state_axes == 1:
            states = axes[:, -1].round().astype(int)
        elif self.state_axes:
            states, quantity_share = axes[:, self.quantity_axes :].argmax(axis=1), axes[:, -1] / ONE_HOT
        if not self.quantity_axes:
            return self.states[states]
        values, is_quantity = np.r_[self.states, 0.0][states], states == len(self.states)
        # Other states lie at 0 on the quantity's axis, so dividing by the quantity's share takes them out of a blend.
        values[is_quantity] = self._quantities_at(axes[is_quantity, 0] / quantity_share[is_quantity])
        return values

    def _quantities_at(self, positions: np.ndarray) -> np.ndarray:
        """A value that is a real one but for rounding, or that is a special code, becomes the nearest real one."""
        nearest = np.interp(positions, self.positions, np.arange(len(self.positions))).round().astype(int)
        values = np.interp(positions, self.positions, self.quantities)
        values = values.round() if self.is_integer else values
        is_real = np.abs(positions - self.positions[nearest]) < 1e-12
        return np.where(is_real | np.isin(values, self.codes) | ~np.isfinite(values), self.quantities[nearest], values)


class Encoding(Record, frozen=True):
    """The axes of all columns, side by side."""

    columns: dict[str, ColumnEncoding]

    @classmethod
    def of(cls, rows: Rows, one_hot: bool = True) -> "Encoding":
        return cls({name: ColumnEncoding.of(rows, name, one_hot) for name in rows.values})

    @property
    def is_state_axis(self) -> list[bool]:
        kinds = ([False] * column.quantity_axes + [True] * column.state_axes for column in self.columns.values())
        return [is_state for of_column in kinds for is_state in of_column]

    def encode(self, rows: Rows) -> np.ndarray:
        return np.hstack([column.encode(rows.values[name]) for name, column in self.columns.items()])

    def decode(self, matrix: np.ndarray) -> dict[str, np.ndarray]:
        """Each column's values. Any axes after those of the last column are ignored."""
        ends = np.cumsum([column.quantity_axes + column.state_axes for column in self.columns.values()])
        parts = np.hsplit(matrix, ends)[:-1]
        return {name: column.decode(axes) for (name, column), axes in zip(self.columns.items(), parts, strict=True)}
