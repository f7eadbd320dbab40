"""The points against which an applicant's reasons are measured."""

from collections.abc import Sequence

import numpy as np

from sqlscore.errors import SpecError
from sqlscore.fitting.scaling.performance import training_counts
from sqlscore.model.card import Card
from sqlscore.progress import step
from sqlscore.samples.sample import Sample

NEAR_CUTOFF = 0.1  # the share of approved applicants, from the cut-off up, that counts as just above it


@step("Finding the references of reasons")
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
    scores, goods, bads = training_counts(card)
    approved = (scores >= (card.spec.cutoff or 0)) & (goods + bads > 0)
    if not approved.any():
        raise SpecError(f"No training row scores the cutoff of {card.spec.cutoff:g} or more. Lower it.")
    totals, reached = np.array(card.samples["train"].counts.totals)[approved], (goods + bads)[approved].cumsum()
    return int(totals[0]), int(totals[np.searchsorted(reached, NEAR_CUTOFF * reached[-1])])
