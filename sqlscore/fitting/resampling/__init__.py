"""Rebalancing the training rows. Each family of resamplers is a module whose `resample` returns samples."""

from importlib import import_module

from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import classes_in, is_short_of_bads, profile_over
from sqlscore.fitting.screening.leaks import without_leaks
from sqlscore.model.spec import Sampler, Spec
from sqlscore.progress import step

FAMILIES = {
    "over": "hashed",
    "under": "hashed",
    "both": "hashed",
    "fisher-under": "fisher_under",
    "smote": "smote",
    "borderline-1": "smote",
    "borderline-2": "smote",
    "mwmote": "smote",
}


def rebalanced(real: Profile, spec: Spec) -> Profile:
    """The profile of the resampled training rows. Held-out rows play no part in it.

    It does not depend on the method, so several fits may share it.
    """
    is_sampler = isinstance(spec.resample, Sampler)  # its own parameters decide the ratio
    family = "imbalanced_learn" if is_sampler else FAMILIES.get(str(spec.resample))
    if family is None:
        return real
    classes, decisions = classes_in(real), real.decisions.copy()
    real = without_leaks(real.replace(decisions=decisions), spec)
    if not real.plans or not (is_sampler or is_short_of_bads(classes, spec, decisions)):
        return real
    with step("Resampling"):
        resampled = profile_over(real, import_module(f"{__name__}.{family}").resample(real, classes, spec))
    ratio = f"{classes_in(resampled).ratio:.3g}" if is_sampler else f"{spec.ratio:g}"
    decisions.add_finding(
        "resampling",
        f"Bins and coefficients come from rows resampled by {spec.resample}, from {classes.ratio:.3g} goods a bad to "
        f"{ratio}, so take p-values as rough. Counts, pd and ratings come from the real rows.",
    )
    return resampled.replace(is_resampled=True)
