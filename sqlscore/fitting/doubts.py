"""Numbers that may not be amounts: dates saved as day numbers, and special codes that nobody declared."""

from collections.abc import Iterator, Mapping

import numpy as np

from sqlscore.errors import listed
from sqlscore.model.bins import value_text
from sqlscore.model.spec import Spec
from sqlscore.stats.histogram import Histogram

# -9 to -7, -99 to -97 and so on; and from four digits, 9996 to 9999 with either sign.
CODES = [last - 10**digits for digits in range(1, 16) for last in (1, 2, 3)]
CODES += [sign * (10**digits - last) for digits in range(4, 16) for last in (1, 2, 3, 4) for sign in (1, -1)]
DAY_NUMBERS = {"Excel": (32_874, 51_136), "SAS": (10_958, 29_221)}  # the years 1990 to 2039


def doubts(histograms: Mapping[str, Histogram], spec: Spec) -> Iterator[str]:
    """What to tell the modeller of the numbers on a card. The spec's word on a column settles each doubt."""
    codes = {}
    for name, histogram in histograms.items():
        low, high, wanted = histogram.low, histogram.high, spec.column(name)
        if not wanted.is_vouched_for and len(low) >= 20 and not (np.r_[low, high] % 1).any():
            for system, (first, last) in DAY_NUMBERS.items():
                if first <= low[0] and high[-1] <= last:
                    yield (
                        f"{name}: its values, {value_text(low[0])} to {value_text(high[-1])}, could be {system} day "
                        'numbers. Exclude it if they are dates; type = "number" says that they are not.'
                    )
        if wanted.special is None and len(low) >= 3 and (found := _codes(histogram)):
            codes[name] = found
    if codes:
        yield (
            f"Taken as ordinary numbers in {listed(codes)}, though they look like codes: "
            f"{', '.join(sorted(set().union(*codes.values()), key=float))}. --special gives a code its own bin."
        )


def _codes(histogram: Histogram) -> list[str]:
    """Values such as -9 or 9999 that stand apart: the only negative ones, or far above all the others."""
    coded = (histogram.low == histogram.high) & np.isin(histogram.low, CODES)
    if coded.all():
        return []
    least, most = histogram.low[~coded][0], histogram.high[~coded][-1]
    below = histogram.low < (0 if least >= 0 else 5 * least)
    above = (histogram.low > 5 * abs(most)) & (histogram.low > 0)
    return [value_text(code) for code in histogram.low[coded & (below | above)]]
