"""Discrimination: how well a score separates goods from bads, and whether it has weakened since development."""

from math import hypot, nan
from typing import Any

from scipy.special import ndtr

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks, Validation
from sqlscore.model.parts import Rows
from sqlscore.stats.decisions import share
from sqlscore.stats.delong import Auc, auc_band
from sqlscore.stats.scores import FEW, Scores, stored_scores
from sqlscore.stats.stability import banded, even_cuts
from sqlscore.validation.result import Status
from sqlscore.validation.review import Review, by_size, judge, table

RANKING = "the ranking"
TRAINING = ("train, accepts only", "train")


def development(card: Card, samples: tuple[str, ...] = ("hold-out", *TRAINING)) -> str | None:
    """The sample to compare later data with: the first of these that has an AUC."""
    return next((name for name in samples if name in card.samples and card.samples[name].auc is not None), None)


def ranking_figures(scores: Scores) -> dict[str, Any]:
    auc = scores.auc
    figures = {"auc": auc.value, "auc_std_error": auc.error, "auc_low": auc.low, "auc_high": auc.high}
    return figures | {"gini": auc.gini, "ks": scores.ks}


def fall_p_value(now: Auc, before: Auc) -> float:
    """The one-sided p-value of a fall in AUC. Both AUCs are estimates, so both standard errors count."""
    return float(ndtr(share(now.value - before.value, hypot(now.error, before.error))))


def fall_status(scores: Scores, before: Auc, checks: Checks, tests: int = 1) -> Status:
    now = scores.auc
    size = by_size(share(before.value - now.value, abs(before.value - 0.5)), checks.gini_amber, checks.gini_red)
    return judge(size, fall_p_value(now, before), checks, tests) if scores.has_enough else "green"


def review_ranking(review: Review, scores: Scores, earlier: str | None, checks: Validation) -> None:
    """`earlier` names the card's sample to compare with, if it has one."""
    card, auc, bads = review.card, scores.auc, scores.bads.sum()
    before = stored_scores(card, earlier) if earlier else None
    review.figures |= {"rows": scores.rows, "bads": bads} | ranking_figures(scores)
    review.figures |= {"count": scores.weight, "bad_rate": bads / scores.weight, "auc_band": auc_band(auc.value)}
    review.figures["development_auc"] = before.auc.value if before else nan
    review.figures["ks_score"] = card.score_of(scores.ks_total)

    weak: Status = "green" if auc.value >= checks.min_auc else "amber"
    weak = "red" if scores.has_enough and auc.high < checks.min_auc else weak
    review.test("AUC", auc.value, checks.min_auc, status=weak)
    review.test("Gini", auc.gini, before.auc.gini if before else nan)
    review.test("KS", scores.ks, before.ks if before else nan)
    if weak != "green":
        how = "backwards: higher scores go bad more often" if auc.high < 0.5 else "barely better than chance"
        how = "less well than required" if auc.value >= 0.6 else how
        review.find(weak, RANKING, f"The score ranks risk {how}. Its AUC is {auc.value:.3f}, below {checks.min_auc:g}.")
    if not scores.has_enough:
        good_rows, bad_rows = map(round, scores.class_rows)
        has = "has" if good_rows + bad_rows == scores.rows else "has, allowing for its weights, the evidence of"
        text = f"The data {has} {bad_rows:,} bads and {good_rows:,} goods"
        review.find("amber", "the size of the sample", f"{text}. With fewer than {FEW} of each, tests can show little.")
    if before:
        _review_fall(review, auc, before.auc, fall_status(scores, before.auc, checks), earlier)


def _review_fall(review: Review, now: Auc, before: Auc, status: Status, earlier: str | None) -> None:
    if review.kind == "fit":
        test, alarm = "Fall in AUC from training", "The card does worse on rows that it has not seen"
        text = f"Gini is {now.gini:.3f} on the hold-out, against {before.gini:.3f} in training"
    else:
        test, alarm = "Fall in AUC", "The score ranks risk less well than it did"
        text = f"Gini is {now.gini:.3f}, against {before.gini:.3f} in development ({earlier})"
    review.test(test, now.value, before.value, fall_p_value(now, before), status)
    exact_p = fall_p_value(now, before._replace(error=0))
    review.test("Fall in AUC, development taken as exact", now.value, before.value, exact_p)
    if status == "green":
        review.note(f"{text}{': a fall that is small or within chance' if now.value < before.value else ''}.")
    else:
        review.find(status, RANKING, f"{alarm}: {text}.")


def score_rows(card: Card, scores: Scores, max_rows: int | None = None) -> Rows:
    """Goods and bads by rising score. With more scores than `max_rows`, each row covers a range from its score up."""
    totals = scores.totals
    cuts = even_cuts(totals, scores.weights, max_rows) if max_rows and len(totals) > max_rows else tuple(totals[1:])
    goods, bads = (banded(totals, values, cuts) for values in (scores.goods, scores.bads))
    return table(score=map(card.score_of, (totals[0], *cuts)), goods=goods, bads=bads)
