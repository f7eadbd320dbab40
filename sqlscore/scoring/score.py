"""Scoring a table: to a DataFrame, to a file, or into a table of its own database."""

from contextlib import suppress
from typing import Any

from sqlscore.errors import DatabaseError, SpecError, counted, log
from sqlscore.lazy import pa, pd
from sqlscore.model.card import Card
from sqlscore.model.disk import PathLike, refuse_overwriting
from sqlscore.model.options import Access, Output, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.scoring.prepared import score_few
from sqlscore.scoring.query import kept_columns, passed_names, source_query
from sqlscore.scoring.writing import write_scores
from sqlscore.warehouse.names import may_read, table_name
from sqlscore.warehouse.opening import database_for, open_source
from sqlscore.warehouse.source import Source, is_pandas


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
            _note_unseen(write_scores(card, source, wanted, output, access.threads))
        else:
            return _frame(card, source, wanted, data)
    return None


def _create_table(card: Card, source: Source, wanted: Output, into: str, replace: bool) -> None:
    engine = source.engine
    name = table_name(into, engine.dialect)
    if name.casefold() == source.relation.casefold() or (replace and may_read(source.relation, name, engine.dialect)):
        raise SpecError(f"{into} has the name of a table being scored. Choose another name for --into.")
    engine.create_table(name, source_query(card, source, wanted), replace)
    with suppress(DatabaseError):  # the right to create a table need not bring the right to read it
        _note_unseen(engine.ask("score/flagged", table=name)[0][0])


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
    import pyarrow.compute as pc

    flags = table[[name.lower() for name in table.column_names].index("flags")]  # some engines give it in capitals
    _note_unseen(pc.sum(pc.not_equal(flags, "")).as_py())
    # An integer column with gaps would otherwise turn into floats, and a long id lose digits.
    gappy = {column.type for column in table.columns if pa.types.is_integer(column.type) and column.null_count}
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if kind in gappy else None)


def _note_unseen(rows: int | None) -> None:
    if rows:
        log.warning("Scored %s with an unseen value; flags names its column.", counted(rows, "row"))
