"""Scoring a table: to a DataFrame, to a file, or into a table of its own database."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from sqlscore.errors import DatabaseError, SpecError, SqlscoreError, log
from sqlscore.lazy import pa, pd
from sqlscore.model.card import Card
from sqlscore.model.disk import PathLike, refuse_overwriting, replacing
from sqlscore.model.options import Access, Output, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.scoring.prepared import score_few
from sqlscore.scoring.query import kept_columns, passed_names, source_query
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.names import may_read, table_name
from sqlscore.warehouse.opening import database_for, open_source
from sqlscore.warehouse.source import Source, is_pandas

FORMATS = ("csv", "tsv", "parquet", "csv.gz", "tsv.gz")


def score(
    model: Model,
    data: Any,
    *,
    output: PathLike | None = None,
    into: str | None = None,
    replace: bool = False,
    **options: Any,
) -> "pd.DataFrame | None":
    """Score every row. The result is a DataFrame, unless it goes to the file `output` or the table `into`."""
    card = load(model)
    wanted, access, reading = parse_options(options, Output, Access, Reading)
    if into and (output or database_for(data, access) is None):
        raise SpecError("--into makes a table beside the one that it scores. Give it with --db, and without -o.")
    if replace and not into:
        raise SpecError("--replace is for the table of --into. Give that, or leave it out.")
    refuse_overwriting(output, model, data, access.db)
    refuse_overwriting(access.log_sql, model)
    plain = is_pandas(data) and not (output or into) and access.db is None and access.log_sql is None
    if plain and all(name in data for name in wanted.keep or ()) and (table := score_few(card, data, wanted)):
        return _beside(data if wanted.keep is None else data[list(dict.fromkeys(wanted.keep))], table, card, wanted)
    with open_source(data, access, reading, writes=bool(into)) as source:
        for note in source.notes:
            log.warning(note)
        if into:
            _create_table(card, source, wanted, into, replace)
        elif output:
            _write(source, source_query(card, source, wanted), output, wanted.reasons)
        else:
            return _frame(card, source, wanted, data)
    return None


def _create_table(card: Card, source: Source, wanted: Output, into: str, replace: bool) -> None:
    name = table_name(into, source.engine.dialect)
    if name.casefold() == source.relation.casefold() or (
        replace and may_read(source.relation, name, source.engine.dialect)
    ):
        raise SpecError(f"{into} has the name of a table being scored. Choose another name for --into.")
    source.engine.create_table(name, source_query(card, source, wanted), replace)


def _frame(card: Card, source: Source, wanted: Output, data: Any) -> "pd.DataFrame":
    if not is_pandas(data):
        return _to_pandas(source.engine.table(source_query(card, source, wanted)))
    table = source.engine.table(source_query(card, source, wanted.replace(keep=())))
    names = list(source.columns)
    kept = data.iloc[:, [names.index(column.name) for column in kept_columns(source, wanted)]]
    return _beside(kept, table, card, wanted)


def _beside(kept: "pd.DataFrame", table: "pa.Table", card: Card, wanted: Output) -> "pd.DataFrame":
    """A frame's own columns never pass through SQL, so they keep their types exactly."""

    labels = kept.columns.tolist()
    renamed = zip(labels, passed_names(card, wanted, list(map(str, labels))), strict=True)
    kept = kept.set_axis([old if str(old) == new else new for old, new in renamed], axis=1)
    return pd.concat([kept, _to_pandas(table).set_axis(kept.index)], axis=1)


def _to_pandas(table: "pa.Table") -> "pd.DataFrame":

    # An integer column with gaps would otherwise turn into floats, and a long id lose digits.
    gappy = {column.type for column in table.columns if pa.types.is_integer(column.type) and column.null_count}
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if kind in gappy else None)


def _write(source: Source, query: Sql, output: PathLike, reasons: int) -> None:
    """Stream a query's rows to a file. DuckDB writes every format; a server's rows pass through it in batches."""
    name = Path(output).name.lower()
    form = next((form for form in FORMATS if name.endswith(f".{form}")), "csv" if "." not in name else None)
    if form is None:
        raise SpecError(f"Cannot tell the format of {output}. End its name with one of .{', .'.join(FORMATS)}.")
    # One thread, the caller's: a driver's connection may not be read from another.
    writer = source.engine if isinstance(source.engine, Duck) else Duck(None, Access(threads=1))
    failures: list[BaseException] = []
    try:
        if writer is not source.engine:
            query = writer.statements.select(writer.register(_reader(source.engine.batches(query), failures)))
        if form != "parquet":
            query = writer.statements.without_formulas(query, reasons)
        with replacing(output) as scratch:
            form, _, zipped = form.partition(".")
            writer.rows(writer.statements.copy(query, str(scratch), form, zipped and "gzip"))
    except DatabaseError as error:
        raise next(iter(failures), error) from None
    finally:
        if writer is not source.engine:
            writer.close()


def _reader(batches: Iterator["pa.RecordBatch"], failures: list[BaseException]) -> "pa.RecordBatchReader":
    """`failures` gains whatever stops the stream, which DuckDB would pass on only as the text of a traceback."""

    def rest() -> Iterator["pa.RecordBatch"]:
        try:
            yield from batches
        except (SqlscoreError, KeyboardInterrupt) as failure:
            failures.append(failure)
            raise

    first = next(batches)
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], rest()))
