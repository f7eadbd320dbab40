"""From points to a whole card: performance, pd, ratings and the references of reasons. All of it from real rows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from sqlscore.errors import SpecError
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.split import count_lots
from sqlscore.model.card import Calibration, Card, Performance, Rating, ScoreCounts
from sqlscore.model.findings import finding
from sqlscore.model.spec import BinnedOn, Spec
from sqlscore.stats.logit import fit_line, shift_to_mean
from sqlscore.stats.ranking import auc, ks
from sqlscore.stats.ratings import BELL, cuts_by_share

NEAR_CUTOFF = 0.1  # the share of approved applicants, from the cut-off up, that counts as just above it


def with_performance(card: Card, sides: Mapping[str, ScoreCounts]) -> Card:
    return card.replace(samples={name: _performance(counts) for name, counts in sides.items()})


def with_honest_samples(card: Card, samples: Sequence[Sample]) -> Card:
    """Weighted samples gain their effective rows, and a hold-out whose rows shaped the bins loses that name."""
    performance, sample = dict(card.samples), samples[0]
    if sample.weight and len(samples) == 1:
        _, weights, squares = count_lots(sample.replace(held=None), sample.held or None, 2)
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
    return BinnedOn(rows=goods + bads, bads=bads, split=spec.split + sample.row_order)


def with_fitted_pd(card: Card) -> Card:
    """pd from the training rows' outcomes, for a score that resampling or its method left off the scale."""
    scores, goods, bads = _training(card)
    intercept, slope = fit_line(scores, goods, bads)
    if slope >= 0:  # a score with no skill still keeps its order
        slope = -1e-6
        intercept = shift_to_mean(slope * scores, goods + bads, bads.sum() / (goods + bads).sum())
    return card.replace(calibration=Calibration(intercept=intercept, slope=slope))


def with_central_tendency(card: Card) -> Card:
    """pd moved to the spec's mean over the training rows. The points stay."""
    if card.spec.central_tendency is None or card.calibration is None:
        return card
    (scores, goods, bads), line = _training(card), card.calibration
    shift = shift_to_mean(line.intercept + line.slope * scores, goods + bads, card.spec.central_tendency)
    return card.replace(calibration=line.replace(intercept=line.intercept + shift))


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


def with_references(card: Card, samples: Sequence[Sample]) -> Card:
    """Each variable's mean points: over all training rows, or over those just above the cut-off."""
    band = _near_cutoff(card) if card.spec.reason_reference == "cutoff" else None
    if band or any(variable.curve for variable in card.variables):
        found = [
            one.ask("fit/mean_points", variables=card.variables, bounds=card.bounds, band=band)[0] for one in samples
        ]
        sums = np.nansum(np.array(found, dtype=float), axis=0)
        means = sums[3:] / sums[2]
    else:
        means = np.array([np.average(v.points, weights=[one.count for one in v.bins]) for v in card.variables])
    references = np.floor(np.round(means * 100, 5) + 0.5)
    return card.replace(
        variables=tuple(v.replace(reference=int(r)) for v, r in zip(card.variables, references, strict=True))
    )


def _near_cutoff(card: Card) -> tuple[int, int]:
    scores, goods, bads = _training(card)
    approved = (scores >= (card.spec.cutoff or 0)) & (goods + bads > 0)
    if not approved.any():
        raise SpecError(f"No training row scores the cutoff of {card.spec.cutoff:g} or more. Lower it.")
    totals, reached = np.array(card.samples["train"].counts.totals)[approved], (goods + bads)[approved].cumsum()
    return int(totals[0]), int(totals[np.searchsorted(reached, NEAR_CUTOFF * reached[-1])])


def _training(card: Card) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts = card.samples["train"].counts
    return np.array(counts.totals) / 10**card.decimals, np.array(counts.goods), np.array(counts.bads)


def _performance(counts: ScoreCounts) -> Performance:
    goods, bads = np.array(counts.goods), np.array(counts.bads)
    figures = {"auc": auc(goods, bads), "ks": ks(goods, bads)} if goods.any() and bads.any() else {}
    return Performance(counts=counts, **figures)
