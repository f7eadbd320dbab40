"""The screens that come before a regression: on each variable alone, then on how terms move together."""

from collections.abc import Sequence

import numpy as np

from sqlscore.errors import DataError
from sqlscore.fitting.binning import binned
from sqlscore.fitting.evidence import bin_counts
from sqlscore.fitting.in_sql import InSql
from sqlscore.fitting.profile import Profile
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import ForcedError, Screening
from sqlscore.fitting.terms import Term
from sqlscore.model.bins import Variable
from sqlscore.model.findings import LEAK
from sqlscore.model.spec import Spec
from sqlscore.stats import moments as stats
from sqlscore.stats.histogram import BADS, GOODS, ROWS, total, weight
from sqlscore.stats.logit import Sums
from sqlscore.stats.ranking import auc
from sqlscore.stats.woe import divergence, shrunk_rate

CANDIDATES_A_PLACE, LEAST_CANDIDATES = 3, 100  # bounds the cross-products of a very wide table
COLLINEAR_VIF = 1e6
MOST_PERIODS = 200


def screen_alone(
    variables: Sequence[Variable], sample: Sample, spec: Spec, screening: Screening, is_resampled: bool
) -> list[Variable]:
    """The variables that pass the leak, IV and stability screens: forced ones first, then by falling IV."""
    kept: list[Variable] = []
    most = max(LEAST_CANDIDATES, CANDIDATES_A_PLACE * spec.setting("max_variables"))
    for variable in sorted(
        variables, key=lambda one: (not spec.column(one.name).force, -round(one.iv or 0, 10), one.name)
    ):
        counts, iv = bin_counts(variable), variable.iv or 0
        screening.saw(variable.name, iv=iv)
        if spec.column(variable.name).force:
            kept.append(variable)
        elif not is_resampled and _drop_if_leak(variable, spec, screening):  # else `without_leaks` has judged it
            continue
        elif (weight(counts) > 0).sum() < 2:
            screening.drop(variable.name, "one bin: no split under its trend and limits adds evidence")
        elif iv < spec.setting("min_iv"):
            screening.drop(variable.name, f"IV {iv:.4f} is under {spec.setting('min_iv'):g}")
        elif len(kept) >= most:
            screening.drop(variable.name, f"IV {iv:.4f} is not among the {most} highest")
        else:
            kept.append(variable)
    kept = _stable(kept, sample, spec, screening) if spec.date and kept else kept
    if not kept:
        raise screening.nothing_left()
    return kept


def without_leaks(real: Profile, spec: Spec) -> Profile:
    """The leak screen before any resampling, which can hide a leak. Bins never rank better than their buckets do."""
    suspects = {
        name: real.plans[name]
        for name, one in real.histograms.items()
        if _own_auc(np.vstack([one.counts, *one.levels.values(), one.missing])) > spec.leak_auc
        and not spec.column(name).force
    }
    variables = binned(real.replace(plans=suspects, screening=real.screening.copy()), spec)
    leaks = [one.name for one in variables if _drop_if_leak(one, spec, real.screening)]
    return real.replace(plans={name: plan for name, plan in real.plans.items() if name not in leaks})


def _drop_if_leak(variable: Variable, spec: Spec, screening: Screening) -> bool:
    if (own_auc := _own_auc(bin_counts(variable))) > spec.leak_auc:
        reason = f"{LEAK}: alone it has AUC {own_auc:.3f}; --force overrules this"
        screening.saw(variable.name, iv=variable.iv)
        screening.drop(variable.name, reason)
        screening.note(f"{variable.name}: set aside as {reason}.")
    return own_auc > spec.leak_auc


def _own_auc(counts: np.ndarray) -> float:
    ranked = counts[np.argsort(-shrunk_rate(counts[:, GOODS], counts[:, BADS], (0, 0)))]
    return auc(ranked[:, GOODS], ranked[:, BADS])


def _stable(variables: list[Variable], sample: Sample, spec: Spec, screening: Screening) -> list[Variable]:
    """Drop a variable whose bins, in some quarter of the training rows, shifted by more than max_psi and chance."""
    by = sample.sql.quarter(sample.source.date_column(spec.date or ""))
    periods = list(InSql(sample).count_bins_by(variables, by).values())
    if len(periods) > MOST_PERIODS:
        raise DataError(
            f"Date {spec.date!r} gives {len(periods):,} periods; the limit is {MOST_PERIODS}. Cast it to a date."
        )
    kept = []
    for index, variable in enumerate(variables):
        tables = [counts[index] for counts in periods if weight(counts[index]).any()]
        whole = weight(total(tables))
        freedom = max((whole > 0).sum() - 1, 1)
        chance = freedom + 4 * np.sqrt(2 * freedom)  # far into the tail of chi-square
        shifts = [
            (divergence(whole, weight(own) * own[:, ROWS].sum() / weight(own).sum()), chance / own[:, ROWS].sum())
            for own in tables
        ]
        psi = max((psi for psi, noise in shifts if noise < spec.max_psi or psi > noise), default=0.0)
        screening.saw(variable.name, psi=psi)
        if psi > spec.max_psi and not spec.column(variable.name).force:
            screening.drop(variable.name, f"PSI {psi:.3f} in one period of {spec.date} is over {spec.max_psi:g}")
        else:
            kept.append(variable)
    return kept


def screen_together(
    terms: Sequence[Term],
    moments: Sums,
    spec: Spec,
    screening: Screening,
    max_correlation: float,
    max_vif: float | None,
) -> list[int]:
    """Which terms, given strongest first, are not constant, correlated with a stronger one, or collinear."""
    matrix, constant = stats.correlation(moments), stats.is_constant(moments)
    screening.correlation = {term.name: tuple(row) for term, row in zip(terms, matrix.tolist(), strict=True)}
    forced = [spec.column(term.variable.name).force for term in terms]

    def drop(index: int, reason: str) -> None:
        if forced[index] and terms[index].name == terms[index].variable.name:
            raise ForcedError.of(terms[index].name, reason)
        screening.drop(terms[index].name, reason)

    kept: list[int] = []
    for index, term in enumerate(terms):
        rival = max(kept, key=lambda other: abs(matrix[index, other]), default=None)
        closest = 0.0 if rival is None else matrix[index, rival]
        screening.saw(term.name, correlation=closest)
        if constant[index]:
            drop(index, "constant over the training rows, once binned or clipped")
        elif rival is not None and abs(closest) > max_correlation and not forced[index]:
            drop(index, f"correlated {closest:.2f} with {terms[rival].name}, over {max_correlation:g}")
        else:
            kept.append(index)

    while kept:
        inflation = dict(zip(kept, stats.variance_inflation(matrix[np.ix_(kept, kept)]), strict=True))
        for index, vif in inflation.items():
            screening.saw(terms[index].name, vif=vif)
        collinear = [index for index in kept if inflation[index] > COLLINEAR_VIF]
        inflated = [index for index in kept if inflation[index] > (max_vif or np.inf) and not forced[index]]
        if collinear:
            worst = collinear[-1]
            drop(worst, f"collinear with {', '.join(terms[index].name for index in collinear[:-1][:3]) or 'others'}")
        elif inflated:
            worst = max(inflated[::-1], key=lambda index: round(inflation[index], 6))
            drop(worst, f"VIF {inflation[worst]:.2f} is over {max_vif:g}")
        else:
            return kept
        kept.remove(worst)
    raise screening.nothing_left()
