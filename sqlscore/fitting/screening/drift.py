"""How far a variable's bins shift over the time of the development sample."""

from collections.abc import Sequence

import numpy as np

from sqlscore.errors import DataError
from sqlscore.fitting.decisions import Decisions
from sqlscore.model.bins import Variable
from sqlscore.model.spec import Spec
from sqlscore.progress import step
from sqlscore.samples.bin_counts import count_bins_by
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import ROWS, total, weight
from sqlscore.stats.woe import divergence

LARGE_PSI = 0.25
MAX_PERIODS = 200


@step("Measuring drift")
def report_drift(variables: Sequence[Variable], sample: Sample, spec: Spec, decisions: Decisions) -> None:
    """Findings on the card's variables: over the training quarters, and from those to an out-of-time hold-out."""
    shifts = {}
    if not spec.max_psi:  # else the stability screen has judged the quarters
        shifts[f"in one period of {spec.date}"] = worst_quarters(variables, sample, spec)
    if spec.holdout_from:
        sides = count_bins_by(sample.replace(held=None), variables, sample.held)
        shifts[f"from {spec.holdout_from} on"] = [*map(_psi, sides[0], sides[1])]
    for when, psis in shifts.items():
        for variable, psi in zip(variables, psis, strict=True):
            decisions.record(variable.name, psi=max(psi, decisions.figures[variable.name].get("psi", 0)))
            if psi > LARGE_PSI:
                remedy = "--max-psi drops a variable that drifts within the training rows."
                decisions.add_finding(
                    "drift", f"{variable.name} shifts {when}: its PSI is {psi:.2f}.", variable.name, remedy
                )


def worst_quarters(variables: Sequence[Variable], sample: Sample, spec: Spec) -> list[float]:
    """Each variable's highest PSI between one quarter of the training rows and all of them."""
    by = sample.sql.quarter(sample.source.date_column(spec.date or ""))
    periods = list(count_bins_by(sample, variables, by).values())
    if len(periods) > MAX_PERIODS:
        raise DataError(
            f"Date {spec.date!r} gives {len(periods):,} periods; the limit is {MAX_PERIODS}. Cast it to a date."
        )
    by_variable = ([counts for counts in tables if weight(counts).any()] for tables in zip(*periods, strict=True))
    return [max(_psi(total(tables), counts) for counts in tables) for tables in by_variable]


def _psi(before: np.ndarray, after: np.ndarray) -> float:
    """The PSI, or 0 if it is within sampling noise and that noise alone could reach LARGE_PSI."""
    rows, degrees = after[:, ROWS].sum(), max(int(np.count_nonzero(weight(before))) - 1, 1)
    by_chance = (degrees + 4 * np.sqrt(2 * degrees)) / rows  # far into the tail of chi-square
    psi = divergence(weight(before), weight(after) * rows / weight(after).sum())
    return psi if by_chance < LARGE_PSI or psi > by_chance else 0.0
