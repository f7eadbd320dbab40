"""Later data as a card reads it: its inputs, outcomes and weights."""

from collections.abc import Sequence

from sqlscore.errors import DataError, log
from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Card
from sqlscore.model.checks import Checks
from sqlscore.model.spec import Spec
from sqlscore.samples.labels import label, refuse_new_labels
from sqlscore.samples.sample import Sample
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.source import Source

PARTS = "validate/parts"
UNLABELLED = 2


def read_rows(source: Source, card: Card, checks: Checks, labelled_only: bool) -> tuple[Sample, Spec]:
    """The rows with any outcomes that they have, and the target and weight that were used."""
    spec = _outcome_spec(card, source, checks)
    sample = _inputs(source, card.variables, spec.weight)
    required = labelled_only or checks.target or checks.bad or checks.good
    if required or source.get(spec.target):
        try:
            known = label(sample.source, spec, fitting=False).replace(columns=sample.columns)
            if spec.target == card.spec.target and not checks.good:
                refuse_new_labels(known, card.outcomes, spec)
        except DataError as error:  # new rows often have the card's target, still empty
            if required:
                raise
            log.warning("Outcomes are not checked. %s", error)
        else:
            sample = known if labelled_only else sample.replace(bad=source.engine.macros(PARTS).outcome(known))
    for note in sample.notes:
        log.warning(note)
    return sample, spec


def _outcome_spec(card: Card, source: Source, checks: Checks) -> Spec:
    """The target, labels and weight: from the options, or else the card. The card's labels need its own target."""
    spec = card.spec
    same = (checks.target or spec.target or "").casefold() == (spec.target or "").casefold()
    bad, good = (spec.bad, spec.good) if same and not checks.bad else ((), ())
    weight = spec.weight if checks.weight is None else checks.weight
    if weight and checks.weight is None and not source.get(weight):
        log.warning("The model's weight %r is not in the data, so every row counts once.", weight)
        weight = None
    return Spec(target=checks.target or spec.target, bad=checks.bad or bad, good=checks.good or good, weight=weight)


def _inputs(source: Source, variables: Sequence[Variable], weight: str | None) -> Sample:
    """Every row, with no outcome. The card decides its columns' types, as it does in scoring."""
    wanted = list(variables)
    if weight:
        if not isinstance(source, Local) and source.find(weight).kind != "number":
            raise DataError(f"Weight {weight!r} has type {source.find(weight).type}. Choose a numeric column.")
        wanted.append(Variable(name=weight, kind="number", bins=(Bin(kind="unseen", missing=True),)))
    columns = source.inputs(wanted)
    inputs = {variable.name: column for variable, column in zip(variables, columns, strict=False)}
    sample = Sample(source=source, bad=Sql(UNLABELLED), rows=0, columns=inputs, notes=source.notes)
    if not weight:
        return sample
    weighted = source.replace(columns=source.columns | {columns[-1].name: columns[-1]})
    return sample.replace(source=weighted, weight=sample.sql.as_double(columns[-1]))
