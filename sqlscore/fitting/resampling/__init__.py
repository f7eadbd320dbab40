"""Rebalancing the training rows. One module a family; each gives samples whose aggregates add up."""

from importlib import import_module

from sqlscore.errors import log
from sqlscore.fitting.profile import Profile
from sqlscore.fitting.resampling.balance import count_classes, is_short_of_bads
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import Screening
from sqlscore.model.spec import Spec

FAMILIES = {
    "over": "lots",
    "under": "lots",
    "both": "lots",
    "fisher-under": "fisher_under",
    "smote": "smote",
    "borderline-1": "smote",
    "borderline-2": "smote",
    "mwmote": "smote",
}


def resample(real: Profile, spec: Spec, screening: Screening) -> list[Sample]:
    """Training rows with about `ratio` goods to one bad. No held-out row has a part in them."""
    classes = count_classes(real.samples)
    if not real.plans or not is_short_of_bads(classes, spec, screening):
        return real.samples
    log.info("Resampling by %s", spec.resample)
    screening.note(
        f"Bins and coefficients come from rows resampled by {spec.resample}, from {classes.ratio:.3g} goods a bad to "
        f"{spec.ratio:g}, so take p-values as rough. Counts, pd and ratings come from the real rows."
    )
    return import_module(f"{__name__}.{FAMILIES[spec.resample]}").resample(real, classes, spec, screening)
