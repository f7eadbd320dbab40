"""Two cards on the same rows: which ranks better, and whose decisions would change."""

import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_pairs
from sqlscore.stats.decisions import from_each_up, shares
from sqlscore.stats.delong import ClassRows, paired_test
from sqlscore.stats.ranking import ranked
from sqlscore.validation.cutoffs import approved_at
from sqlscore.validation.review import Review, judge, percent, table
from sqlscore.warehouse.engine import Column

SETS = ("approved by both", "swap-in", "swap-out", "declined by both")


@step("Comparing with the other card")
def review_against(
    review: Review, sample: Sample, class_rows: ClassRows, other: Card, inputs: list[Column], checks: Validation
) -> None:
    """`inputs` feed the other card's variables."""
    card = review.card
    scorers = [(scorer.variables, scorer.bounds) for scorer in (card, other)]
    ours, theirs, _, goods, bads = count_pairs(sample, scorers, [*sample.columns.values(), *inputs]).T

    difference, z, p_value = paired_test(ours, theirs, goods, bads, class_rows)
    auc = review.figures["auc"]
    status = judge("amber" if difference < 0 else "green", p_value, checks)
    review.figures |= {"against": other.fingerprint, "against_auc": auc - difference}
    review.figures |= {"against_z": z, "against_p": p_value}
    review.test("AUC against the other card: paired DeLong", auc, auc - difference, p_value, status)
    better = "better than" if difference > 0 else "worse than"
    review.find(
        status,
        "the comparison with the other card",
        f"This card ranks risk {better if p_value < checks.p_amber else 'no differently, beyond chance, from'} the "
        f"other: AUC {auc:.3f} against {auc - difference:.3f}.",
    )
    _review_swaps(review, other, approved_at(card, ours, review.figures["cutoff"]), theirs, goods, bads)


def _review_swaps(
    review: Review, other: Card, approved: np.ndarray, totals: np.ndarray, goods: np.ndarray, bads: np.ndarray
) -> None:
    """Tabulate the swap sets. The other card gets the cut-off that comes nearest to this card's approval rate."""
    counts = goods + bads
    levels, places = ranked(totals)
    reached = from_each_up(np.bincount(places, counts))
    nearest = np.abs(reached - counts[approved].sum()).argmin()
    cutoff = int(np.r_[levels, levels[-1] + 1][nearest])
    sets = 2 * ~approved + (totals < cutoff)  # a place in SETS
    sizes, bads = np.bincount(sets, counts, len(SETS)), np.bincount(sets, bads, len(SETS))
    rows = table(set=SETS, count=sizes, share=sizes / sizes.sum(), bads=bads, bad_rate=shares(bads, sizes))
    review.tables["swaps"] = rows
    review.figures |= {"against_cutoff": other.score_of(cutoff), "against_approval_rate": reached[nearest] / reached[0]}
    gained, lost = rows[1:3]
    if gained["count"] and lost["count"]:
        review.note(
            f"At the nearest equal approval rate, this card approves {percent(gained['share'])} of accounts that the "
            f"other declines, of which {percent(gained['bad_rate'])} went bad, and declines {percent(lost['share'])} "
            f"that the other approves, of which {percent(lost['bad_rate'])} went bad."
        )
