"""Simulated books whose true PD is known, sampled and weighted in several ways."""

import numpy as np
from scipy.special import expit

from sqlscore.stats.scores import Scores

DESIGNS = ("equal", "case-control", "uneven", "by score")


def true_pd(totals):
    return expit(-4.3 - (totals - 50) / 12)


def draw(rng, design, risk=1.0, size=30_000):
    """Totals, outcomes and weights of a sample from a book of `size` rows, with `risk` times the forecast's bads."""
    totals = rng.normal(50, 10, size).round().astype(int)
    bad = rng.random(size) < risk * true_pd(totals)
    chance = {
        "equal": np.full(size, 0.2),
        "case-control": np.where(bad, 1, 0.02),
        "uneven": np.full(size, 0.2),
        "by score": np.where(totals < 42, 0.8, 0.1),
    }[design]
    weights = rng.lognormal(0, 1, size) if design == "uneven" else 1 / chance
    kept = rng.random(size) < chance
    return totals[kept], bad[kept], weights[kept]


def scores_of(totals, bad, weights):
    levels, places = np.unique(totals, return_inverse=True)
    goods, bads, *squares = (np.bincount(places, weights**power * side) for power in (1, 2) for side in (~bad, bad))
    return Scores(
        totals=levels,
        goods=goods,
        bads=bads,
        weights=goods + bads,
        squares=np.array([*squares, np.zeros(len(levels))]),
        pds=true_pd(levels),
        rows=len(bad),
        labelled_rows=len(bad),
        bad_rows=int(bad.sum()),
    )
