"""The screens that judge each variable on its own: leak, noise, IV and stability."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.binning.woe import bin_counts
from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.noise import Noise
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.screening.drift import worst_quarters
from sqlscore.fitting.screening.leaks import drop_if_leak
from sqlscore.model.bins import Variable
from sqlscore.model.spec import Spec
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import weight

CANDIDATES_PER_PLACE, MIN_CANDIDATES = 3, 100  # bounds the cross-products of a very wide table


def screen_alone(
    variables: Sequence[Variable], rows: Profile, real: Profile, spec: Spec, noise: Noise
) -> list[Variable]:
    """The variables that pass the leak, noise, IV and stability screens: forced ones first, then by falling IV."""
    decisions, kept = rows.decisions, list[Variable]()
    most = max(MIN_CANDIDATES, CANDIDATES_PER_PLACE * spec.setting("max_variables"))
    for variable in sorted(
        variables, key=lambda one: (not spec.column(one.name).force, -round(one.iv or 0, 10), one.name)
    ):
        counts, iv = bin_counts(variable), variable.iv or 0
        decisions.record(variable.name, iv=iv)
        if spec.column(variable.name).force:
            kept.append(variable)
        elif not rows.is_resampled and drop_if_leak(variable, spec, decisions, rows.class_scales):
            continue  # with a resampler, leaks were dropped before it ran
        elif (weight(counts) > 0).sum() < 2:
            decisions.drop(variable.name, "one bin: no split under its trend and limits adds evidence")
        elif (chance := noise.chances[variable.name]) > spec.setting("max_noise"):
            reason = f"probably noise ({chance:.0%}), among the {len(noise.chances):,} columns tried"
            decisions.drop(variable.name, reason, "--force or --max-noise overrules this.")
        elif iv < spec.setting("min_iv"):
            decisions.drop(variable.name, f"IV {iv:.4f} is under {spec.setting('min_iv'):g}")
        elif len(kept) >= most:
            decisions.drop(variable.name, f"IV {iv:.4f} is not among the {most} highest")
        else:
            kept.append(variable)
    kept = _stable(kept, real.samples[0], spec, decisions) if spec.date and spec.max_psi and kept else kept
    if not kept:
        raise decisions.nothing_left()
    return kept


def _stable(variables: list[Variable], sample: Sample, spec: Spec, decisions: Decisions) -> list[Variable]:
    kept = []
    for variable, psi in zip(variables, worst_quarters(variables, sample, spec), strict=True):
        decisions.record(variable.name, psi=psi)
        if psi > (spec.max_psi or np.inf) and not spec.column(variable.name).force:
            decisions.drop(variable.name, f"PSI {psi:.3f} in one period of {spec.date} is over {spec.max_psi:g}")
        else:
            kept.append(variable)
    return kept
