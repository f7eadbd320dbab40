"""The effect of a cut-off: approvals, bad rates and profit."""

from math import ceil, log, nan

import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.stats.decisions import confusion, from_each_up, shares
from sqlscore.stats.scores import Scores, stored_scores
from sqlscore.stats.stability import even_cuts
from sqlscore.validation.ranking import development
from sqlscore.validation.review import Review, percent, table

STEPS = 20
ILLUSTRATIVE = "best KS"


def approved_at(card: Card, totals: np.ndarray, cutoff: float) -> np.ndarray:
    return totals / 10**card.decimals >= cutoff


def review_cutoff(review: Review, scores: Scores, checks: Validation) -> None:
    cutoff, origin = _choose(review.card, scores, checks)
    approved = approved_at(review.card, scores.totals, cutoff)
    goods, bads = (
        np.array([counts_by_score[approved].sum(), counts_by_score[~approved].sum()])
        for counts_by_score in (scores.goods, scores.bads)
    )
    counts, bad_rates = goods + bads, shares(bads, goods + bads)
    rates, rate = confusion(goods[1], bads[1], goods[0], bads[0], checks.beta), counts[0] / scores.weight
    decisions = ["approved", "declined"]
    review.tables["confusion"] = table(decision=decisions, count=counts, goods=goods, bads=bads, bad_rate=bad_rates)
    review.tables["rates"] = table(rate=rates.keys(), value=rates.values())
    review.figures |= {"cutoff": cutoff, "cutoff_origin": origin, "approval_rate": rate} | rates
    why = {ILLUSTRATIVE: " (an illustration)", "break-even": " (break-even)"}
    outcome = f"; {percent(bad_rates[0])} of those went bad" if rate else ""
    review.note(
        f"A cut-off of {cutoff:g}{why.get(origin, '')} approves {percent(rate)} of accounts{outcome}. "
        f"It declines {percent(rates['tpr'])} of the bads and {percent(rates['fpr'])} of the goods.",
        "Give --cutoff for your own." if origin == ILLUSTRATIVE else None,
    )
    _tabulate(review, scores, checks, chosen=int(np.count_nonzero(~approved)))


def _choose(card: Card, scores: Scores, checks: Validation) -> tuple[float, str]:
    """The cut-off and where it came from.

    If nobody gave one, it is taken from the training rows where possible, since one chosen on the rows being tested
    would flatter the card.
    """
    if checks.cutoff is not None:
        return checks.cutoff, "given"
    if card.spec.cutoff is not None:
        return card.spec.cutoff, "model"
    if checks.gain and checks.loss and (line := card.calibration):
        score = (log(checks.gain / checks.loss) - line.intercept) / line.slope
        return card.score_of(ceil(score * 10**card.decimals)), "break-even"
    basis = stored_scores(card, "train") if development(card, ("train",)) else scores
    return card.score_of(basis.ks_total), ILLUSTRATIVE


def _tabulate(review: Review, scores: Scores, checks: Validation, chosen: int) -> None:
    """Tabulate cut-offs at even steps, with the chosen one and the most profitable one.

    A cut-off is held as the index, in `scores.totals`, of the lowest total that it approves.
    """
    card, totals = review.card, scores.totals
    goods, bads = from_each_up(scores.goods), from_each_up(scores.bads)
    counts, profits = goods + bads, goods * (checks.gain or nan) - bads * (checks.loss or nan)
    places = {0, chosen, len(totals), *np.searchsorted(totals, even_cuts(totals, scores.weights, STEPS))}
    if checks.gain:
        places.add(best := profits[:-1].argmax())
        review.figures["profit"] = profits[chosen]
        review.figures |= {"best_cutoff": card.score_of(totals[best]), "best_profit": profits[best]}
    at, above = sorted(places)[:-1], sorted(places)[1:]
    review.tables["cutoffs"] = table(
        cutoff=map(card.score_of, totals[at]),
        approved=counts[at],
        approval_rate=counts[at] / counts[0],
        bad_rate=shares(bads[at], counts[at]),
        bads_declined=1 - bads[at] / bads[0],
        goods_declined=1 - goods[at] / goods[0],
        marginal_bad_rate=shares(bads[at] - bads[above], counts[at] - counts[above]),
        profit=profits[at],
    )
