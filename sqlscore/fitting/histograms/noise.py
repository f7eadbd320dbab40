"""Each column's evidence before its bins are searched, and the screen that keeps noise off the card."""

import numpy as np

from sqlscore.fitting.decisions import Decisions, NoVariableError
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.histograms.weighting import rows_per_weight
from sqlscore.model.records import Record
from sqlscore.model.spec import ColumnKind, Spec
from sqlscore.stats import chance
from sqlscore.stats.histogram import Histogram

MAX_OVERALL_P = 0.06  # the tests are a little conservative, so pure noise gives a card about once in twenty times


class Noise(Record, frozen=True):
    shares: dict[ColumnKind, float]  # of the columns of each kind
    chances: dict[str, float]  # that each column is noise


def judge_noise(real: Profile, spec: Spec, decisions: Decisions) -> Noise:
    """From the real rows, since resampling adds no evidence. Raises where no column beats chance."""
    if not real.plans:
        raise decisions.nothing_left()
    scales = rows_per_weight(real.samples[0])
    p_values = np.array([_p_value(real.histograms[name].scaled(scales)) for name in real.plans])
    # A wide table's columns come in families, of which one may be mostly noise and another not.
    kinds = [_kind(real.histograms[name]) for name in real.plans]
    shares, chances = {}, np.zeros(len(kinds))
    for kind in sorted(set(kinds)):
        members = np.array(kinds) == kind
        shares[kind] = spec.noise_shares.get(kind) or chance.estimate_noise_share(p_values[members])
        chances[members] = np.round(chance.noise_chances(p_values[members], shares[kind]), 3)
    for name, p_value, noise in zip(real.plans, p_values, chances, strict=True):
        decisions.record(name, chance_p=p_value, noise=noise)

    is_screened = spec.setting("max_noise") < 1 and not any(spec.column(name).force for name in real.plans)
    if is_screened and chance.overall_p_value(p_values) > MAX_OVERALL_P:
        best = list(real.plans)[p_values.argmin()]
        aside = [str(found) for found in decisions.findings if found.column in decisions.reasons]
        if spec.weight:
            aside.insert(
                0, "Evidence comes from rows, not weights: if the weights are counts, give a row for each loan."
            )
        raise NoVariableError(
            f"No column beats chance: the best of the {len(p_values):,} tried, {best!r}, "
            f"has p = {p_values.min():.2g}, which noise often gives. Find more rows or better columns; --force or "
            f"--max-noise 1 fits a card anyway. {' '.join(aside[:3])}".rstrip()
        )
    return Noise(shares, dict(zip(real.plans, chances.tolist(), strict=True)))


def _kind(histogram: Histogram) -> ColumnKind:
    if not len(histogram.low):
        return "categories"
    return "fractions" if (histogram.low % 1).any() else "integers"


def _p_value(histogram: Histogram) -> float:
    unordered = np.array([*histogram.levels.values(), histogram.missing])
    return chance.column_p_value(histogram.counts[:, 1:], unordered[:, 1:])
