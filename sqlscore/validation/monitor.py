"""Monitoring: whether the rows that a card scores are still like those that it was built on, period by period."""

from collections.abc import Sequence
from math import nan
from typing import Any

from sqlscore.errors import DataError, ModelError, counted, log
from sqlscore.fitting.sample import Sample
from sqlscore.model.checks import Monitoring
from sqlscore.model.options import Access, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.spec import Spec
from sqlscore.model.storage import Model, load
from sqlscore.stats.stability import SCORE, Baseline, required_baselines
from sqlscore.validation.drift import review_stability, spread
from sqlscore.validation.migration import review_migration
from sqlscore.validation.outcomes import review_groups
from sqlscore.validation.ratings import by_rating, development_shares
from sqlscore.validation.result import Result
from sqlscore.validation.review import Review, series, settings, worst
from sqlscore.validation.rows import grouping, has_column, outcome_spec, read_rows, with_outcomes
from sqlscore.validation.tally import Tally, count
from sqlscore.warehouse.opening import open_source

TABLES = ("stability", "periods", "outcomes", "bins", "ratings", "moves", "migration")


def monitor(model: Model, data: Any, **options: Any) -> Result:
    """The PSI of the score and of each variable in each period of `by`, and outcomes where the data has a target."""
    card = load(model)
    checks, access, reading = parse_options(options, Monitoring, Access, Reading)
    bases = required_baselines(card)
    if checks.id and not card.ratings:
        raise ModelError("This card has no ratings to migrate between. Import it with ratings, or drop --id.")
    review = Review(card, {name: [] for name in TABLES})
    with open_source(data, access, reading) as source:
        for note in source.notes:
            log.warning(note)
        spec = outcome_spec(card, source, checks)
        sample = _with_any_outcomes(read_rows(source, card.variables, spec.weight), spec, checks)
        by = grouping(source, checks)
        whole, groups = count(card, sample, by)
        if by and checks.id:
            review_migration(review, sample, checks.id, by, groups)

    review.tables["stability"] = review_stability(review, bases, groups, checks)
    if known := {name: tally for name, tally in groups.items() if tally.scores[:, :2].any()}:
        review.tables["outcomes"] = [
            {"period": name, "rows": known[name].labelled_rows} | row
            for name, row in review_groups(review, known, checks, "period").items()
        ]
        if not whole.bad_rows:
            review.note(
                f"No row of {spec.target!r} is bad. If the outcomes have matured, check their labels and --bad."
            )
    for name, tally in groups.items():
        _tabulate(review, bases, name, tally)
    if bases[0].name != SCORE:
        review.note("The card holds no counts by score, so the score's own PSI is absent. Import it with --data.")
    statuses = [row["status"] for row in review.tables["periods"]]
    review.figures = {"rows": whole.rows, "period_count": len(groups)}
    review.figures |= {f"{status}_periods": statuses.count(status) for status in ("amber", "red")}
    verdict = _verdict(review, checks)
    return review.result("monitor", verdict, settings(checks, reading, model=model, data=data))


def _with_any_outcomes(sample: Sample, spec: Spec, checks: Monitoring) -> Sample:
    """New rows often have the card's target, still empty. That is an error only if outcomes were asked for."""
    if checks.target or checks.bad or checks.good:
        return with_outcomes(sample, spec)
    if spec.target and has_column(sample.source, spec.target):
        try:
            return with_outcomes(sample, spec)
        except DataError as error:
            log.warning("Outcomes are not checked. %s", error)
    return sample


def _tabulate(review: Review, bases: Sequence[Baseline], name: str, tally: Tally) -> None:
    card, tables, total = review.card, review.tables, tally.scores.sum()
    cells = [row for row in tables["stability"] if row["period"] == name]
    outcomes = [row for row in tables["outcomes"] if row["period"] == name]
    tables["periods"].append(
        {
            "period": name,
            "rows": tally.rows,
            "mean_score": tally.points[-1] / 10**card.decimals,
            "pd": nan if tally.pds is None else tally.weights @ tally.pds / total,
            "psi": cells[0]["psi"] if bases[0].name == SCORE else nan,
            "status": worst(row["status"] for row in cells + outcomes),
            "shifted": ", ".join(row["variable"] for row in cells if row["status"] != "green"),
        }
    )
    for base in bases:
        tables["bins"] += [
            {"period": name, "variable": base.name, "bin": label, "count": now, "share": now / total}
            | {"development_share": before}
            for label, now, before in zip(
                base.labels, spread(base, tally), base.counts / base.counts.sum(), strict=True
            )
        ]
    counts = by_rating(card, tally.totals, tally.weights)
    tables["ratings"] += [
        {"period": name, "rating": rating.name, "count": now, "share": now / total, "development_share": before}
        for rating, now, before in zip(card.ratings, counts, development_shares(card), strict=False)
    ]


def _verdict(review: Review, checks: Monitoring) -> str:
    cells, figures = review.tables["stability"], review.figures
    scope = f"Across {counted(figures['rows'], 'account')}"
    scope += f" in {counted(figures['period_count'], 'period')}" if checks.by else ""
    if not (moved := [row for row in cells if row["status"] != "green"]):
        small = {row["period"] for row in cells if row["chance_limit"] > checks.psi_red}
        where = f" in {counted(len(small), 'period')}" if checks.by else ""
        caveat = f", though with so few rows{where} only a very large one would" if small else ""
        return f"{scope}, no shift from the development sample stands out{caveat}. {review.concerns()}"
    names = list(dict.fromkeys("the score" if row["variable"] == SCORE else row["variable"] for row in moved))
    when = f" in {series(list(dict.fromkeys(row['period'] for row in moved)), 4)}" if checks.by else ""
    return f"{scope}, {series(names)} moved away from the development sample{when}. {review.concerns()}"
