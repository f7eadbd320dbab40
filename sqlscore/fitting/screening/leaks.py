"""The screen for columns that give away the target, or part of it."""

import numpy as np

from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import bin_counts
from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.bins import Variable
from sqlscore.model.spec import Spec
from sqlscore.stats.histogram import BADS, GOODS, ROWS, weight
from sqlscore.stats.ranking import auc
from sqlscore.stats.woe import shrunk_rate

PURE = 0.03  # of the usual rate of the other class
MIN_SURPRISING_ROWS = 25
MIN_LEAKED = {"bads": 0.1, "goods": 0.25}


def without_leaks(real: Profile, spec: Spec) -> Profile:
    """The leak screen before any resampling, which can hide a leak."""
    suspects = {name: real.plans[name] for name in real.plans if not spec.column(name).force}
    variables = binned(real.replace(plans=suspects, decisions=real.decisions.copy()), spec)
    leaks = [one.name for one in variables if drop_if_leak(one, spec, real.decisions, real.class_scales)]
    return real.replace(plans={name: plan for name, plan in real.plans.items() if name not in leaks})


def drop_if_leak(variable: Variable, spec: Spec, decisions: Decisions, scales: tuple[float, float]) -> bool:
    counts = bin_counts(variable)
    if (own_auc := _own_auc(counts)) > spec.leak_auc:
        sign: str | None = f"alone it has AUC {own_auc:.3f}"
    else:
        sign = _given_away(variable, scales) if spec.leak_auc < 1 and spec.goes_by_evidence else None
    if sign:
        decisions.record(variable.name, iv=variable.iv)
        decisions.set_aside(variable.name, "leak", f"a likely leak: {sign}", "--force overrules this.")
    return bool(sign)


def _given_away(variable: Variable, scales: tuple[float, float]) -> str | None:
    """Bins that hold much of one class and next to none of the other, though the nearest other bin holds plenty.

    A real predictor's bad rate changes gradually across bins. A leak's goes abruptly to near 0% or 100%.
    """
    counts = bin_counts(variable)
    is_range = np.array([bin_.kind == "range" for bin_ in variable.bins])[weight(counts) > 0]
    counts = counts[weight(counts) > 0]
    rows = counts[:, 1:] * (counts[:, ROWS] / weight(counts))[:, None]
    weights = counts[:, 1:] / scales  # undo the class scaling, which would make any risky bin look all bad
    for (side, other), name in (((1, 0), "bads"), ((0, 1), "goods")):
        rates = rows[:, other] / counts[:, ROWS]
        is_pure = weights[:, other] / weights.sum(axis=1) <= PURE * weights[:, other].sum() / weights.sum()
        sizeable = ~is_pure & (counts[:, ROWS] >= MIN_SURPRISING_ROWS)
        share = counts[is_pure, side + 1].sum() / counts[:, side + 1].sum()
        expected = counts[is_pure, ROWS].sum() * rates[sizeable].min() if sizeable.any() else 0
        is_jump = expected >= max(MIN_SURPRISING_ROWS, rows[is_pure, other].sum() / PURE)
        # A safe grade or product holds very few bads, and the safe end of a number may hold none.
        is_end = (is_pure & is_range).any() and (~is_pure & is_range).sum() > 1
        is_merely_safe = name == "goods" and (is_end or rows[is_pure, other].any())
        if share >= MIN_LEAKED[name] and is_jump and not is_merely_safe:
            return f"it marks {share:.0%} of the {name} and next to no other row"
    return None


def _own_auc(counts: np.ndarray) -> float:
    ranked = counts[np.argsort(-shrunk_rate(counts[:, GOODS], counts[:, BADS], (0, 0)))]
    return auc(ranked[:, GOODS], ranked[:, BADS])
