"""How accounts are spread over ratings, and how they move between them, as the ECB's validation reports define it."""

from math import log, nan, sqrt

import numpy as np
from scipy.special import ndtr


def herfindahl(counts: np.ndarray) -> float:
    return float(((counts / counts.sum()) ** 2).sum())


def concentration(counts: np.ndarray, development: np.ndarray | None) -> tuple[float, float]:
    """The Herfindahl index from 0 (even) to 1 (one grade), and the p-value of its rise since development."""
    grades = len(counts)
    if grades < 2:
        return nan, nan
    index = 1 + log(herfindahl(counts)) / log(grades)
    now = _variation(counts)
    if development is None or not now:
        return index, nan
    return index, float(ndtr(-sqrt(grades - 1) * (now - _variation(development)) / (now * sqrt(0.5 + now**2))))


def bandwidths(moves: np.ndarray) -> tuple[float, float]:
    """Matrix weighted bandwidth above and below the diagonal: how far accounts moved, over how far they could."""
    start, end = np.indices(moves.shape)
    reach = np.maximum(start, len(moves) - 1 - start)
    above, below = (
        float((abs(start - end) * side).sum() / (reach * side).sum()) if side.any() else nan
        for side in (np.triu(moves, 1), np.tril(moves, -1))
    )
    return above, below


def migration_p_values(moves: np.ndarray, starters: np.ndarray) -> np.ndarray:
    """For each cell off the diagonal, a test that it holds no more than its neighbour nearer the diagonal."""
    start, end = np.indices(moves.shape)
    with np.errstate(divide="ignore", invalid="ignore"):
        far = moves / starters[:, None]
        near = far[start, end + np.sign(start - end)]
        z = (near - far) / np.sqrt((near * (1 - near) + far * (1 - far) + 2 * near * far) / starters[:, None])
    return np.where((start != end) & np.isfinite(z), ndtr(z), nan)


def _variation(counts: np.ndarray) -> float:
    return sqrt(max(len(counts) * herfindahl(counts) - 1, 0))
