"""What a card keeps of each input's training values, so that scoring can tell a batch that cannot be right."""

from collections.abc import Mapping

import numpy as np

from sqlscore.fitting.histograms.counting import LIMITS, Plan
from sqlscore.model.bins import SIZE_QUANTILES, Distribution, Variable
from sqlscore.model.card import CommonValues
from sqlscore.model.values import MISSING_WORDS
from sqlscore.stats.histogram import ROWS, Histogram

MAX_SEGMENTS, COMMON_SHARE = 100, 0.02


def common_values(plans: Mapping[str, Plan], histograms: Mapping[str, Histogram]) -> CommonValues:
    """The common values of each column that a batch might be filtered by, whether or not it is on the card."""
    common = {}
    for name, histogram in histograms.items():
        rows = dict(zip(histogram.low.tolist(), histogram.counts[:, ROWS].tolist(), strict=True))
        rows |= {level: counts[ROWS] for level, counts in histogram.levels.items() if level != plans[name].unseen_level}
        if 1 < len(rows) <= MAX_SEGMENTS and (histogram.low == histogram.high).all():
            min_rows = max(COMMON_SHARE * histogram.total[ROWS], LIMITS["rare_rows"])
            common[name] = tuple(
                (value, round(float(n / histogram.total[ROWS]), 3)) for value, n in rows.items() if n > min_rows
            )
    return common


def with_distribution(variable: Variable, histogram: Histogram) -> Variable:
    def share(rows: float) -> float:
        return float(f"{rows / histogram.total[ROWS]:.3g}")

    places = variable.places
    bins = {level: variable.bins[places.get(level, -1)] for level in histogram.levels}
    words = sum(n[ROWS] for level, n in histogram.levels.items() if str(level).lower() in MISSING_WORDS)
    special = sum(n[ROWS] for level, n in histogram.levels.items() if bins[level].kind == "special")
    distribution = Distribution(missing=share(histogram.missing[ROWS] + words), special=share(special))

    rows, sizes = histogram.counts[:, ROWS], np.maximum(np.abs(histogram.low), np.abs(histogram.high))
    if rows[sizes > 0].any():
        quantiles = np.quantile(sizes[sizes > 0], SIZE_QUANTILES, weights=rows[sizes > 0], method="inverted_cdf")
        distribution = distribution.replace(
            zero=share(rows[sizes == 0].sum()),
            negative=share(rows[histogram.low < 0].sum()),
            sizes=tuple(
                min(float(f"{size:.2g}"), 1e308) for size in quantiles
            ),  # rounded, so that none is a customer's own
        )
    return variable.replace(distribution=distribution)
