"""A card as a file to deploy."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from sqlscore.errors import SpecError, log
from sqlscore.model.card import Card
from sqlscore.model.options import Export, Output, Stability
from sqlscore.model.parsing import parse_options
from sqlscore.model.records import Record
from sqlscore.model.storage import Model, load
from sqlscore.scoring.query import table_query
from sqlscore.warehouse.dialects import Dialect, Sql, find_dialect
from sqlscore.warehouse.names import QUERY, may_read, relation, table_name
from sqlscore.warehouse.render import render


class Deployment(Record, frozen=True):
    """What an exporter is asked for."""

    card: Card
    dialect: Dialect
    output: Output
    options: Export

    @property
    def relation(self) -> Sql:
        if not self.options.table:
            raise SpecError(f"A {self.options.as_} needs the table that it reads. Name it with --table.")
        return relation(self.options.table, self.dialect)

    def name(self, suffix: str) -> Sql:
        """The view or table to create: --name, or else the table's name with a suffix."""
        if self.options.name:
            name = table_name(self.options.name, self.dialect)
            if may_read(self.relation, name, self.dialect):
                raise SpecError(
                    f"{name} may replace a table that it reads. Choose another --name, or give both schemas."
                )
            return name
        if QUERY.match(self.options.table or ""):
            raise SpecError("A query gives the result no name. Give one with --name.")
        return Sql(re.sub(r'(["`\]]?)$', rf"_{suffix}\1", str(self.relation), count=1))


def export(model: Model, **options: Any) -> str:
    """The SQL that scores `table` in `dialect`, as a view, select, table, dbt model, check or monitor; or PMML."""
    wanted, output = parse_options(options, Export, Output)
    if wanted.as_ != "monitor" and (unused := [name for name in Stability.__struct_fields__ if name in options]):
        raise SpecError(f"{unused[0]} is an option of --as monitor alone. Leave it out.")
    if wanted.as_ == "check" and wanted.table and not wanted.name:
        log.warning("The check reads made-up rows only, not --table. To check what you deployed, give its --name.")
    deployment = Deployment(load(model), find_dialect(wanted.dialect), output, wanted)
    if wanted.as_ in ("view", "select", "table"):
        return _scoring_sql(deployment)
    exporter: Callable[[Deployment], str] = import_module(f"sqlscore.scoring.exporters.{wanted.as_}").export
    return exporter(deployment)


def _scoring_sql(deployment: Deployment) -> str:
    card, dialect, form = deployment.card, deployment.dialect, deployment.options.as_
    query = table_query(card, dialect, deployment.relation, deployment.output)
    name = None if form == "select" else deployment.name("scored")
    return f"{render(dialect, 'score/export', card=card, query=query, form=form, name=name)}\n"
