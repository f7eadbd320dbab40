"""One model on one hold-out, and a row of figures from such trials."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sqlscore.fitting.resampling.hashed import expressions, narrowed
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_pairs
from sqlscore.stats.decisions import confusion
from sqlscore.stats.delong import Z_95, ClassRows, auc_band, auc_interval, paired_test
from sqlscore.stats.histogram import BADS, GOODS, weight
from sqlscore.stats.logit import p_value
from sqlscore.stats.ranking import ranked
from sqlscore.stats.scores import kish, pds_of

NOISE = 0.05  # a difference with a higher p-value is called noise


class Trial(Record, frozen=True):
    """Hold-out counts for each pair of scores: this model's, and that of the same method without resampling."""

    counts: np.ndarray
    scores: np.ndarray
    declined: np.ndarray
    variables: int
    class_rows: ClassRows | None  # None where rows have no weights
    threshold: float | None = None
    pds: np.ndarray | None = None
    base_scores: np.ndarray | None = None

    def area(self) -> tuple[float, float]:
        """The AUC and its standard error."""
        ranks = ranked(self.scores)[1]
        goods, bads = (np.bincount(ranks, self.counts[:, side]) for side in (GOODS, BADS))
        return auc_interval(goods, bads, self.class_rows)[:2]

    def gain(self) -> tuple[float, float]:
        """The AUC minus the baseline's, and the standard error of that difference."""
        assert self.base_scores is not None
        goods, bads = self.counts[:, GOODS], self.counts[:, BADS]
        difference, z, _ = paired_test(self.scores, self.base_scores, goods, bads, self.class_rows)
        return difference, difference / z if z else 0.0


def side(sample: Sample, held: bool) -> Sample:
    """The held-out rows alone, or the others."""
    return narrowed(sample.replace(held=None), expressions(sample).equals(sample.held, int(held)))


@step("Counting the held-out rows")
def count_class_rows(held: Sample) -> ClassRows | None:
    """The effective goods and bads, where rows have weights."""
    if not held.weight:
        return None
    sums = held.numbers("validate/class_weights").reshape(-1, 3)
    rows = {int(outcome): kish(total, squares) for outcome, total, squares in sums}
    return rows.get(0, 0.0), rows.get(1, 0.0)


@step("Testing on held-out rows")
def try_card(held: Sample, card: Card | None, base: Card | None, is_base: bool, threshold: float) -> Trial:
    """Score the held-out rows with a card and its baseline. None, for a fit with no variable, scores all rows alike."""
    scorers = [(model.variables, model.bounds) if model else ((), None) for model in (None if is_base else base, card)]
    columns = [held.columns[variable.name] for variables, _ in scorers for variable in variables]
    table = count_pairs(held, scorers, columns)
    counts, totals, base_totals = table[:, 2:], table[:, 1], None if is_base else table[:, 0]
    class_rows = count_class_rows(held)
    if card is None or card.calibration is None:
        return Trial(counts, totals, np.zeros(len(totals), bool), 0, class_rows, threshold, None, base_totals)
    pds = pds_of(card, totals)
    return Trial(counts, totals, pds >= threshold, len(card.variables), class_rows, threshold, pds, base_totals)


def figures(trials: Sequence[Trial], beta: float) -> dict[str, Any]:
    """A row of the comparison table. Over several folds, AUCs are averaged and decisions pooled."""
    area, error = _mean([trial.area() for trial in trials])
    low, high = np.clip([area - Z_95 * error, area + Z_95 * error], 0, 1).tolist()
    counts = np.concatenate([trial.counts for trial in trials])
    declined = np.concatenate([trial.declined for trial in trials])
    (_, goods_declined, bads_declined), (_, goods, bads) = counts[declined].sum(axis=0), counts[~declined].sum(axis=0)
    rates = confusion(goods_declined, bads_declined, goods, bads, beta)
    thresholds = [trial.threshold for trial in trials if trial.threshold is not None]
    pds = [np.average(trial.pds, weights=weight(trial.counts)) for trial in trials if trial.pds is not None]
    row = {"auc": area, "auc_low": low, "auc_high": high, "band": auc_band(area), "gini": 2 * area - 1}
    row |= {name: rates[name] for name in ("precision", "recall", "f1", "f_beta", "balanced_accuracy")}
    row |= {name: rates[name] for name in ("tpr", "fnr", "fpr", "tnr")}
    row |= {
        "threshold": float(np.mean(thresholds)) if thresholds else None,
        "mean_pd": float(np.mean(pds)) if pds else None,
    }
    row |= {"variables": round(np.mean([trial.variables for trial in trials]))} | _effect(trials)
    return {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in row.items()}


def _effect(trials: Sequence[Trial]) -> dict[str, Any]:
    if trials[0].base_scores is None:
        return dict.fromkeys(("auc_change", "p_value", "effect"))
    change, error = _mean([trial.gain() for trial in trials])
    p = p_value((change / error) ** 2) if error else 1.0
    return {
        "auc_change": change,
        "p_value": p,
        "effect": ("better" if change > 0 else "worse") if p < NOISE else "noise",
    }


def _mean(estimates: Sequence[tuple[float, float]]) -> tuple[float, float]:
    values, errors = np.array(estimates).T
    return float(values.mean()), float(np.linalg.norm(errors) / len(errors))
