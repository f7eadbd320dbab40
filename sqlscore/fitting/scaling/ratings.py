"""The cuts between ratings."""

import math

import numpy as np

from sqlscore.model.card import Card, Rating
from sqlscore.stats.ratings import BELL, cuts_by_share


def with_ratings(card: Card) -> Card:
    """Ratings by the spec's rule. A card that lacks the pd or the rows that the rule needs gets none."""
    rule, units = card.spec.ratings, 10**card.decimals
    if rule.min_scores is not None:
        cuts = [math.ceil(round(score * units, 6)) for score in rule.min_scores]
    elif rule.max_pds is not None and card.calibration:
        scores = [
            (math.log(pd / (1 - pd)) - card.calibration.intercept) / card.calibration.slope for pd in rule.max_pds
        ]
        cuts = [math.ceil(round(min(max(score * units, -1e12), 1e12), 6)) for score in scores]
    elif rule.max_pds is None and "train" in card.samples:
        counts = card.samples["train"].counts
        shares = rule.shares or (BELL if len(rule.names) == len(BELL) else [1] * len(rule.names))
        cuts = cuts_by_share(np.array(counts.totals), np.add(counts.goods, counts.bads), counts.rows, shares)
    else:
        return card
    ratings = (Rating(name=name, min_total=cut) for name, cut in zip(rule.names, [*cuts, None], strict=False))
    return card.replace(ratings=tuple(ratings))
