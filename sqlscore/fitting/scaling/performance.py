"""A card's AUC and KS on each side of the split, from the real rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from sqlscore.model.card import Card, Performance, ScoreCounts
from sqlscore.model.findings import finding
from sqlscore.model.spec import BinnedOn, Spec
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import count_by_bucket
from sqlscore.stats.ranking import auc, ks


def with_performance(card: Card, sides: Mapping[str, ScoreCounts]) -> Card:
    return card.replace(samples={name: _performance(counts) for name, counts in sides.items()})


def with_sample_design(card: Card, samples: Sequence[Sample]) -> Card:
    """Record the effective rows and the split. A hold-out whose rows helped to choose the bins becomes in-sample."""
    performance, sample = dict(card.samples), samples[0]
    if sample.weight and len(samples) == 1:
        _, weights, squares = count_by_bucket(sample.replace(held=None), sample.held or None, 2)
        effective = (weights**2 / np.maximum(squares, 1e-300)).T.round(3).tolist()
        for name, (goods, bads) in zip(performance, effective, strict=False):
            performance[name] = performance[name].replace(
                counts=performance[name].counts.replace(effective_rows=(goods, bads))
            )

    origin, here = card.spec.binned_on, binned_on(sample, card.spec)
    card = card.replace(binned_on=origin or here)
    is_resplit = origin and origin.split != here.split and origin.has_rows_of(here)
    if not (is_resplit and "hold-out" in performance and any(variable.hand_set for variable in card.variables)):
        return card.replace(samples=performance)
    message = (
        "The bins were found on another split of these rows, so the rows now held out helped to shape them. "
        "Their figures are in-sample, and flatter the card."
    )
    found = finding(
        "in-sample", message, remedy="Keep the split that the bins came from, or find them again on this one."
    )
    renamed = {"in-sample" if name == "hold-out" else name: figures for name, figures in performance.items()}
    return card.replace(samples=renamed, findings=(*card.findings, found))


def binned_on(sample: Sample, spec: Spec) -> BinnedOn:
    goods, bads = (sum(one.rows for one in sample.outcomes if one.meaning == meaning) for meaning in ("good", "bad"))
    return BinnedOn(rows=goods + bads, bads=bads, split=spec.split + sample.draw_digest, key_columns=sample.key_columns)


def training_counts(card: Card) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts = card.samples["train"].counts
    return np.array(counts.totals) / 10**card.decimals, np.array(counts.goods), np.array(counts.bads)


def _performance(counts: ScoreCounts) -> Performance:
    goods, bads = np.array(counts.goods), np.array(counts.bads)
    figures = {"auc": auc(goods, bads), "ks": ks(goods, bads)} if goods.any() and bads.any() else {}
    return Performance(counts=counts, **figures)
