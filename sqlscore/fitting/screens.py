"""The screens that come before a regression: on each variable alone, then on how terms move together."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.binning import binned
from sqlscore.fitting.drift import worst_quarters
from sqlscore.fitting.evidence import bin_counts
from sqlscore.fitting.noise import Noise
from sqlscore.fitting.profile import Profile
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import ForcedError, Screening
from sqlscore.fitting.terms import Term
from sqlscore.model.bins import Variable
from sqlscore.model.spec import Spec
from sqlscore.stats import moments as stats
from sqlscore.stats.histogram import BADS, GOODS, ROWS, weight
from sqlscore.stats.logit import Sums
from sqlscore.stats.ranking import auc
from sqlscore.stats.woe import shrunk_rate

CANDIDATES_A_PLACE, LEAST_CANDIDATES = 3, 100  # bounds the cross-products of a very wide table
COLLINEAR_VIF = 1e6
PURE = 0.03  # of the usual rate of the other class
MIN_SURPRISING_ROWS = 25
MIN_LEAKED = {"bads": 0.1, "goods": 0.25}


def screen_alone(
    variables: Sequence[Variable],
    sample: Sample,
    spec: Spec,
    screening: Screening,
    is_resampled: bool,
    noise: Noise,
    scales: tuple[float, float],
) -> list[Variable]:
    """The variables that pass the leak, noise, IV and stability screens: forced ones first, then by falling IV."""
    kept: list[Variable] = []
    most = max(LEAST_CANDIDATES, CANDIDATES_A_PLACE * spec.setting("max_variables"))
    for variable in sorted(
        variables, key=lambda one: (not spec.column(one.name).force, -round(one.iv or 0, 10), one.name)
    ):
        counts, iv = bin_counts(variable), variable.iv or 0
        screening.saw(variable.name, iv=iv)
        if spec.column(variable.name).force:
            kept.append(variable)
        elif not is_resampled and _drop_if_leak(variable, spec, screening, scales):  # else `without_leaks` has
            continue
        elif (weight(counts) > 0).sum() < 2:
            screening.drop(variable.name, "one bin: no split under its trend and limits adds evidence")
        elif (chance := noise.chances[variable.name]) > spec.setting("max_noise"):
            reason = f"probably noise ({chance:.0%}), among the {len(noise.chances):,} columns tried"
            screening.drop(variable.name, reason, "--force or --max-noise overrules this.")
        elif iv < spec.setting("min_iv"):
            screening.drop(variable.name, f"IV {iv:.4f} is under {spec.setting('min_iv'):g}")
        elif len(kept) >= most:
            screening.drop(variable.name, f"IV {iv:.4f} is not among the {most} highest")
        else:
            kept.append(variable)
    kept = _stable(kept, sample, spec, screening) if spec.date and spec.max_psi and kept else kept
    if not kept:
        raise screening.nothing_left()
    return kept


def without_leaks(real: Profile, spec: Spec) -> Profile:
    """The leak screen before any resampling, which can hide a leak."""
    suspects = {name: real.plans[name] for name in real.plans if not spec.column(name).force}
    variables = binned(real.replace(plans=suspects, screening=real.screening.copy()), spec)
    leaks = [one.name for one in variables if _drop_if_leak(one, spec, real.screening, real.class_scales)]
    return real.replace(plans={name: plan for name, plan in real.plans.items() if name not in leaks})


def _drop_if_leak(variable: Variable, spec: Spec, screening: Screening, scales: tuple[float, float]) -> bool:
    counts = bin_counts(variable)
    if (own_auc := _own_auc(counts)) > spec.leak_auc:
        sign: str | None = f"alone it has AUC {own_auc:.3f}"
    else:
        sign = _given_away(variable, scales) if spec.leak_auc < 1 and spec.goes_by_evidence else None
    if sign:
        screening.saw(variable.name, iv=variable.iv)
        screening.set_aside(variable.name, "leak", f"a likely leak: {sign}", "--force overrules this.")
    return bool(sign)


def _given_away(variable: Variable, scales: tuple[float, float]) -> str | None:
    """Bins that hold much of one class and next to none of the other, though the nearest other bin holds plenty.

    A strong predictor comes to such bins by degrees. A column that was filled in after the outcome jumps.
    """
    counts = bin_counts(variable)
    is_range = np.array([bin_.kind == "range" for bin_ in variable.bins])[weight(counts) > 0]
    counts = counts[weight(counts) > 0]
    rows = counts[:, 1:] * (counts[:, ROWS] / weight(counts))[:, None]
    weights = counts[:, 1:] / scales  # as they were given: a sample of all the bads makes any risky bin look pure
    for (side, other), name in (((1, 0), "bads"), ((0, 1), "goods")):
        rates = rows[:, other] / counts[:, ROWS]
        is_pure = weights[:, other] / weights.sum(axis=1) <= PURE * weights[:, other].sum() / weights.sum()
        sizeable = ~is_pure & (counts[:, ROWS] >= MIN_SURPRISING_ROWS)
        share = counts[is_pure, side + 1].sum() / counts[:, side + 1].sum()
        expected = counts[is_pure, ROWS].sum() * rates[sizeable].min() if sizeable.any() else 0
        is_jump = expected >= max(MIN_SURPRISING_ROWS, rows[is_pure, other].sum() / PURE)
        # A safe grade or product holds very few bads, and the safe end of a number may hold none.
        is_end = (is_pure & is_range).any() and (~is_pure & is_range).sum() > 1
        is_merely_safe = name == "goods" and (is_end or rows[is_pure, other].any())
        if share >= MIN_LEAKED[name] and is_jump and not is_merely_safe:
            return f"it marks {share:.0%} of the {name} and next to no other row"
    return None


def _own_auc(counts: np.ndarray) -> float:
    ranked = counts[np.argsort(-shrunk_rate(counts[:, GOODS], counts[:, BADS], (0, 0)))]
    return auc(ranked[:, GOODS], ranked[:, BADS])


def _stable(variables: list[Variable], sample: Sample, spec: Spec, screening: Screening) -> list[Variable]:
    kept = []
    for variable, psi in zip(variables, worst_quarters(variables, sample, spec), strict=True):
        screening.saw(variable.name, psi=psi)
        if psi > (spec.max_psi or np.inf) and not spec.column(variable.name).force:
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
