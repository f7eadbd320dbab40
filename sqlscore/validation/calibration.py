"""Calibration and concentration: forecast against outcome, overall, by rating and by band of the score."""

from math import nan
from typing import Any

import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks, Validation
from sqlscore.model.parts import Rows, rating_rows
from sqlscore.stats.calibration import (
    binomial,
    brier,
    hosmer_lemeshow,
    jeffreys,
    pluto_tasche,
    row_weight,
    spiegelhalter,
    upper_bound,
)
from sqlscore.stats.decisions import share, shares
from sqlscore.stats.grades import concentration, herfindahl
from sqlscore.stats.scores import Scores
from sqlscore.stats.stability import SCORE_BANDS, band_labels, banded, even_cuts, score_baseline
from sqlscore.validation.effective import class_weights, rows_per_weight
from sqlscore.validation.result import worst
from sqlscore.validation.review import Review, by_size, column, flagged, judge, percent, series

LEVEL = "the level of PD"


def rating_cuts(card: Card) -> tuple[int, ...]:
    return tuple(rating.min_total for rating in reversed(card.ratings) if rating.min_total is not None)


def development_shares(card: Card) -> np.ndarray:
    counts = column(rating_rows(card), "count")
    return shares(counts, counts.sum())


def levels(scores: Scores, cuts: tuple[int, ...], checks: Checks, tests: int = 1) -> Rows:
    """Observed against expected bads in each band, from the lowest up. Only too many bads raise the status."""
    labelled = scores.goods + scores.bads
    sums = np.array([banded(scores.totals, values, cuts) for values in (labelled, scores.bads, labelled * scores.pds)])
    tests *= int(np.count_nonzero(sums[0]))
    rows = []
    for count, bads, expected, scale in zip(*sums, rows_per_weight(scores, cuts), strict=True):
        pd = share(expected, count)
        row: dict[str, Any] = {"count": count, "bads": bads, "bad_rate": share(bads, count), "pd": pd}
        row |= {"binomial_p": nan, "correlated_p": nan, "jeffreys_p": nan, "status": "green"}
        if pd >= 0:
            observed = count * scale, bads * scale
            p_value = binomial(*observed, pd, checks.correlation)
            size = by_size(share(bads, expected) - 1, checks.pd_amber, checks.pd_red)
            row |= {"binomial_p": binomial(*observed, pd), "correlated_p": p_value if checks.correlation else nan}
            row |= {"jeffreys_p": jeffreys(*observed, pd), "status": judge(size, p_value, checks, tests)}
        rows.append(row)
    return rows


def band_cuts(card: Card, scores: Scores) -> tuple[int, ...]:
    base = score_baseline(card)
    return base.cuts if base else even_cuts(scores.totals, scores.weights, SCORE_BANDS)


def band_table(card: Card, scores: Scores, checks: Validation) -> Rows:
    base, cuts = score_baseline(card), band_cuts(card, scores)
    before = base.shares if base else [nan] * (len(cuts) + 1)
    return [
        {"band": label, "share": row["count"] / scores.weight, "development_share": old} | row
        for label, old, row in zip(band_labels(card, cuts), before, levels(scores, cuts, checks), strict=True)
    ]


def rating_table(card: Card, scores: Scores, checks: Validation) -> Rows:
    cuts, before = rating_cuts(card), development_shares(card)
    tested, scales = levels(scores, cuts, checks)[::-1], rows_per_weight(scores, cuts)[::-1]
    counts, bads = column(tested, "count"), column(tested, "bads")
    # Pluto-Tasche pools a rating with all riskier ones, which is every score below the rating's upper edge.
    upper_edges = [(), *((cut,) for cut in reversed(cuts))]
    pool_scales = np.array([rows_per_weight(scores, edge)[0] for edge in upper_edges])
    prudent = pluto_tasche(counts, bads, checks.confidence, checks.correlation, pool_scales)
    rows = []
    for place, rating in enumerate(rating_rows(card)):
        head = {"rating": rating["rating"], "min_score": rating["min_score"]}
        head |= {"share": counts[place] / counts.sum(), "development_share": before[place]}
        bound = upper_bound(
            counts[place] * scales[place], bads[place] * scales[place], checks.confidence, checks.correlation
        )
        status = tested[place].pop("status")
        rows.append(head | tested[place] | {"upper_bound": bound, "pluto_tasche": prudent[place], "status": status})
    return rows


def review_calibration(review: Review, scores: Scores, checks: Validation) -> None:
    card = review.card
    review.tables |= {"ratings": rating_table(card, scores, checks), "bands": band_table(card, scores, checks)}
    if card.ratings:
        _review_concentration(review, review.tables["ratings"], checks)
    if card.calibration:
        _review_level(review, scores, checks)
        _review_shape(review, scores, checks)
    else:
        review.note("The card has no PD, so its calibration was not tested.", "Import it with a scale to test that.")


def find_excess(review: Review, what: str, rows: dict[str, dict[str, Any]], max_named: int = 5) -> None:
    """One finding for all the ratings, bands, segments or periods whose levels show too many bads."""
    if high := flagged(rows):
        top = max(high, key=lambda name: rows[name]["bad_rate"] / rows[name]["pd"])
        where = f" in {top}" if len(high) > 1 else ""
        review.find(
            worst(rows[name]["status"] for name in high),
            LEVEL,
            f"More accounts went bad than forecast in {series(high, max_named, what)}: "
            f"{percent(rows[top]['bad_rate'])} against {percent(rows[top]['pd'])}{where}.",
        )


def _review_concentration(review: Review, ratings: Rows, checks: Validation) -> None:
    now, before = column(ratings, "share"), column(ratings, "development_share")
    index, p_value = concentration(now, before)
    status = judge("amber", p_value, checks)
    review.figures |= {"herfindahl": herfindahl(now), "concentration_index": index}
    review.test("Concentration index", index, concentration(before, None)[0], p_value, status)
    if status != "green":
        top = ratings[now.argmax()]
        review.find(
            status,
            "the concentration of ratings",
            f"Accounts crowd into fewer ratings than before: {top['rating']} holds {percent(top['share'])}, "
            f"against {percent(top['development_share'])} in development.",
        )


def _review_level(review: Review, scores: Scores, checks: Validation) -> None:
    """Test the overall bad rate against the mean PD, in both directions."""
    [row] = levels(scores, (), checks)
    rate, pd, high = row["bad_rate"], row["pd"], row["status"]
    size = row["count"] * rows_per_weight(scores, ())[0]
    goods_p = binomial(size, size * (1 - rate), 1 - pd, checks.correlation)
    low = judge(by_size(share(pd, rate) - 1, checks.pd_amber), goods_p, checks)
    review.figures |= {name: row[name] for name in ("pd", "binomial_p", "correlated_p", "jeffreys_p")}
    review.test("Bad rate above PD: binomial", rate, pd, row["binomial_p"], None if checks.correlation else high)
    if checks.correlation:
        review.test("Bad rate above PD: binomial with correlation", rate, pd, row["correlated_p"], high)
    review.test("Bad rate above PD: Jeffreys", rate, pd, row["jeffreys_p"])
    review.test("Bad rate below PD: binomial", rate, pd, goods_p, low)
    gap = f"{percent(rate)} of accounts went bad, against a forecast of {percent(pd)}"
    if high != "green":
        review.find(high, LEVEL, f"The card understates risk: {gap}. Consider recalibrating its PD.")
    elif low != "green":
        review.find(low, LEVEL, f"The card overstates risk: {gap}. Check that the outcomes have had time to mature.")
    else:
        review.note(f"Overall, {gap}: a gap that is small or within chance.")


def _spiegelhalter(scores: Scores, cuts: tuple[int, ...]) -> tuple[float, float]:
    """Spiegelhalter's test. A single score has too few rows to estimate their weight, so it uses its band's."""
    bands = np.searchsorted(cuts, scores.totals, side="right")
    good, bad = (np.nan_to_num(weights[bands]) for weights in class_weights(scores, cuts))
    return spiegelhalter(scores.weights, scores.bads, scores.pds, row_weight(good, bad, scores.pds))


def _review_shape(review: Review, scores: Scores, checks: Validation) -> None:
    """Test the PDs across ratings, or across score bands where the card has no ratings."""
    what = "rating" if len(review.card.ratings) > 1 else "band"
    rows = [row for row in review.tables[f"{what}s"] if row["count"]]
    find_excess(review, what, {row[what]: row for row in rows}, max_named=9)
    cuts = rating_cuts(review.card) if what == "rating" else band_cuts(review.card, scores)
    scales = rows_per_weight(scores, cuts)
    scale = scales[scales > 0][::-1] if what == "rating" else scales[scales > 0]  # ratings are listed best first
    rate = scores.bads.sum() / scores.weight
    counts, bads, pds = (column(rows, name) for name in ("count", "bads", "pd"))
    statistic, degrees_of_freedom, p_value = hosmer_lemeshow(counts * scale, bads * scale, pds)
    z, z_p = _spiegelhalter(scores, cuts)
    error = brier(scores.goods, scores.bads, scores.pds)
    # Hosmer-Lemeshow assumes independent defaults, so it gets no status when a correlation is given.
    misfit = by_size(share(np.abs(bads - counts * pds).sum(), counts @ pds), checks.pd_amber)
    status = None if checks.correlation else judge(misfit, p_value, checks)
    review.figures |= {"brier": error, "brier_constant": rate * (1 - rate)}
    review.figures |= {"hosmer_lemeshow_p": p_value, "spiegelhalter_p": z_p}
    review.test("Hosmer-Lemeshow", statistic, degrees_of_freedom, p_value, status)
    review.test("Spiegelhalter", z, 0, z_p)
    review.test("Brier score", error, rate * (1 - rate))
    if status == "amber" and LEVEL not in review.topics:
        review.find(status, LEVEL, f"Across the {what}s, bad rates differ from their PDs by more than chance explains.")
