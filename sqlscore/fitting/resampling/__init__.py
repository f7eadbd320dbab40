"""Rebalancing the training rows. One module a family; each gives the profile of its rows."""

from importlib import import_module

from sqlscore.errors import log
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import classes_in, is_short_of_bads
from sqlscore.fitting.screening.leaks import without_leaks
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


def rebalanced(real: Profile, spec: Spec) -> Profile:
    """Training rows with about `ratio` goods to one bad. No held-out row has a part in them.

    They depend on no method, so several fits may share them.
    """
    if spec.resample not in FAMILIES:
        return real
    classes, decisions = classes_in(real), real.decisions.copy()
    real = without_leaks(real.replace(decisions=decisions), spec)
    if not real.plans or not is_short_of_bads(classes, spec, decisions):
        return real
    log.info("Resampling by %s", spec.resample)
    decisions.find(
        "resampling",
        f"Bins and coefficients come from rows resampled by {spec.resample}, from {classes.ratio:.3g} goods a bad to "
        f"{spec.ratio:g}, so take p-values as rough. Counts, pd and ratings come from the real rows.",
    )
    family = import_module(f"{__name__}.{FAMILIES[spec.resample]}")
    return family.resample(real, classes, spec).replace(is_resampled=True)
