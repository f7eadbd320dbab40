"""A fit as a result: what validation says of the counts that the card holds of its own hold-out."""

import re

import numpy as np

from sqlscore.model.card import Card, ScoreCounts
from sqlscore.model.checks import Validation
from sqlscore.model.findings import findings
from sqlscore.model.parts import Rows, performance_rows, rating_rows
from sqlscore.stats.delong import auc_band, auc_interval
from sqlscore.stats.stability import SCORE, baselines
from sqlscore.validation.cutoffs import review_cutoff
from sqlscore.validation.outcomes import FEW, Development, development, fall, has_enough, ranking
from sqlscore.validation.ratings import review_calibration
from sqlscore.validation.result import Result, Status
from sqlscore.validation.review import Review, percent
from sqlscore.validation.tally import Tally

GRAVE_NOTE = re.compile("a likely leak|the wrong sign|were inferred")
DESCRIPTIVE = ("rating", "band", "min_score", "share", "development_share", "count", "bads", "bad_rate", "pd")


def fit_result(card: Card) -> Result:
    review = Review(card, {"performance": performance_rows(card), "tests": []})
    for text in findings(card):
        if text in card.notes and not GRAVE_NOTE.search(text):
            review.note(text)
        else:
            review.find("amber", "the points below", text)
    size = f"The card has {len(card.variables)} variable{'s' * (len(card.variables) > 1)}"
    if not (judged := development(card)):
        review.tables["ratings"] = rating_rows(card)
        review.find("amber", "the evidence", "The card holds no outcomes. Run validate on labelled rows to test it.")
        return _result(review, f"{size}. Nothing here shows how well it works.")

    tally, checks = _tally(card, card.samples[judged.sample].counts), Validation()
    review.figures |= {"sample": judged.sample, "rows": tally.rows, "bad_rate": tally.bads.sum() / tally.scores.sum()}
    review.figures |= ranking(tally)
    _review_ranking(review, tally, judged, checks)
    _review_pd(review, tally, checks)
    review_cutoff(review, tally, checks)
    if card.spec.weight:
        review.note(f"Counts and rates are weighted by {card.spec.weight!r}. Tests take the rows as the sample's size.")
    review.tables["scores"] = score_rows(card, judged.sample)
    rows = "held-out accounts" if judged.sample == "hold-out" else "accounts that it was fitted on"
    quality = auc_band(judged.auc).replace("fail", "below the usual bands")
    concerns = sum(finding.status != "green" for finding in review.findings)
    verdict = (
        f"{size}. On {tally.rows:,} {rows}, its power to tell goods from bads is {quality} "
        f"(AUC {judged.auc:.3f}, Gini {2 * judged.auc - 1:.3f}). "
        f"{concerns or 'No'} finding{'s need' if concerns > 1 else ' needs'} attention."
    )
    return _result(review, verdict)


def score_rows(card: Card, sample: str) -> Rows:
    counts = card.samples[sample].counts
    return [
        {"score": card.score_of(total), "goods": goods, "bads": bads}
        for total, goods, bads in zip(counts.totals, counts.goods, counts.bads, strict=True)
    ]


def _result(review: Review, verdict: str) -> Result:
    return review.result("validate", verdict, {}).replace(kind="fit")


def _review_ranking(review: Review, tally: Tally, judged: Development, checks: Validation) -> None:
    card, topic = review.card, "the ranking"
    if judged.auc < checks.min_auc:
        status: Status = "red" if has_enough(tally) and review.figures["auc_high"] < checks.min_auc else "amber"
        review.find(status, topic, f"The score ranks risk barely better than chance: its AUC is {judged.auc:.3f}.")
    if not has_enough(tally):
        review.find("amber", topic, f"The sample has under {FEW} goods or bads, so its figures can show little.")
    if judged.sample != "hold-out":
        review.find("amber", topic, "No hold-out tests the card, so every figure flatters it. Validate on other rows.")
        return
    train = _tally(card, card.samples.get("train, accepts only", card.samples["train"]).counts)
    before = Development("train", *auc_interval(train.goods, train.bads, train.rows_per_weight)[:2])
    p_value, status = fall(judged.auc, judged.error, before, checks)
    status = status if has_enough(tally) else "green"
    review.test("Fall in AUC from training", judged.auc, before.auc, p_value, status)
    text = f"Gini is {2 * judged.auc - 1:.3f} on the hold-out, against {2 * before.auc - 1:.3f} in training"
    if status == "green":
        review.note(f"{text}{': a fall that is small or within chance' * (judged.auc < before.auc)}.")
    else:
        review.find(status, topic, f"The card does worse on rows that it has not seen: {text}.")


def _review_pd(review: Review, tally: Tally, checks: Validation) -> None:
    card = review.card
    score = next(base for base in baselines(card) if base.name == SCORE)
    if not (tendency := card.spec.central_tendency):
        review_calibration(review, tally, score, checks)
        return
    # pd was moved off this sample's level on purpose, so testing it here would raise a false alarm.
    untested = Review(card, {"tests": []})
    review_calibration(untested, tally, score, checks)
    for name in (name for name in ("ratings", "bands") if name in untested.tables):
        review.tables[name] = [{key: row[key] for key in row if key in DESCRIPTIVE} for row in untested.tables[name]]
    review.note(f"PD is set to a long-run mean of {percent(tendency)}, so it is not tested against this sample.")


def _tally(card: Card, counts: ScoreCounts) -> Tally:
    scores, line = np.c_[counts.goods, counts.bads, np.zeros(len(counts.totals))], card.calibration
    return Tally(
        rows=counts.rows,
        labelled_rows=counts.rows,
        bad_rows=round(counts.rows * sum(counts.bads) / scores.sum()),  # an estimate, where rows have weights
        totals=np.array(counts.totals),
        scores=scores,
        bins=[],
        missing=[],
        points=[],
        pds=np.array([line.pd(card.score_of(total)) for total in counts.totals]) if line else None,
    )
