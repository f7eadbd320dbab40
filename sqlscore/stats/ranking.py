"""AUC and KS from counts, ordered from the riskiest group to the safest, and the grouping that gives such counts."""

from collections.abc import Iterable, Sequence

import numpy as np


def auc(goods: np.ndarray, bads: np.ndarray) -> float:
    """A tie counts one half."""
    safer_goods = goods.sum() - goods.cumsum() + goods / 2
    return float(bads @ safer_goods / (goods.sum() * bads.sum()))


def ks(goods: np.ndarray, bads: np.ndarray) -> float:
    return float(np.abs(bads.cumsum() / bads.sum() - goods.cumsum() / goods.sum()).max())


def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, rising, and each value's place among them."""
    if not len(values) or np.ptp(values) > 10 * len(values) or (np.floor(values) != values).any():
        return np.unique(values, return_inverse=True)
    offsets = (values - values.min()).astype(np.intp)  # whole numbers so close together need no sort
    present = np.bincount(offsets) > 0
    return np.flatnonzero(present) + values.min(), (present.cumsum() - 1)[offsets]


def summed(keys: Sequence[np.ndarray], values: Iterable[np.ndarray]) -> np.ndarray:
    """A row for each set of keys, in their order: the keys, then the sum of each of `values`."""
    places = ranked(keys[0])[1]
    for key in keys[1:]:
        distinct, key_places = ranked(key)
        places = ranked(places * len(distinct) + key_places)[1]
    sums = [np.bincount(places, column) for column in values]
    example = np.empty(len(sums[0]), np.intp)
    example[places] = np.arange(len(places))
    return np.column_stack([*(key[example] for key in keys), *sums])
