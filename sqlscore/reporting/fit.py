"""A fit as a Result: the validation tests, run on the hold-out counts that the card stores."""

from sqlscore.errors import counted
from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.model.parts import performance_rows, rating_rows
from sqlscore.stats.delong import auc_band
from sqlscore.stats.scores import Scores, stored_scores
from sqlscore.validation.calibration import band_table, rating_table, review_calibration
from sqlscore.validation.cutoffs import review_cutoff
from sqlscore.validation.ranking import TRAINING, development, review_ranking, score_rows
from sqlscore.validation.result import Result, Status
from sqlscore.validation.review import Review, percent

STATUSES: dict[str, Status] = {"critical": "red", "warning": "amber", "info": "green"}
DESCRIPTIVE = ("rating", "band", "min_score", "share", "development_share", "count", "bads", "bad_rate", "pd")


def fit_result(card: Card) -> Result:
    review, checks = Review("fit", card, ("performance", "tests", "bands", "ratings")), Validation()
    review.tables["performance"] = performance_rows(card)
    size = f"The card has {counted(len(card.variables), 'variable')}"
    if not (sample := development(card)):
        review.tables["ratings"] = rating_rows(card)
        _add_findings(review)
        review.find("amber", "the evidence", "The card holds no outcomes. It needs validating on labelled rows.")
        return review.result(f"{size}. Nothing here shows how well it works.", {})

    scores, held_out = stored_scores(card, sample), sample == "hold-out"
    review.figures["sample"] = sample
    review_ranking(review, scores, development(card, TRAINING) if held_out else None, checks)
    _review_pd(review, scores, checks)
    review_cutoff(review, scores, checks)
    if card.spec.weight:
        review.note(
            f"Counts and rates are weighted by {card.spec.weight!r}. Tests rest on the effective number of rows."
        )
    review.tables["scores"] = score_rows(card, scores)
    if not held_out:
        review.withhold_statuses("No hold-out tests the card, so its figures are in-sample, and get no status.")
    _add_findings(review)
    auc, concerns = scores.auc, sum(finding.status in ("amber", "red") for finding in review.findings)
    verdict = (
        f"{size}. On {scores.rows:,} {'held-out accounts' if held_out else 'accounts that it was fitted on'}, "
        f"its power to tell goods from bads is {auc_band(auc.value).replace('fail', 'below the usual bands')} "
        f"(AUC {auc.value:.3f}, Gini {auc.gini:.3f}). "
        f"{concerns or 'No'} finding{'s need' if concerns > 1 else ' needs'} attention."
    )
    return review.result(verdict, {})


def _add_findings(review: Review) -> None:
    for finding in review.card.findings:
        review.find(STATUSES[finding.severity], "the card", finding.message)


def _review_pd(review: Review, scores: Scores, checks: Validation) -> None:
    if not (tendency := review.card.spec.central_tendency):
        review_calibration(review, scores, checks)
        return
    # pd was moved off this sample's level on purpose, so testing it here would raise a false alarm.
    for name, tabulate in (("ratings", rating_table), ("bands", band_table)):
        rows = tabulate(review.card, scores, checks)
        review.tables[name] = [{key: row[key] for key in row if key in DESCRIPTIVE} for row in rows]
    review.note(f"PD is set to a long-run mean of {percent(tendency)}, so it is not tested against this sample.")
