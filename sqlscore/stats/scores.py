"""A sample's counts by total of points, and how well those totals rank it."""

from math import nan

import numpy as np

from sqlscore.model.card import Calibration, Card
from sqlscore.model.records import Record
from sqlscore.stats.decisions import share
from sqlscore.stats.delong import Auc, ClassRows, auc_interval
from sqlscore.stats.logit import probability
from sqlscore.stats.ranking import ks

FEW = 20  # with fewer effective goods or bads, an AUC's standard error is too rough to raise an alarm


class Scores(Record, frozen=True):
    totals: np.ndarray  # rising; the other arrays follow them
    goods: np.ndarray
    bads: np.ndarray
    weights: np.ndarray  # of all rows, with an outcome or without
    squares: np.ndarray  # sums of squared weights: a line each for goods, bads and rows without an outcome
    pds: np.ndarray
    rows: int
    labelled_rows: int
    bad_rows: int

    @property
    def weight(self) -> float:
        return self.weights.sum()

    @property
    def mean_total(self) -> float:
        return self.weights @ self.totals / self.weight

    @property
    def effective_rows(self) -> float:
        """Of all rows, with an outcome or without."""
        return kish(self.weight, self.squares.sum())

    @property
    def class_rows(self) -> ClassRows:
        """The effective rows of the goods and of the bads."""
        return kish(self.goods.sum(), self.squares[0].sum()), kish(self.bads.sum(), self.squares[1].sum())

    @property
    def has_both_classes(self) -> bool:
        return bool(self.goods.any() and self.bads.any())

    @property
    def has_enough(self) -> bool:
        return round(min(self.class_rows)) >= FEW

    @property
    def auc(self) -> Auc:
        return auc_interval(self.goods, self.bads, self.class_rows)

    @property
    def ks(self) -> float:
        return ks(self.goods, self.bads) if self.has_both_classes else nan

    @property
    def ks_total(self) -> int:
        """The lowest total above the point at which goods and bads are furthest apart."""
        gaps = np.abs(self.bads.cumsum() / self.bads.sum() - self.goods.cumsum() / self.goods.sum()).round(12)
        return int(self.totals[min(gaps.argmax() + 1, len(self.totals) - 1)])


def kish(weight: float, squares: float) -> float:
    """Kish's effective sample size: how many rows of equal weight would give as precise a mean."""
    # Rounded, so that equal weights give a whole number in any unit.
    return round(float(weight / squares * weight), 9) if squares else 0.0


def stored_scores(card: Card, sample: str) -> Scores:
    """One of the samples that a card holds counts of."""
    counts = card.samples[sample].counts
    totals, goods, bads = np.array(counts.totals), np.array(counts.goods), np.array(counts.bads)
    # If the card holds no effective rows, split its rows between goods and bads in proportion to their weight.
    by_weight = counts.rows * np.array([goods.sum(), bads.sum()]) / (goods + bads).sum()
    good_rows, bad_rows = counts.effective_rows or by_weight
    squares = [goods * share(goods.sum(), good_rows), bads * share(bads.sum(), bad_rows), np.zeros(len(totals))]
    return Scores(
        totals=totals,
        goods=goods,
        bads=bads,
        weights=goods + bads,
        squares=np.nan_to_num(squares),
        pds=pds_of(card, totals),
        rows=counts.rows,
        labelled_rows=counts.rows,
        bad_rows=round(bad_rows),  # an estimate, where rows have weights
    )


def pds_of(card: Card, totals: np.ndarray) -> np.ndarray:
    """NaN if the card has no pd."""
    return pds_on(card.calibration, totals / 10**card.decimals) if card.calibration else np.full(len(totals), nan)


def pds_on(line: Calibration, scores: np.ndarray) -> np.ndarray:
    return probability(line.intercept + line.slope * scores, farthest=700)  # the bound of the scoring SQL
