"""Han et al.'s borderline SMOTE, by imbalanced-learn: which bads seed new ones, toward which rows, and how far.

It takes no missing value or category, so it is given each row's number in binary. A blend of two such rows rounds to
the nearer one, and its fractional digits show the other one and the step between them.
"""

from typing import Self

import numpy as np
from imblearn.over_sampling import BorderlineSMOTE
from sklearn.base import BaseEstimator


def draw(
    kind: str, bad: np.ndarray, circles: np.ndarray, around: np.ndarray, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each new row's seed, as a place among the bads, its partner's row and its step. Empty if no bad is in danger.

    A line of `circles` holds a bad and its nearest bads, and that of `around` its nearest rows of either class.
    """
    bads, places = circles[:, 0], np.arange(len(circles))
    # To save memory, the only goods given are the nearest to each bad, which stands for that bad's other goods too.
    given, goods = np.r_[bads, around[places, bad[around].argmin(axis=1)]], len(bads) + places[:, None]
    partners = np.searchsorted(bads, circles)
    sampler = BorderlineSMOTE(
        kind=kind,
        sampling_strategy={1: len(bads) + count},
        k_neighbors=_Found(partners if kind == "borderline-1" else np.c_[partners, goods]),
        m_neighbors=_Found(np.c_[places, np.where(bad[around], np.searchsorted(bads, around), goods)]),
        random_state=np.random.RandomState(seed),
    )
    digits = np.arange(len(given))[:, None] >> np.arange(len(given).bit_length()) & 1
    blends = sampler.fit_resample(digits.astype(float), np.repeat([1, 0], len(bads)))[0][len(given) :]

    gaps = np.abs(blends - blends.round())
    nearer, steps = _numbers(blends), gaps.max(axis=1)
    ends = np.array([nearer, nearer ^ _numbers(gaps > 0)])
    # Only a bad in danger is a seed. Where both ends are, the nearer one is taken for it.
    is_seed = np.isin(nearer, sampler.in_danger_indices.get(1, []))
    seeds, others = np.where(is_seed, ends, ends[::-1])
    return seeds, given[others], np.where(is_seed, steps, 1 - steps)


class _Found(BaseEstimator):
    """Neighbours that are found already, in the shape of scikit-learn's search."""

    def __init__(self, table: np.ndarray) -> None:
        self.table, self.n_neighbors = table, table.shape[1]

    def fit(self, rows: np.ndarray) -> Self:
        return self

    def kneighbors(self, rows: np.ndarray, return_distance: bool) -> np.ndarray:
        return self.table[_numbers(rows)]

    def kneighbors_graph(self) -> None:
        """imbalanced-learn looks for this method, and never calls it."""


def _numbers(digits: np.ndarray) -> np.ndarray:
    return (digits > 0.5) @ (1 << np.arange(digits.shape[1]))
