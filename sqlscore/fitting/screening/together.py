"""The screens on how terms move together: correlation, then variance inflation."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.decisions import Decisions, ForcedError
from sqlscore.model.spec import Spec
from sqlscore.samples.terms import Term
from sqlscore.stats import moments as stats
from sqlscore.stats.logit import Sums

COLLINEAR_VIF = 1e6


def screen_together(
    terms: Sequence[Term],
    moments: Sums,
    spec: Spec,
    decisions: Decisions,
    max_correlation: float,
    max_vif: float | None,
) -> list[int]:
    """Which terms, given strongest first, are not constant, correlated with a stronger one, or collinear."""
    matrix, constant = stats.correlation(moments), stats.is_constant(moments)
    decisions.correlation = {term.name: tuple(row) for term, row in zip(terms, matrix.tolist(), strict=True)}
    forced = [spec.column(term.variable.name).force for term in terms]

    def drop(index: int, reason: str) -> None:
        if forced[index] and terms[index].name == terms[index].variable.name:
            raise ForcedError.of(terms[index].name, reason)
        decisions.drop(terms[index].name, reason)

    kept: list[int] = []
    for index, term in enumerate(terms):
        rival = max(kept, key=lambda other: abs(matrix[index, other]), default=None)
        closest = 0.0 if rival is None else matrix[index, rival]
        decisions.record(term.name, correlation=closest)
        if constant[index]:
            drop(index, "constant over the training rows, once binned or clipped")
        elif rival is not None and abs(closest) > max_correlation and not forced[index]:
            drop(index, f"correlated {closest:.2f} with {terms[rival].name}, over {max_correlation:g}")
        else:
            kept.append(index)

    while kept:
        inflation = dict(zip(kept, stats.variance_inflation(matrix[np.ix_(kept, kept)]), strict=True))
        for index, vif in inflation.items():
            decisions.record(terms[index].name, vif=vif)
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
    raise decisions.nothing_left()
