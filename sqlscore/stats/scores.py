"""A sample's counts by total of points, and how well those totals rank it."""

from math import nan

import numpy as np

from sqlscore.model.card import Calibration, Card
from sqlscore.model.records import Record
from sqlscore.stats.decisions import share
from sqlscore.stats.delong import Auc, auc_interval
from sqlscore.stats.logit import probability
from sqlscore.stats.ranking import ks

FEW = 20  # with fewer goods or bads, an AUC's standard error is too rough to raise an alarm


class Scores(Record, frozen=True):
    totals: np.ndarray  # rising; the other arrays follow them
    goods: np.ndarray
    bads: np.ndarray
    weights: np.ndarray  # of all rows, with an outcome or without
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
    def rows_per_weight(self) -> float:
        """What turns the weights of goods and bads back into rows, wherever a test needs a sample size."""
        return share(self.labelled_rows, (self.goods + self.bads).sum())

    @property
    def has_both_classes(self) -> bool:
        return bool(self.goods.any() and self.bads.any())

    @property
    def has_enough(self) -> bool:
        return self.has_both_classes and min(self.bad_rows, self.labelled_rows - self.bad_rows) >= FEW

    @property
    def auc(self) -> Auc:
        return auc_interval(self.goods, self.bads, self.rows_per_weight)

    @property
    def ks(self) -> float:
        return ks(self.goods, self.bads) if self.has_both_classes else nan

    @property
    def ks_total(self) -> int:
        """The lowest total above the point at which goods and bads are furthest apart."""
        gaps = np.abs(self.bads.cumsum() / self.bads.sum() - self.goods.cumsum() / self.goods.sum()).round(12)
        return int(self.totals[min(gaps.argmax() + 1, len(self.totals) - 1)])


def stored_scores(card: Card, sample: str) -> Scores:
    """One of the samples that a card holds counts of."""
    counts = card.samples[sample].counts
    totals, goods, bads = np.array(counts.totals), np.array(counts.goods), np.array(counts.bads)
    bad_rows = round(counts.rows * bads.sum() / (goods + bads).sum())  # an estimate, where rows have weights
    return Scores(totals, goods, bads, goods + bads, pds_of(card, totals), counts.rows, counts.rows, bad_rows)


def pds_of(card: Card, totals: np.ndarray) -> np.ndarray:
    """NaN if the card has no pd."""
    return pds_on(card.calibration, totals / 10**card.decimals) if card.calibration else np.full(len(totals), nan)


def pds_on(line: Calibration, scores: np.ndarray) -> np.ndarray:
    return probability(line.intercept + line.slope * scores, farthest=700)  # the bound of the scoring SQL
