"""Special codes that nobody declared."""

from collections.abc import Mapping

import numpy as np

from sqlscore.fitting.decisions import Decisions
from sqlscore.model.bins import value_text
from sqlscore.model.spec import Spec
from sqlscore.stats.histogram import Histogram

# -9 to -7, -99 to -97 and so on; and from four digits, 9996 to 9999 with either sign.
CODES = [last - 10**digits for digits in range(1, 16) for last in (1, 2, 3)]
CODES += [sign * (10**digits - last) for digits in range(4, 16) for last in (1, 2, 3, 4) for sign in (1, -1)]


def find_undeclared_codes(histograms: Mapping[str, Histogram], spec: Spec, decisions: Decisions) -> None:
    for name, histogram in histograms.items():
        if spec.column(name).special is None and len(histogram.low) >= 3 and (codes := _codes(histogram)):
            message = f"{name} holds what look like codes, taken as ordinary numbers: {', '.join(codes)}."
            decisions.add_finding("undeclared-code", message, name, "--special gives a code its own bin.")


def _codes(histogram: Histogram) -> list[str]:
    """Values such as -9 or 9999 that stand apart: the only negative ones, or far above all the others."""
    coded = (histogram.low == histogram.high) & np.isin(histogram.low, CODES)
    if coded.all():
        return []
    lowest, highest = histogram.low[~coded][0], histogram.high[~coded][-1]
    below = histogram.low < (0 if lowest >= 0 else 5 * lowest)
    above = (histogram.low > 5 * abs(highest)) & (histogram.low > 0)
    return [value_text(code) for code in histogram.low[coded & (below | above)]]
