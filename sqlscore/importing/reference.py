"""What reference rows add to an imported card."""

from typing import Any

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting.binning.woe import recounted, with_evidence
from sqlscore.fitting.scaling.calibration import with_central_tendency
from sqlscore.fitting.scaling.performance import with_performance
from sqlscore.fitting.scaling.references import with_references
from sqlscore.model.card import Card
from sqlscore.model.findings import finding
from sqlscore.model.options import Access
from sqlscore.progress import step
from sqlscore.samples.labels import label
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_scores
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.opening import open_source


@step("Counting the reference rows")
def with_reference(card: Card, data: Any, access: Access) -> Card:
    """The card with counts, performance and reason references from the reference rows. Its points do not change."""
    spec = card.spec
    with open_source(data, access, spec) as source:
        source = source.typed(
            {variable.name: variable.kind for variable in card.variables if variable.kind != "boolean"}
        )
        columns = dict(zip((variable.name for variable in card.variables), source.inputs(card.variables), strict=True))
        if spec.target is None and spec.weight:
            raise SpecError("--weight is read beside the outcome. Give --target too.")
        sample = label(source, spec) if spec.target else Sample(source=source, bad=Sql("0"), rows=0, notes=source.notes)
        sample = sample.replace(columns=columns)
        if not (scores := count_scores([sample], card.variables, card.bounds)):
            raise DataError("The data has no rows. Check the file, table or query.")
        variables, notes = recounted([sample], card.variables), list[str]()
        if spec.target:
            variables = [with_evidence(variable, spec.replace(shrinkage=0)) for variable in variables]
        else:
            notes.append("No target was given, so every reference row is counted as good and no bad rate is known.")
        for variable in variables:
            if unseen := variable.bins[-1].rows:
                notes.append(
                    f"{unseen:,} reference rows hold a value of {variable.name!r} that the table does not list."
                )
        findings = (*card.findings, *sample.notes, *(finding("import", note) for note in notes))
        card = with_performance(
            card.replace(variables=tuple(variables), findings=findings, outcomes=sample.outcomes), scores
        )
        return with_references(with_central_tendency(card), [sample])
