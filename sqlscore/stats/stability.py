"""How far later rows have moved from those that a card was built on."""

from itertools import pairwise

import numpy as np
from scipy.special import chdtri

from sqlscore.errors import ModelError
from sqlscore.model.bins import Bin
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.stats.scores import Scores, stored_scores
from sqlscore.stats.woe import divergence

SCORE = "score"
SCORE_BANDS = 10
NO_BASELINE = "This card holds no counts of its development rows to compare with."
IMPORT_WITH_DATA = "Import it again with --data."


class Baseline(Record, frozen=True):
    """The development rows' distribution over a variable's bins, or over bands of the score."""

    name: str
    index: int  # the variable's place in the card; the score comes after the last
    labels: list[str]
    counts: np.ndarray  # weighted, and scaled to add up to the effective rows
    mean: float  # points
    cuts: tuple[int, ...] = ()  # the totals at which the score's bands begin

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def psi(self, counts: np.ndarray) -> float:
        """The PSI of `counts`. They must be in effective rows, so that the 0.5 added to an empty bin is half a row."""
        return max(divergence(self.counts, counts), 0.0)

    def critical(self, chance: float) -> float:
        """The critical chi-square value. By chance, PSI exceeds it times (1/rows + 1/later rows) this often."""
        return float(chdtri(max(np.count_nonzero(self.counts) - 1, 1), chance))


def score_baseline(card: Card) -> Baseline | None:
    if "train" not in card.samples:
        return None
    train = stored_scores(card, "train")
    cuts = even_cuts(train.totals, train.weights, SCORE_BANDS)
    counts = banded(train.totals, train.weights, cuts) * train.effective_rows / train.weight
    return Baseline(SCORE, len(card.variables), band_labels(card, cuts), counts, train.mean_total, cuts)


def baselines(card: Card) -> list[Baseline]:
    """The score's and each variable's, as far as the card holds counts."""
    bases = [score] if (score := score_baseline(card)) else []
    train = weighted_training(card)
    for index, variable in enumerate(card.variables):
        weights = np.array([bin_.count for bin_ in variable.bins])
        if weights.any():
            rows = train.effective_rows if train else sum(bin_.rows for bin_ in variable.bins) or weights.sum()
            labels, mean = [bin_.label for bin_ in variable.bins], float(np.average(variable.points, weights=weights))
            bases.append(Baseline(shown_name(variable.name), index, labels, weights * rows / weights.sum(), mean))
    return bases


def weighted_training(card: Card) -> Scores | None:
    """The training rows, if the card holds their effective number. Its bins count those same rows."""
    train = card.samples.get("train")
    return stored_scores(card, "train") if train and train.counts.effective_rows else None


def required_baselines(card: Card) -> list[Baseline]:
    if not (bases := baselines(card)):
        raise ModelError(f"{NO_BASELINE} {IMPORT_WITH_DATA}")
    return bases


def chance_each(chance: float, checks: int) -> float:
    """The chance of a false alarm for each of a period's checks (Bonferroni). 1 turns the allowance off."""
    return chance / checks if chance < 1 else 1.0


def shown_name(name: str) -> str:
    """A variable's name in a table that also has a row for the score. Scoring renames it the same way."""
    return f"input_{name}" if name == SCORE else name


def even_cuts(totals: np.ndarray, weights: np.ndarray, bands: int) -> tuple[int, ...]:
    """The cuts between about this many bands of equal weight. Each is a band's lowest total, so no tie is split."""
    totals, weights = totals[weights > 0], weights[weights > 0]
    middles = np.round((weights.cumsum() - weights / 2) / weights.sum() * bands, 9).astype(int).clip(0, bands - 1)
    return tuple(totals[1:][np.diff(middles) > 0].tolist())


def banded(totals: np.ndarray, values: np.ndarray, cuts: tuple[int, ...]) -> np.ndarray:
    """Sums by band, from the lowest up."""
    return np.bincount(np.searchsorted(cuts, totals, side="right"), values, len(cuts) + 1)


def band_labels(card: Card, cuts: tuple[int, ...]) -> list[str]:
    edges = pairwise([None, *map(card.score_of, cuts), None])
    return [Bin(kind="range", low=low, high=high).label for low, high in edges]
