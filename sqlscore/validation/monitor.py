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
from sqlscore.validation.counts import GroupCounts, count_groups
from sqlscore.validation.drift import bin_weights, review_stability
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
    """Check, period by period, whether the rows that a card scores are still like its development rows.

    It gives the PSI of the score and of each variable in each period of `by`. It also tests outcomes where the data has
    the target, and follows accounts between ratings where `id` names their key.

    Args:
        model: A card, or the path of a saved one.
        data: A file's path, a frame, or with `db` a table's name or a SELECT. It needs no outcomes.

    Returns:
        A Result, with a `status` of green, amber or red, a `verdict` and `findings`. `result["stability"]` gives
        the PSIs, and `result["periods"]` a row for each period.
    """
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
        whole, groups = count_groups(card, sample, by)
        if by and checks.id:
            review_migration(review, sample, checks.id, by, groups)

    review.tables["stability"] = review_stability(review, bases, groups, checks)
    labelled = {name: group for name, group in groups.items() if (group.goods + group.bads).any()}
    fitted_on = in_sample_groups(card, labelled)
    _review_outcomes(review, labelled, fitted_on, checks)
    if labelled and not whole.bad_rows:
        review.note(f"No row of {spec.target!r} is bad.", "If the outcomes have matured, check their labels and --bad.")
    review.tables["periods"] = [_period_row(review, name, group) for name, group in groups.items()]
    _tabulate_distributions(review, bases, groups)
    if bases[0].name != SCORE:
        review.note("The card holds no counts by score, so the score's own PSI is absent.", IMPORT_WITH_DATA)
    statuses = [row["status"] for row in review.tables["periods"]]
    review.figures = {"rows": whole.rows, "period_count": len(groups)}
    review.figures |= {f"{status}_periods": statuses.count(status) for status in ("amber", "red")}
    review.figures["in_sample"] = bool(labelled) and len(fitted_on) == len(labelled)
    if review.figures["in_sample"]:  # green is withheld, but a shift stays amber or red
        review.findings = [
            finding.replace(status=None) if finding.status == "green" else finding for finding in review.findings
        ]
    return review.result(_verdict(review, checks), settings(checks, reading, model=model, data=data))


def _review_outcomes(
    review: Review, labelled: dict[str, GroupCounts], fitted_on: list[str], checks: Monitoring
) -> None:
    """Periods that the card was fitted on get their figures, and no status."""
    rows = {name: outcome_row(labelled[name], checks) | {"status": None} for name in fitted_on}
    if fitted_on:
        when = f" in {series(fitted_on, 4)}" if len(fitted_on) < len(labelled) else ""
        review.findings.insert(0, Finding(None, f"The outcomes{when} are in-sample: {WHY_NO_STATUS}"))
    if later := {name: group for name, group in labelled.items() if name not in fitted_on}:
        rows |= review_outcomes(review, later, checks, "period")
    review.tables["outcomes"] = [
        {"period": name, "rows": labelled[name].labelled_rows} | row for name, row in rows.items()
    ]


def _period_row(review: Review, name: str, group: GroupCounts) -> dict[str, Any]:
    cells = [row for row in review.tables["stability"] if row["period"] == name]
    outcomes = [row for row in review.tables["outcomes"] if row["period"] == name]
    status = worst(row["status"] for row in cells + outcomes)
    is_in_sample = any(row["status"] is None for row in outcomes)
    return {
        "period": name,
        "rows": group.rows,
        "mean_score": group.mean_total / 10**review.card.decimals,
        "pd": group.weights @ group.pds / group.weight,
        "psi": cells[0]["psi"] if cells[0]["variable"] == SCORE else nan,
        "status": None if is_in_sample and status == "green" else status,
        "shifted": ", ".join(row["variable"] for row in cells if row["status"] != "green"),
    }


def _tabulate_distributions(review: Review, bases: Sequence[Baseline], groups: dict[str, GroupCounts]) -> None:
    def compared(counts: np.ndarray, before: np.ndarray, **labels: Any) -> Rows:
        return table(**labels, count=counts, share=counts / counts.sum(), development_share=before)

    card, tables = review.card, review.tables
    ratings, rated_before = [rating.name for rating in card.ratings], development_shares(card)
    for name, group in groups.items():
        for base in bases:
            binned = bin_weights(base, group)
            tables["bins"] += compared(binned, base.shares, period=name, variable=base.name, bin=base.labels)
        rated = banded(group.totals, group.weights, rating_cuts(card))[::-1]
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
