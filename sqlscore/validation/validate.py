"""Validation: how a card does on labelled rows, against how it did in development."""

from math import isnan, nan
from typing import Any

from sqlscore.errors import DataError
from sqlscore.model.checks import Validation
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.stats.stability import IMPORT_WITH_DATA, NO_BASELINE, SCORE, baselines
from sqlscore.validation.against import review_against
from sqlscore.validation.calibration import review_calibration
from sqlscore.validation.counts import EVERYTHING, GroupCounts, count_groups
from sqlscore.validation.cutoffs import review_cutoff
from sqlscore.validation.drift import review_stability
from sqlscore.validation.grouping import grouping
from sqlscore.validation.groups import review_segments
from sqlscore.validation.in_sample import WHY_NO_STATUS, in_sample_groups
from sqlscore.validation.ranking import development, review_ranking, score_rows
from sqlscore.validation.result import Result
from sqlscore.validation.review import Review, series, settings
from sqlscore.validation.rows import read_rows
from sqlscore.validation.variables import review_variables
from sqlscore.warehouse.opening import open_source

TABLES = (
    "tests", "ratings", "bands", "variables", "bins", "confusion", "rates", "cutoffs", "segments", "swaps", "scores",
)  # fmt: skip
MAX_SCORES = 1000  # rows of the table that curves are drawn from


def validate(model: Model, data: Any, *, against: Model | None = None, **options: Any) -> Result:
    """Test a card on labelled rows: its ranking, its PD, its stability since development, and its cut-off.

    Args:
        model: A card, or the path of a saved one.
        data: Rows with outcomes: a file's path, a frame, or with `db` a table's name or a SELECT.
        against: Another card, to compare with on the same rows.

    Returns:
        A Result, with a `status` of green, amber or red, a `verdict` and `findings`. `result["auc"]` gives a figure,
        and `result["ratings"]` a table. Rows that the card was fitted on get their figures, but no status.
    """
    card, other = load(model), None if against is None else load(against)
    checks, access, reading = parse_options(options, Validation, Access, Reading)
    refuse_overwriting(access.log_sql, model, against)
    review = Review("validate", card, TABLES)
    with open_source(data, access, reading) as source:
        sample, spec = read_rows(source, card, checks, labelled_only=True)
        other_inputs = source.inputs(other.variables) if other else []
        by = grouping(source, checks, data)
        counts, groups = count_groups(card, sample, by)
        if not counts.has_both_classes:
            lacking = "bads" if counts.goods.any() else "goods"
            raise DataError(
                f"Target {spec.target!r} shows no {lacking}. Check --bad, or use monitor, which needs none."
            )

        review_ranking(review, counts, development(card), checks)
        review_calibration(review, counts, checks)
        _review_population(review, counts, checks)
        review_cutoff(review, counts, checks)
        if other:
            review_against(review, sample, counts.class_rows, other, other_inputs, checks)
    if by:
        review.tables["segments"] = review_segments(review, groups, checks, "period" if by.period else "segment")
    for note in sample.notes:
        review.note(note.message, note.remedy)
    if spec.weight:
        review.note(f"Figures are weighted by {spec.weight!r}. Tests rest on the effective number of rows.")
    review.tables["scores"] = score_rows(card, counts, MAX_SCORES)
    review.figures["in_sample"] = False
    if in_sample_groups(card, {EVERYTHING: counts}):
        review.withhold_statuses(f"The figures are in-sample: {WHY_NO_STATUS}", "Run validate on later rows.")
    return review.result(_verdict(review), settings(checks, reading, model=model, data=data, against=against))


def _review_population(review: Review, counts: GroupCounts, checks: Validation) -> None:
    bases = baselines(review.card)
    stability = review_stability(review, bases, {EVERYTHING: counts}, checks)
    review_variables(review, counts, stability, checks)
    review.figures["psi"] = nan
    if not bases:
        review.note(NO_BASELINE, IMPORT_WITH_DATA)
    elif bases[0].name == SCORE:
        review.figures["psi"] = stability[0]["psi"]
        review.test("PSI of the score", stability[0]["psi"], checks.psi_amber, status=stability[0]["status"])


def _verdict(review: Review) -> str:
    figures = review.figures
    quality = "very weak" if figures["auc_band"] == "fail" else figures["auc_band"]
    needed = {"pd": "PD", "psi": "score's stability"}
    lacking = [words for name, words in needed.items() if isnan(figures.get(name, nan))]
    untested = f" Its {series(lacking)} could not be tested." if lacking else ""
    if figures["in_sample"]:
        return (
            f"These {figures['rows']:,} accounts are, wholly or mostly, those that the card was fitted on. Its figures "
            f"on them (AUC {figures['auc']:.3f}, Gini {figures['gini']:.3f}) are in-sample, so they get no status."
        )
    return (
        f"On {figures['rows']:,} accounts, the card's power to tell goods from bads is {quality} "
        f"(AUC {figures['auc']:.3f}, Gini {figures['gini']:.3f}). {review.concerns()}{untested}"
    )
