"""The charts of a page, and the look that all share. Each is drawn within styled(); nothing here touches pyplot."""

import io
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sqlscore.model.bins import printable
from sqlscore.model.parts import Rows
from sqlscore.validation.review import column

INK, MUTED, RULE = "#1c2733", "#5d6b7a", "#dde3ea"
BLUE, PALE, ORANGE = "#1f5a96", "#b4c9e0", "#c8551b"  # blue and orange stay apart for colour-blind readers
WIDTH, HEIGHT = 4.6, 2.7  # inches
MAX_TICKS = 12
SCORE_BARS = 30
STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,  # a $ in a category is money
    "text.color": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "sqlscore",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "lines.markersize": 4.5,
}
GUIDE: dict[str, Any] = {"linestyle": ":", "color": MUTED, "linewidth": 0.8}


class Chart(Figure):
    """A matplotlib Figure that shows in a notebook by itself."""

    def _repr_svg_(self) -> str:
        text = io.StringIO()
        with styled(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently")  # the browser's fonts draw them
            self.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return text.getvalue()[text.getvalue().index("<svg") :]


def styled() -> AbstractContextManager[None]:
    return style.context(["default", STYLE])


def finished(axes: Axes) -> Chart:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2, handlelength=1.4, columnspacing=1
        )
    return cast(Chart, axes.figure)


def roc(samples: Mapping[str, Rows]) -> Axes:
    """A curve for each sample's rows of score, goods and bads. The first sample stands out."""
    axes = _frame("Goods declined", "Bads declined", percent="xy", xlim=(0, 1), ylim=(0, 1.01))
    axes.plot([0, 1], [0, 1], **GUIDE)
    for (name, rows), colour, width in zip(samples.items(), (BLUE, MUTED), (1.8, 0.9), strict=False):
        goods, bads = (np.r_[0, _reached(rows, side)] for side in ("goods", "bads"))
        axes.plot(goods, bads, label=name, color=colour, linewidth=width)
    return axes


def ks(rows: Rows) -> Axes:
    axes = _frame("Score", "At or below the score", percent="y", ylim=(0, 1.01))
    scores, goods, bads = column(rows, "score"), _reached(rows, "goods"), _reached(rows, "bads")
    axes.step(scores, bads, where="post", color=ORANGE, label="Bads")
    axes.step(scores, goods, where="post", color=BLUE, label="Goods")
    at = np.abs(bads - goods).argmax()
    axes.plot([scores[at]] * 2, [goods[at], bads[at]], "--", color=INK, linewidth=1, label="Widest gap")
    return axes


def distribution(rows: Rows) -> Axes:
    axes, scores = _frame("Score", "Share of its class", percent="y"), column(rows, "score")
    # Round edges give every bar the same number of whole scores.
    edges = MaxNLocator(SCORE_BARS, steps=[1, 2, 5, 10]).tick_values(scores[0], scores[-1] + 0.01)
    for name, colour in (("bads", ORANGE), ("goods", BLUE)):
        counts = np.histogram(scores, np.asarray(edges), weights=column(rows, name))[0]
        axes.stairs(counts / counts.sum(), edges, fill=True, color=colour, alpha=0.2)
        axes.stairs(counts / counts.sum(), edges, color=colour, linewidth=1.2, label=name.capitalize())
    return axes


def calibration(bands: Rows) -> Axes:
    pds, rates = column(bands, "pd"), column(bands, "bad_rate")
    span = 0, np.nanmax([pds, rates]) * 1.08
    axes = _frame("Forecast PD", "Observed bad rate", percent="xy", xlim=span, ylim=span)
    axes.plot(span, span, label="As forecast", **GUIDE)
    axes.plot(pds, rates, "o-", color=BLUE, linewidth=1, label="Score band")
    return axes


def cutoff_curve(rows: Rows, name: str, label: str, cutoff: float) -> Axes:
    """A column of the cut-off table against the approval rate."""
    axes = _frame("Approval rate", label, percent="x" if name == "profit" else "xy", xlim=(0, 1.01))
    axes.plot(column(rows, "approval_rate"), column(rows, name), color=BLUE)
    for row in [row for row in rows if row["cutoff"] >= cutoff][:1]:
        axes.plot(row["approval_rate"], row[name], "o", color=ORANGE, markersize=7, label=f"Cut-off {cutoff:g}")
    axes.set_ylim(bottom=None if name == "profit" else 0)
    return axes


def approvals(rows: Rows) -> Axes:
    rows = rows[1:] or rows  # the first cut-off is the lowest score, far from the rest
    axes, cutoffs = _frame("Cut-off", "Share", percent="y", ylim=(0, 1.01)), column(rows, "cutoff")
    axes.plot(cutoffs, column(rows, "bads_declined"), color=ORANGE, label="Bads declined")
    axes.plot(cutoffs, column(rows, "goods_declined"), color=BLUE, label="Goods declined")
    axes.plot(cutoffs, column(rows, "approval_rate"), color=INK, linewidth=1, label="All approved")
    return axes


def bars(rows: Rows, key: str, label: str, bar: tuple[str, str], tick: tuple[str, str]) -> Axes:
    """A bar for each band, rating or group, and a tick to compare it with. Each is (column, legend)."""
    axes = _frame("", label, percent="y")
    places = _name_places(axes, [row[key] for row in rows])
    colour, alpha = (ORANGE, 0.55) if bar[0] == "bad_rate" else (PALE, 1)
    axes.bar(places, column(rows, bar[0]), 0.7, color=colour, alpha=alpha, label=bar[1])
    if not np.isnan(ticks := column(rows, tick[0])).all():
        axes.hlines(ticks, places - 0.35, places + 0.35, color=INK, linewidth=1.2, label=tick[1])
    return axes


def trend(rows: Rows, key: str, name: str, label: str, limits: Mapping[str, float] | None = None) -> Axes:
    """A figure by period or segment, with its interval where the rows have one, and a line at each named limit."""
    axes = _frame("", label)
    places = _name_places(axes, [row[key] for row in rows])
    axes.vlines(places, column(rows, f"{name}_low"), column(rows, f"{name}_high"), color=PALE, linewidth=3)
    axes.plot(places, column(rows, name), "o-" if key == "period" else "o", color=BLUE)
    if limits:
        for (text, limit), dashes in zip(limits.items(), (":", "--"), strict=True):
            axes.axhline(limit, linestyle=dashes, color=ORANGE, linewidth=1, label=f"{text} from {limit:g}")
        axes.set_ylim(min(0, axes.dataLim.y0 * 1.1), max(axes.dataLim.y1 * 1.1, 0.01))
    return axes


def rivals(rows: Rows, name: str, label: str) -> Axes:
    """A dot for each method and resampler, with its interval where the row has one."""
    height, places = 0.6 + 0.22 * len(rows), range(len(rows))
    chart = Chart(figsize=(WIDTH, height))
    axes = chart.add_axes((0.38, 0.5 / height, 0.58, 1 - 0.55 / height), xlabel=label, ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(places, [shortened(f"{row['method']}, {row['resample']}", 28) for row in rows], color=INK)
    axes.locator_params(axis="x", nbins=5)
    axes.grid()
    axes.hlines(places, column(rows, f"{name}_low"), column(rows, f"{name}_high"), color=PALE, linewidth=3)
    axes.plot(column(rows, name), places, "o", color=BLUE)
    return axes


def shortened(text: str, max_length: int) -> str:
    text = printable(text)
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def _frame(x: str, y: str, percent: str = "", **limits: Any) -> Axes:
    """Fixed margins: a layout engine would draw every chart twice."""
    axes = Chart(figsize=(WIDTH, HEIGHT)).add_axes((0.14, 0.19, 0.82, 0.7), xlabel=x, ylabel=y, **limits)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    for name in percent:
        getattr(axes, f"{name}axis").set_major_formatter(lambda value, _: f"{round(100 * value, 6) + 0:g}%")
    return axes


def _name_places(axes: Axes, names: Sequence[str]) -> np.ndarray:
    """Name the places along the bottom, thinned and slanted where they are many."""
    places, step = np.arange(len(names)), -(-len(names) // MAX_TICKS)
    labels = [shortened(name, 12) for name in names[::step]]
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places[::step], labels, **slant if len(labels) * max(map(len, labels)) > 48 else {})
    axes.set_xlim(-0.6, len(names) - 0.4)
    return places


def _reached(rows: Rows, name: str) -> np.ndarray:
    counts = column(rows, name)
    return counts.cumsum() / counts.sum()
