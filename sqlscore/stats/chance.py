"""Tests of whether a column is related to the target, and the probability that it is noise.

Counts are of effective rows. The tests come before binning, since bins that were optimised would make every column look
significant.
"""

import numpy as np
from scipy.special import chdtrc, ndtri, xlogy

QUANTILE_GROUPS = 5
MIN_EXPECTED = 1.0  # of the rarer class in a cell; thinner cells are pooled
SIGNALS = np.array([1.5, 3.0, 6.0, 12.0])  # standard deviations of a real column's z: from weak to strong
# The prior on the share of noise, as counts of columns. It favours real ones, since a narrow table is usually curated.
PRIOR_REAL, PRIOR_NOISE = 4.0, 1.0
MIN_P = 1e-300


def column_p_value(ordered: np.ndarray, unordered: np.ndarray) -> float:
    """The p-value of a column's association with the target. Both arguments are rows of goods and bads.

    `ordered` holds a number's buckets, which get a rank test. Their quintiles and `unordered`, the categories or the
    special and missing values, get a chi-square test. The smaller p-value is corrected for there being two.
    """
    sizes = ordered.sum(axis=1)
    ranks = (sizes.cumsum() - sizes / 2) / max(sizes.sum(), MIN_P)
    groups = np.minimum(np.round(ranks * QUANTILE_GROUPS, 9).astype(int), QUANTILE_GROUPS - 1)
    quintiles = np.column_stack([np.bincount(groups, side, QUANTILE_GROUPS) for side in ordered.T])
    cells = np.vstack([quintiles, unordered])
    p_value = _cells_p_value(cells)
    if np.count_nonzero(sizes) > 1 and np.count_nonzero(cells.sum(axis=1)) > 2:
        # With a few bads in a rare value, the rank statistic overshoots; the likelihood ratio bounds it.
        trend = min(_rank_chi_square(ranks, ordered), _likelihood_ratio(quintiles))
        p_value = 2 * min(p_value, float(chdtrc(1, trend)))
        p_value -= p_value**2 / 4
    return max(float(f"{p_value:.9g}"), MIN_P)  # rounded, to hide the order in which an engine added weights


def overall_p_value(p_values: np.ndarray) -> float:
    """Simes's test that every column is noise."""
    return float((np.sort(p_values) * len(p_values) / np.arange(1, len(p_values) + 1)).min())


def noise_chances(p_values: np.ndarray, noise_share: float) -> np.ndarray:
    """The chance that each column is noise, where that share of all columns is (the local false discovery rate)."""
    squares, variances = ndtri(p_values[:, None] / 2) ** 2, 1 + SIGNALS**2
    exponents = np.minimum(squares / 2 * (1 - 1 / variances), 600)
    bayes_factors = (np.exp(exponents) / np.sqrt(variances)).mean(axis=1)
    return noise_share / (noise_share + (1 - noise_share) * bayes_factors)


def estimate_noise_share(p_values: np.ndarray) -> float:
    """The share of the columns that are noise, by the EM algorithm."""
    share = 0.5
    for _ in range(100):
        share = (noise_chances(p_values, share).sum() + PRIOR_NOISE) / (len(p_values) + PRIOR_NOISE + PRIOR_REAL)
    return round(float(share), 6)


def _cells_p_value(cells: np.ndarray) -> float:
    """The larger p-value of two tests of independence.

    Pearson's test is unreliable where one cell is sparse, and the likelihood-ratio test where many are.
    """
    rate = cells[:, 1].sum() / cells.sum()
    is_thin = cells.sum(axis=1) * min(rate, 1 - rate) < MIN_EXPECTED
    cells = np.vstack([cells[~is_thin], cells[is_thin].sum(axis=0)])
    cells = cells[cells.sum(axis=1) > 0]
    sizes, degrees_of_freedom = cells.sum(axis=1), len(cells) - 1
    if degrees_of_freedom < 1 or not 0 < rate < 1:
        return 1.0
    variances = sizes * rate * (1 - rate)
    pearson = ((cells[:, 1] - sizes * rate) ** 2 / variances).sum()
    # Thin cells widen the statistic's spread (Haldane, 1937), which a scaled chi-square allows for.
    scale = 1 + max(1 - 6 * rate * (1 - rate), 0) * (1 / np.maximum(variances, 0.5)).sum() / (2 * degrees_of_freedom)
    return float(
        max(chdtrc(degrees_of_freedom / scale, pearson / scale), chdtrc(degrees_of_freedom, _likelihood_ratio(cells)))
    )


def _likelihood_ratio(cells: np.ndarray) -> float:
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    return max(2 * float(xlogy(cells, cells / np.maximum(expected, MIN_P)).sum()), 0.0)


def _rank_chi_square(ranks: np.ndarray, counts: np.ndarray) -> float:
    """The square of the Mann-Whitney z, with ties."""
    sizes, (goods, bads) = counts.sum(axis=1), counts.sum(axis=0)
    centred = ranks - 0.5
    variance = goods * bads / sizes.sum() ** 2 * (sizes @ centred**2)
    return float((counts[:, 1] @ centred) ** 2 / variance) if variance else 0.0
