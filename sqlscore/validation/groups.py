"""Segments and periods: how the card does in each, and whom its cut-off favours."""

from collections.abc import Mapping
from math import exp, log, nan
from typing import Any

from scipy.special import ndtr

from sqlscore.model.checks import Checks, Validation
from sqlscore.model.parts import Rows
from sqlscore.stats.decisions import approval_ratio, share
from sqlscore.stats.delong import Z_95
from sqlscore.stats.scores import Scores, stored_scores
from sqlscore.validation.calibration import find_excess, levels
from sqlscore.validation.counts import NO_GROUP, OTHER
from sqlscore.validation.cutoffs import ILLUSTRATIVE, approved_at
from sqlscore.validation.effective import approval_rows
from sqlscore.validation.ranking import RANKING, development, fall_status, ranking_figures
from sqlscore.validation.result import worst
from sqlscore.validation.review import Review, flagged, judge, percent, series

CHECKS_EACH = 2  # tests made on each group, for the Bonferroni correction
MIN_REFERENCE = 30  # effective rows that a segment needs to be the reference for approval rates
Groups = Mapping[str, Scores]


def outcome_row(scores: Scores, checks: Checks, tests: int = 1) -> dict[str, Any]:
    return ranking_figures(scores) | levels(scores, (), checks, tests)[0]


def review_outcomes(review: Review, groups: Groups, checks: Checks, what: str) -> dict[str, dict[str, Any]]:
    """Each segment's or period's outcomes, with findings on those that stand out."""
    tests = CHECKS_EACH * len(groups)
    rows = {name: outcome_row(scores, checks, tests) for name, scores in groups.items()}
    find_excess(review, what, rows)
    # Rows within a segment are more alike than the whole, so a lower AUC there is to be expected.
    if what == "segment" or not (earlier := development(review.card)):
        return rows
    before = stored_scores(review.card, earlier).auc
    falls = {name: fall_status(scores, before, checks, tests) for name, scores in groups.items()}
    if weak := [name for name, status in falls.items() if status != "green"]:
        name = min(weak, key=lambda name: rows[name]["auc"])
        where = f" in {name}" if len(weak) > 1 else ""
        review.find(
            worst(falls.values()),
            RANKING,
            f"The score ranks risk less well in {series(weak, noun=what)}: Gini {rows[name]['gini']:.3f}"
            f"{where}, against {before.gini:.3f} in development.",
        )
    return {name: row | {"status": worst([row["status"], falls[name]])} for name, row in rows.items()}


def review_segments(review: Review, groups: Groups, checks: Validation, what: str) -> Rows:
    outcomes, approvals = review_outcomes(review, groups, checks, what), _review_approvals(review, groups, checks)
    rows = []
    for name, scores in groups.items():
        status = worst([outcomes[name].pop("status"), approvals[name].pop("status")])
        rows.append({"segment": name, "rows": scores.rows} | outcomes[name] | approvals[name] | {"status": status})
    return rows


def _review_approvals(review: Review, groups: Groups, checks: Validation) -> dict[str, dict[str, Any]]:
    """Each segment's approval rate, divided by the highest rate of any segment that is large enough."""
    cutoff = review.figures["cutoff"]
    approved = {name: approved_at(review.card, scores.totals, cutoff) for name, scores in groups.items()}
    rates = {name: scores.weights[approved[name]].sum() / scores.weight for name, scores in groups.items()}
    sizes = {name: approval_rows(scores, approved[name]) for name, scores in groups.items()}
    eligible = {name for name in groups if groups[name].effective_rows >= MIN_REFERENCE} - {NO_GROUP, OTHER}
    best = max(groups, key=lambda name: (name in eligible, rates[name]))
    reference, rows = (rates[best] * sizes[best], sizes[best]), {}
    for name, size in sizes.items():
        ratio, error = approval_ratio(rates[name] * size, size, *reference)
        spread = exp(min(Z_95 * error, 700)) if name != best else nan
        # A ratio of 0 has no logarithm, so use the exact chance that no row is approved.
        p_value = ndtr(share(log(ratio), error)) if ratio > 0 else (1 - rates[best]) ** size
        screened = ratio < checks.min_ratio and review.figures["cutoff_origin"] != ILLUSTRATIVE
        rows[name] = {"approval_rate": rates[name], "approval_ratio": ratio}
        rows[name] |= {"ratio_low": ratio / spread, "ratio_high": ratio * spread}
        rows[name]["status"] = judge("amber" if screened else "green", p_value, checks, CHECKS_EACH * len(groups))
    review.figures["reference_segment"] = best
    if low := flagged(rows):
        name = min(low, key=rates.__getitem__)
        review.find(
            "amber",
            "the approval rates of segments",
            f"At a cut-off of {cutoff:g}, {series(low)} {'are' if len(low) > 1 else 'is'} approved less than "
            f"{checks.min_ratio:.0%} as often as {best}: {percent(rates[name])} in {name}, against "
            f"{percent(rates[best])}. This is a screen; it does not show unfair treatment.",
        )
    return rows
