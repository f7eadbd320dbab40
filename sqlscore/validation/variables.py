"""Whether each variable predicts risk as it did in development."""

from math import nan

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.model.parts import Rows
from sqlscore.stats.decisions import share, shares
from sqlscore.stats.delong import Auc, ClassRows, auc_interval
from sqlscore.stats.ranking import ranked
from sqlscore.stats.stability import shown_name, weighted_training
from sqlscore.stats.woe import divergence, woe
from sqlscore.validation.counts import GroupCounts
from sqlscore.validation.ranking import fall_p_value
from sqlscore.validation.result import Status, worst
from sqlscore.validation.review import Review, table

MUCH_WEAKER = 0.5  # the share of a variable's own Gini whose loss is worth a finding


def review_variables(review: Review, counts: GroupCounts, stability: Rows, checks: Validation) -> None:
    card, drift = review.card, {row["variable"]: row for row in stability}
    for variable, binned in zip(card.variables, counts.variables, strict=True):
        name, (goods, bads, _) = shown_name(variable.name), binned.counts.T
        old_goods, old_bads = np.array([(bin_.goods, bin_.bads) for bin_ in variable.bins]).T
        old_counts = old_goods + old_bads
        woes, iv, auc = _measures(variable, goods, bads, counts.class_rows)
        old_woes, old_iv, old_auc = _measures(variable, old_goods, old_bads, _development_rows(card, variable))
        review.tables["bins"] += table(
            variable=name,
            bin=[bin_.label for bin_ in variable.bins],
            count=goods + bads,
            goods=goods,
            bads=bads,
            share=(goods + bads) / counts.weight,
            development_share=shares(old_counts, old_counts.sum()),
            bad_rate=shares(bads, goods + bads),
            development_bad_rate=shares(old_bads, old_counts),
            woe=woes,
            development_woe=old_woes,
            points=map(card.score_of, variable.points),
        )
        status = _review_power(review, name, auc, old_auc, checks) if counts.has_enough else "green"
        drift_row = drift.get(name, {})
        row = {"variable": name, "iv": iv, "development_iv": old_iv, "gini": auc.gini, "development_gini": old_auc.gini}
        row |= {key: drift_row.get(key) for key in ("psi", "chance_limit", "points_shift")} | binned.unusual_shares
        row |= {"status": worst([status, drift_row.get("status", "green")]), "note": drift_row.get("note", "")}
        review.tables["variables"].append(row)


def _review_power(review: Review, name: str, now: Auc, before: Auc, checks: Validation) -> Status:
    weaker = before.gini > 0 and 1 - now.gini / before.gini >= MUCH_WEAKER
    # Use the stricter significance level, since the binning inflates development's Gini.
    if weaker and fall_p_value(now, before) * len(review.card.variables) < checks.p_red:
        change = "now points the wrong way" if now.high < 0.5 else "has lost most of its power"
        text = f"Variable {name!r} {change}: its own Gini is {now.gini:.3f}, against {before.gini:.3f} in development."
        review.find("amber", "the weakened variables", text)
        return "amber"
    return "green"


def _development_rows(card: Card, variable: Variable) -> ClassRows:
    """The effective goods and bads of development. If the card lacks them, its rows are split by class weight."""
    if train := weighted_training(card):
        return train.class_rows
    goods, bads, rows = np.sum([(bin_.goods, bin_.bads, bin_.rows) for bin_ in variable.bins], axis=0)
    scale = share(rows, goods + bads) or 1
    return goods * scale, bads * scale


def _measures(
    variable: Variable, goods: np.ndarray, bads: np.ndarray, class_rows: ClassRows
) -> tuple[np.ndarray | float, float, Auc]:
    """Raw WOE and IV, and the AUC of the variable's own points, from weights of goods and bads by bin."""
    if not (goods.sum() > 0 and bads.sum() > 0):
        return nan, nan, Auc()
    # In effective rows, so that the half added to a bin that lacks a class is half a row.
    goods, bads = goods * (class_rows[0] / goods.sum()), bads * (class_rows[1] / bads.sum())
    _, ranks = ranked(np.array(variable.points))
    auc = auc_interval(np.bincount(ranks, goods), np.bincount(ranks, bads), class_rows)
    return np.where(goods + bads > 0, woe(goods, bads), nan), divergence(goods, bads), auc
