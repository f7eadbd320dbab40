"""The map from score to pd, where the scale alone does not give it."""

from sqlscore.fitting.scaling.performance import training_counts
from sqlscore.model.card import Calibration, Card
from sqlscore.stats.logit import fit_line, shift_to_mean


def with_fitted_pd(card: Card) -> Card:
    """pd from the training rows' outcomes, for a score that resampling or its method left off the scale."""
    scores, goods, bads = training_counts(card)
    intercept, slope = fit_line(scores, goods, bads)
    if slope >= 0:  # a score with no skill still keeps its order
        slope = -1e-6
        intercept = shift_to_mean(slope * scores, goods + bads, bads.sum() / (goods + bads).sum())
    return card.replace(calibration=Calibration(intercept=intercept, slope=slope))


def with_central_tendency(card: Card) -> Card:
    """pd moved to the spec's mean over the training rows. The points stay."""
    if card.spec.central_tendency is None or card.calibration is None:
        return card
    (scores, goods, bads), line = training_counts(card), card.calibration
    shift = shift_to_mean(line.intercept + line.slope * scores, goods + bads, card.spec.central_tendency)
    return card.replace(calibration=line.replace(intercept=line.intercept + shift))
