"""Validation: how a card does on labelled rows, against how it did in development."""

from math import nan
from typing import Any

import numpy as np
from scipy.special import ndtr

from sqlscore.errors import DataError, log
from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.model.options import Access, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.parts import Rows
from sqlscore.model.storage import Model, load
from sqlscore.stats.decisions import share
from sqlscore.stats.delong import auc_band
from sqlscore.stats.stability import NO_BASELINE, SCORE, banded, baselines, even_cuts
from sqlscore.validation.against import review_against
from sqlscore.validation.cutoffs import ks_cutoff, review_approvals, review_cutoff
from sqlscore.validation.drift import review_stability
from sqlscore.validation.outcomes import FEW, development, fall, has_enough, ranking, review_groups
from sqlscore.validation.ratings import review_calibration
from sqlscore.validation.result import Result, Status
from sqlscore.validation.review import Review, series, settings, worst
from sqlscore.validation.rows import grouping, labelled, outcome_spec, read_rows
from sqlscore.validation.tally import EVERYTHING, Tally, count
from sqlscore.validation.variables import review_variables
from sqlscore.warehouse.opening import open_source

TABLES = (
    "tests", "ratings", "bands", "variables", "bins", "confusion", "rates", "cutoffs", "segments", "swaps", "scores",
)  # fmt: skip
MOST_SCORES = 1000  # rows of the table that curves are drawn from


def validate(model: Model, data: Any, *, against: Model | None = None, **options: Any) -> Result:
    """Test a card's ranking, pd, stability and cut-off on labelled rows; `against` compares it with another card."""
    card, other = load(model), None if against is None else load(against)
    checks, access, reading = parse_options(options, Validation, Access, Reading)
    review = Review(card, {name: [] for name in TABLES})
    with open_source(data, access, reading) as source:
        spec = outcome_spec(card, source, checks)
        sample = labelled(read_rows(source, card.variables, spec.weight), spec)
        other_inputs = source.inputs(other.variables) if other else []
        for note in sample.notes:
            log.warning(note)
        by = grouping(source, checks)
        tally, groups = count(card, sample, by)
        if not tally.has_both_classes:
            lacking = "bads" if tally.goods.any() else "goods"
            raise DataError(
                f"Target {spec.target!r} shows no {lacking}. Check --bad, or use monitor, which needs none."
            )

        _review_ranking(review, tally, checks)
        _review_population(review, tally, checks)
        review_cutoff(review, tally, checks)
        if other:
            review_against(review, sample, other, other_inputs, checks)
    if by:
        _review_segments(review, groups, checks, dated=bool(by.period))
    for note in sample.notes:
        review.note(note)
    if spec.weight:
        review.note(f"Figures are weighted by {spec.weight!r}. Tests take the number of rows as the sample's size.")
    review.tables["scores"] = _score_rows(card, tally)
    return review.result(
        "validate", _verdict(review), settings(checks, reading, model=model, data=data, against=against)
    )


def _review_ranking(review: Review, tally: Tally, checks: Validation) -> None:
    card, figures, before = review.card, ranking(tally), development(review.card)
    auc, error, gini = figures["auc"], figures["auc_std_error"], figures["gini"]
    review.figures |= {"rows": tally.rows, "bads": tally.bads.sum()} | figures
    review.figures |= {"count": tally.scores.sum(), "bad_rate": tally.bads.sum() / tally.scores.sum()}
    review.figures |= {"auc_band": auc_band(auc), "development_auc": before.auc if before else None}
    review.figures["ks_score"] = card.score_of(ks_cutoff(tally.totals, tally.goods, tally.bads))

    enough = has_enough(tally)
    weak: Status = "green" if auc >= checks.min_auc else "amber"
    weak = "red" if enough and figures["auc_high"] < checks.min_auc else weak
    review.test("AUC", auc, checks.min_auc, None, weak)
    review.test("Gini", gini, 2 * before.auc - 1 if before else None, None)
    review.test("KS", figures["ks"], card.samples[before.sample].ks if before else None, None)
    if weak != "green":
        how = "backwards: higher scores go bad more often" if figures["auc_high"] < 0.5 else "barely better than chance"
        how = "less well than required" if auc >= 0.6 else how
        review.find(weak, "the ranking", f"The score ranks risk {how}. Its AUC is {auc:.3f}, below {checks.min_auc:g}.")
    if not enough:
        text = f"The data has {tally.bad_rows:,} bads and {tally.rows - tally.bad_rows:,} goods"
        review.find("amber", "the size of the sample", f"{text}. With fewer than {FEW} of each, tests can show little.")
    if before:
        p_value, status = fall(auc, error, before, checks)
        status = status if enough else "green"
        review.test("Fall in AUC", auc, before.auc, p_value, status)
        review.test("Fall in AUC, development taken as exact", auc, before.auc, ndtr(share(auc - before.auc, error)))
        text = f"Gini is {gini:.3f}, against {2 * before.auc - 1:.3f} in development ({before.sample})"
        if status != "green":
            review.find(status, "the ranking", f"The score ranks risk less well than it did: {text}.")
        else:
            review.note(f"{text}{': a fall that is small or within chance' * (auc < before.auc)}.")
    if _is_development_data(card, tally):
        review.note("These look like the rows that the card was fitted on, which flatter it. Validate on later ones.")


def _is_development_data(card: Card, tally: Tally) -> bool:
    parts = [card.samples[name].counts for name in ("train", "hold-out") if name in card.samples]
    totals = set().union(*(part.totals for part in parts))
    return tally.rows == sum(part.rows for part in parts) and totals == set(tally.totals.tolist())


def _review_population(review: Review, tally: Tally, checks: Validation) -> None:
    bases = baselines(review.card)
    score = next((base for base in bases if base.name == SCORE), None)
    review_calibration(review, tally, score, checks)
    stability = review_stability(review, bases, {EVERYTHING: tally}, checks)
    review_variables(review, tally, stability, checks)
    review.figures["psi"] = stability[0]["psi"] if score else nan
    if score:
        review.test("PSI of the score", stability[0]["psi"], checks.psi_amber, None, stability[0]["status"])
    elif not bases:
        review.note(NO_BASELINE)


def _review_segments(review: Review, groups: dict[str, Tally], checks: Validation, dated: bool) -> None:
    outcomes = review_groups(review, groups, checks, "period" if dated else "segment")
    approvals = review_approvals(review, groups, checks)
    for name, tally in groups.items():
        status = worst([outcomes[name].pop("status"), approvals[name].pop("status")])
        row = {"segment": name, "rows": tally.rows} | outcomes[name] | approvals[name]
        review.tables["segments"].append(row | {"status": status})


def _score_rows(card: Card, tally: Tally) -> Rows:
    """Goods and bads by rising score. Where scores are very many, a row runs from its score up to the next row's."""
    many = len(tally.totals) > MOST_SCORES
    cuts = even_cuts(tally.totals, tally.weights, MOST_SCORES) if many else tuple(tally.totals[1:].tolist())
    goods, bads = (banded(tally.totals, values, cuts) for values in (tally.goods, tally.bads))
    return [
        {"score": card.score_of(int(total)), "goods": good, "bads": bad}
        for total, good, bad in zip(np.r_[tally.totals[0], cuts], goods, bads, strict=True)
    ]


def _verdict(review: Review) -> str:
    figures = review.figures
    quality = "very weak" if figures["auc_band"] == "fail" else figures["auc_band"]
    lacking = [
        name for name, figure in (("PD", "pd"), ("score's stability", "psi")) if not figures.get(figure, nan) >= 0
    ]
    untested = f" Its {series(lacking)} could not be tested." if lacking else ""
    return (
        f"On {figures['rows']:,} accounts, the card's power to tell goods from bads is {quality} "
        f"(AUC {figures['auc']:.3f}, Gini {figures['gini']:.3f}). {review.concerns()}{untested}"
    )
