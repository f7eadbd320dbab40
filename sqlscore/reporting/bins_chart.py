"""A variable's chart: a line for each bin."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sqlscore.errors import ModelError, SpecError, suggest
from sqlscore.model.parts import Rows
from sqlscore.model.storage import Model, load
from sqlscore.reporting.charts import GUIDE, INK, MUTED, ORANGE, PALE, WIDTH, Chart, finished, shortened, styled
from sqlscore.validation.review import column

MAX_BARS = 30
BARS, DOTS = 0.33, 0.7  # where counts and bad rates start, across the chart


def plot(model: Model, variable: str) -> Chart:
    """Draw a variable's training count and bad rate in each bin.

    Args:
        model: A card, or the path of a saved one.
        variable: The name of one of its variables.

    Returns:
        A matplotlib Figure, which a notebook shows and `savefig` saves.
    """
    variables = {candidate.name: candidate for candidate in load(model).variables}
    if variable not in variables:
        raise SpecError(f"The card has no variable {variable!r}. {suggest(str(variable), variables)}")
    rows = [{"bin": bin_.label, "count": bin_.count, "bads": bin_.bads} for bin_ in variables[variable].bins]
    if not column(rows, "count").any():
        raise ModelError("This card holds no counts to plot. Import it with --data.")
    with styled():
        return finished(bins_chart(rows, len(variables[variable].cuts) + 1, title=variable))


def bins_chart(rows: Rows, ranges: int = 0, title: str = "") -> Axes:
    """Each bin's count, and its bad rate and development's figures where the rows hold them.

    The first `ranges` bins are in order, so a line joins them. Labels stand in for axes, which are slow to draw.
    """
    counts, bads = column(rows, "count"), column(rows, "bads")
    old_shares, old_rates = column(rows, "development_share"), column(rows, "development_bad_rate")
    total, overall = counts.sum(), bads.sum() / counts.sum()
    sizes = np.fmax(counts, old_shares * total)
    shown = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_BARS, np.count_nonzero(sizes))])
    lines, top, rated = np.arange(len(shown)), -2.7 if title else -1.6, "bads" in rows[0]
    chart = Chart(figsize=(WIDTH, 0.18 * (len(shown) + 0.6 - top)))
    axes = chart.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(len(shown) + 0.6, top))
    axes.set_axis_off()

    def write(x: float, y: float, text: str, align: str = "left", **look: Any) -> None:
        axes.text(x, y, text, ha=align, va="center", **look)

    bar = (0.21 if rated else 0.46) / sizes.max()
    axes.hlines(lines, BARS, BARS + counts[shown] * bar, color=PALE, linewidth=9)
    axes.plot(BARS + old_shares[shown] * total * bar, lines, "|", color=INK, markersize=11)
    for line, place in enumerate(shown):
        write(BARS - 0.015, line, shortened(rows[place]["bin"], 23), "right")
        count = f"{counts[place]:,.0f}" if total > 100 else f"{counts[place]:.3g}"
        write(BARS + 0.012 + sizes[place] * bar, line, count, color=MUTED)
    write(BARS, -1.1, "Count", color=MUTED)
    if rated:
        rates = bads[shown] / np.where(counts[shown] > 0, counts[shown], np.nan)
        dot = 0.19 / (np.nanmax([*rates, *old_rates[shown], overall]) or 1)
        axes.plot([DOTS + overall * dot] * 2, [-0.5, len(shown) - 0.5], **GUIDE)
        axes.plot(DOTS + old_rates[shown] * dot, lines, "o", color=INK, fillstyle="none", markeredgewidth=0.7)
        axes.plot(DOTS + rates[shown < ranges] * dot, lines[shown < ranges], color=ORANGE, linewidth=1.2)
        axes.plot(DOTS + rates * dot, lines, "o", color=ORANGE)
        write(0.995, -1.1, "Bad rate", "right", color=MUTED)
        write(DOTS + overall * dot, len(shown), f"all: {overall:.1%}", "center", color=MUTED, size=7.5)
        for line in np.flatnonzero(~np.isnan(rates)).tolist():
            write(0.995, line, f"{rates[line]:.1%}", "right")
    if hidden := np.count_nonzero(sizes) - len(shown):
        write(BARS - 0.015, len(shown), f"and {hidden} smaller bins", "right", color=MUTED, size=7.5)
    write(0.01, -2.1, shortened(title, 55), weight="bold")
    return axes
