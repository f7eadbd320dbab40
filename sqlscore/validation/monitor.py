"""Monitoring: whether the rows that a card scores are still like those that it was built on, period by period."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from sqlscore.errors import ModelError, counted
from sqlscore.model.checks import Monitoring
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.parts import Rows
from sqlscore.model.storage import Model, load
from sqlscore.stats.stability import IMPORT_WITH_DATA, SCORE, Baseline, banded, required_baselines
from sqlscore.validation.calibration import development_shares, rating_cuts
from sqlscore.validation.counts import Tally, count
from sqlscore.validation.drift import review_stability, spread
from sqlscore.validation.grouping import grouping
from sqlscore.validation.groups import outcome_row, review_outcomes
from sqlscore.validation.in_sample import WHY_NO_STATUS, in_sample_groups
from sqlscore.validation.migration import review_migration
from sqlscore.validation.result import Finding, Result, worst
from sqlscore.validation.review import Review, series, settings, table
from sqlscore.validation.rows import read_rows
from sqlscore.warehouse.opening import open_source

TABLES = ("stability", "periods", "outcomes", "bins", "ratings", "moves", "migration")


def monitor(model: Model, data: Any, **options: Any) -> Result:
    """The PSI of the score and of each variable in each period of `by`, and outcomes where the data has a target."""
    card = load(model)
    checks, access, reading = parse_options(options, Monitoring, Access, Reading)
    refuse_overwriting(access.log_sql, model)
    bases = required_baselines(card)
    if checks.id and not card.ratings:
        raise ModelError("This card has no ratings to migrate between. Import it with ratings, or drop --id.")
    review = Review("monitor", card, TABLES)
    with open_source(data, access, reading) as source:
        sample, spec = read_rows(source, card, checks, labelled_only=False)
        by = grouping(source, checks, data)
        whole, groups = count(card, sample, by)
        if by and checks.id:
            review_migration(review, sample, checks.id, by, groups)

    review.tables["stability"] = review_stability(review, bases, groups, checks)
    known = {name: tally for name, tally in groups.items() if (tally.goods + tally.bads).any()}
    fitted_on = in_sample_groups(card, known)
    _review_outcomes(review, known, fitted_on, checks)
    if known and not whole.bad_rows:
        review.note(f"No row of {spec.target!r} is bad.", "If the outcomes have matured, check their labels and --bad.")
    review.tables["periods"] = [_period_row(review, name, tally) for name, tally in groups.items()]
    _tabulate_spreads(review, bases, groups)
    if bases[0].name != SCORE:
        review.note("The card holds no counts by score, so the score's own PSI is absent.", IMPORT_WITH_DATA)
    statuses = [row["status"] for row in review.tables["periods"]]
    review.figures = {"rows": whole.rows, "period_count": len(groups)}
    review.figures |= {f"{status}_periods": statuses.count(status) for status in ("amber", "red")}
    review.figures["in_sample"] = bool(known) and len(fitted_on) == len(known)
    if review.figures["in_sample"]:  # a shift keeps its status, since fitting does not flatter it
        review.findings = [
            finding.replace(status=None) if finding.status == "green" else finding for finding in review.findings
        ]
    return review.result(_verdict(review, checks), settings(checks, reading, model=model, data=data))


def _review_outcomes(review: Review, known: dict[str, Tally], fitted_on: list[str], checks: Monitoring) -> None:
    """Periods that the card was fitted on get their figures, and no status."""
    rows = {name: outcome_row(known[name], checks) | {"status": None} for name in fitted_on}
    if fitted_on:
        when = f" in {series(fitted_on, 4)}" if len(fitted_on) < len(known) else ""
        review.findings.insert(0, Finding(None, f"The outcomes{when} are in-sample: {WHY_NO_STATUS}"))
    if later := {name: tally for name, tally in known.items() if name not in fitted_on}:
        rows |= review_outcomes(review, later, checks, "period")
    review.tables["outcomes"] = [
        {"period": name, "rows": known[name].labelled_rows} | row for name, row in rows.items()
    ]


def _period_row(review: Review, name: str, tally: Tally) -> dict[str, Any]:
    cells = [row for row in review.tables["stability"] if row["period"] == name]
    outcomes = [row for row in review.tables["outcomes"] if row["period"] == name]
    status = worst(row["status"] for row in cells + outcomes)
    is_in_sample = any(row["status"] is None for row in outcomes)
    return {
        "period": name,
        "rows": tally.rows,
        "mean_score": tally.mean_total / 10**review.card.decimals,
        "pd": tally.weights @ tally.pds / tally.weight,
        "psi": cells[0]["psi"] if cells[0]["variable"] == SCORE else nan,
        "status": None if is_in_sample and status == "green" else status,
        "shifted": ", ".join(row["variable"] for row in cells if row["status"] != "green"),
    }


def _tabulate_spreads(review: Review, bases: Sequence[Baseline], groups: dict[str, Tally]) -> None:
    def compared(counts: np.ndarray, before: np.ndarray, **labels: Any) -> Rows:
        return table(**labels, count=counts, share=counts / counts.sum(), development_share=before)

    card, tables = review.card, review.tables
    ratings, rated_before = [one.name for one in card.ratings], development_shares(card)
    for name, tally in groups.items():
        for base in bases:
            binned = spread(base, tally)
            tables["bins"] += compared(binned, base.shares, period=name, variable=base.name, bin=base.labels)
        rated = banded(tally.totals, tally.weights, rating_cuts(card))[::-1]
        tables["ratings"] += compared(rated, rated_before, period=name, rating=ratings)


def _verdict(review: Review, checks: Monitoring) -> str:
    cells, figures = review.tables["stability"], review.figures
    scope = f"Across {counted(figures['rows'], 'account')}"
    scope += f" in {counted(figures['period_count'], 'period')}" if checks.by else ""
    concerns = review.concerns()
    if figures["in_sample"]:
        in_sample = "The outcomes are those that the card was fitted on: they are in-sample, and get no status."
        concerns = f"{concerns} {in_sample}" if worst(review.topics.values()) != "green" else in_sample
    if not (moved := [row for row in cells if row["status"] != "green"]):
        small = {row["period"] for row in cells if row["chance_limit"] > checks.psi_red}
        where = f" in {counted(len(small), 'period')}" if checks.by else ""
        caveat = f", though with so few rows{where} only a very large one would" if small else ""
        return f"{scope}, no shift from the development sample stands out{caveat}. {concerns}"
    names = list(dict.fromkeys("the score" if row["variable"] == SCORE else row["variable"] for row in moved))
    when = f" in {series(list(dict.fromkeys(row['period'] for row in moved)), 4)}" if checks.by else ""
    return f"{scope}, {series(names)} moved away from the development sample{when}. {concerns}"
