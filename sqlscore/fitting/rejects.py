"""Reject inference: the accepts' card gives each reject a chance of being bad, which splits its weight in two."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sqlscore.errors import DataError, listed
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.histograms.counting import count_values
from sqlscore.fitting.histograms.profile import Profile, profile
from sqlscore.model.card import Calibration, Card, ScoreCounts
from sqlscore.model.findings import finding
from sqlscore.model.spec import Spec
from sqlscore.progress import step
from sqlscore.samples.labels import label
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_scores
from sqlscore.samples.split import keyed
from sqlscore.stats.histogram import ROWS, Histogram
from sqlscore.stats.ratings import cuts_by_share
from sqlscore.stats.scores import stored_scores
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.opening import read_source
from sqlscore.warehouse.source import Source

PARCELS = 10
# A column filled this much less often among rejects was most likely filled in after the decision.
MIN_FILLED = 0.25


@step("Inferring the rejects' outcomes")
def with_rejects(accepts: Sample, rejects: Any, spec: Spec, fit: Callable[[list[Sample], Spec], Card]) -> list[Sample]:
    """The accepts, then the rejects as bads and again as goods. No reject is held out, since none has an outcome."""
    known = profile([accepts], spec)
    try:
        source = read_source(accepts.source.engine, rejects, spec, local=isinstance(accepts.source, Local))
        declined = _with_columns(_unlabelled(source, spec), known, spec)
    except DataError as error:
        raise DataError(f"In the rejects: {error}") from None
    lacking = tuple(name for name in known.plans if name not in declined.columns)
    judging = spec.replace(exclude=spec.exclude + lacking, resample="none", central_tendency=None)
    for name in filter(lambda name: spec.column(name).force, lacking):
        raise DataError(f"Column {name!r} is forced into the model, but the rejects lack it. Do not force it.")
    card = fit([accepts], judging)

    counts = _counts(declined, card)
    declined = declined.replace(labelled=_before_holdout(declined, spec))
    training = _counts(declined, card) if declined.labelled else counts
    accepted = {name: _weight(figures.counts) for name, figures in card.samples.items()}
    share = spec.reject_share or _weight(counts) / (_weight(counts) + sum(accepted.values()))
    # With part of the accepts held out, the rejects shrink too, and so keep their share of the applicants.
    factor = accepted["train"] * share / (1 - share) / _weight(training)
    if declined.labelled and not spec.reject_share:
        factor, share = 1.0, _weight(training) / (_weight(training) + accepted["train"])

    sql = _macros(source)
    chance, rule = METHODS[spec.inference](card, training, spec, sql)
    scored = _scored(declined, card)
    bads, goods = (
        scored.replace(bad=Sql(bad), weight=sql.weight(part, factor), labelled=sql.is_positive(part))
        for bad, part in ((1, sql.share(chance, True)), (0, sql.share(chance, False)))
    )
    inferred = count_scores([bads], card.variables, card.bounds).get("train")  # a low cut-off may make no bads
    rate = sum(inferred.bads) / (factor * _weight(training)) if inferred else 0.0
    accepts_rate = sum(card.samples["train"].counts.bads) / accepted["train"]
    message = (
        f"The outcomes of {training.rows:,} rejects, weighted to {share:.1%} of applicants, were inferred by {rule}. "
        f"That makes {rate:.1%} of them bad, against {accepts_rate:.1%} of accepts. "
        "Training figures and p-values take inferred outcomes as real, and count a reject that is part good and part "
        "bad as two rows. Judge the card on the hold-out and on the accepts alone."
    )
    notes = [note.replace(message=f"In the rejects: {note.message}") for note in declined.notes]
    notes.append(finding("inferred-rejects", message))
    if lacking:
        notes.append(
            finding("note", f"Left out, being absent or almost empty among the rejects: {', '.join(lacking)}.")
        )
    return [accepts, bads.replace(notes=tuple(notes)), goods]


def _fuzzy(card: Card, rejects: ScoreCounts, spec: Spec, sql: Any) -> tuple[Sql, str]:
    line = _uplifted(card, spec)
    chance = sql.logistic(card, line.intercept, line.slope / 10**card.decimals)
    return chance, f"fuzzy augmentation, at {spec.uplift:g} times the odds of bad of like accepts"


def _hard(card: Card, rejects: ScoreCounts, spec: Spec, sql: Any) -> tuple[Sql, str]:
    """With no cut-off given, take the one that makes as many bads as fuzzy augmentation expects."""
    if spec.cutoff is not None:
        cut = math.ceil(round(spec.cutoff * 10**card.decimals, 6))
    else:
        line, weights = _uplifted(card, spec), np.add(rejects.goods, rejects.bads)
        expected = weights @ [line.pd(card.score_of(total)) for total in rejects.totals]
        cut = [*rejects.totals, rejects.totals[-1] + 1][np.abs(np.r_[0, weights.cumsum()] - expected).argmin()]
    return sql.steps(card, [cut], [0.0, 1.0]), f"a hard cut-off, bad below {card.score_of(cut)} on the accepts' card"


def _parcelling(card: Card, rejects: ScoreCounts, spec: Spec, sql: Any) -> tuple[Sql, str]:
    """The bands are the accepts' own deciles, open at both ends, so that none lacks accepts."""
    train = stored_scores(card, "train")
    totals, bads, weights = (values[train.weights > 0] for values in (train.totals, train.bads, train.weights))
    cuts = cuts_by_share(totals, weights, train.rows, [1] * PARCELS)
    bands = np.less.outer(totals, cuts).sum(axis=1)
    rates = np.minimum(1, spec.uplift * np.bincount(bands, bads) / np.bincount(bands, weights))
    rule = f"parcelling, at {spec.uplift:g} times the accepts' bad rate in each of {len(rates)} score bands"
    return sql.steps(card, cuts, rates.tolist()), rule


METHODS = {"fuzzy": _fuzzy, "hard": _hard, "parcelling": _parcelling}


def _uplifted(card: Card, spec: Spec) -> Calibration:
    line = card.calibration or Calibration.of(spec.scale)
    return line.replace(intercept=line.intercept + math.log(spec.uplift))


def _unlabelled(source: Source, spec: Spec) -> Sample:
    """The rejects, all taken as good for now, with their own weights if they have the accepts' weight column."""
    weight, key = (column.name if (column := source.get(name)) else None for name in (spec.weight, spec.id))
    source = source.typed(dict.fromkeys(source.columns, "text") | ({weight: "number"} if weight else {}))
    outcome = Column("sqlscore_outcome", "number", "INTEGER", Sql("0"))
    marked = source.replace(columns=source.columns | {outcome.name: outcome})
    sample = label(marked, Spec(target=outcome.name, weight=weight), fitting=False)
    sample = sample.replace(source=source)
    return sample if spec.resample == "none" else keyed(sample, spec.replace(id=key))


def _with_columns(rejects: Sample, known: Profile, spec: Spec) -> Sample:
    """The rejects with those of the accepts' candidate columns that they really have, read as the accepts' types."""
    plans = {name: plan for name, plan in known.plans.items() if rejects.source.get(name)}
    variables = binned(known.replace(plans=plans), spec)
    columns = {
        variable.name: column for variable, column in zip(variables, rejects.source.inputs(variables), strict=True)
    }
    for name, histogram in count_values([rejects.replace(columns=columns)], list(plans.values())).items():
        if _filled(histogram) < MIN_FILLED * _filled(known.histograms[name]) and not spec.column(name).force:
            del columns[name]
    if not columns:
        raise DataError(f"None of {listed(known.plans)} is there and filled. Give the same columns as the accepts'.")
    return rejects.replace(columns=columns)


def _before_holdout(rejects: Sample, spec: Spec) -> Sql | None:
    """An out-of-time hold-out's period is kept from the fit in the rejects too, if they are dated."""
    if not (spec.holdout_from and spec.date and rejects.source.get(spec.date)):
        return None
    column = rejects.source.date_column(spec.date)
    start = float(spec.holdout_from) if column.kind == "number" else spec.holdout_from
    return _macros(rejects.source).before(rejects.sql.on_or_after(column, start))


def _scored(rejects: Sample, card: Card) -> Sample:
    engine = rejects.source.engine
    query = _macros(rejects.source).scored(rejects, card)
    relation = engine.reusable(query)
    columns = {name: column.replace(sql=Sql(f"sq_in{at}")) for at, (name, column) in enumerate(rejects.columns.items())}
    key = Sql("sq_key") if rejects.key else None
    return Sample(Source(engine, relation, columns), rejects.bad, rejects.rows, columns, key=key)


def _counts(rejects: Sample, card: Card) -> ScoreCounts:
    counts = count_scores([rejects], card.variables, card.bounds).get("train")
    if counts is None:
        raise DataError("No reject has a weight above 0 and a date before the hold-out's. Check the rejects.")
    return counts


def _filled(histogram: Histogram) -> float:
    return 1 - histogram.missing[ROWS] / histogram.total[ROWS]


def _weight(counts: ScoreCounts) -> float:
    return sum(counts.goods) + sum(counts.bads)


def _macros(source: Source) -> Any:
    return source.engine.macros("rejects/inference")
