"""Scoring: one application to a dict, or a table to a DataFrame, a file or a table of its own database."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sqlscore.errors import DatabaseError, DataError, SpecError, counted, log
from sqlscore.lazy import np, pa, pd
from sqlscore.model.card import Card
from sqlscore.model.disk import PathLike, refuse_overwriting
from sqlscore.model.options import Access, Batch, Output, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.progress import step
from sqlscore.scoring.application import find_name, score_application
from sqlscore.scoring.batch import MIN_ROWS, refuse_shifts
from sqlscore.scoring.query import kept_columns, output_names, passed_names, source_query
from sqlscore.scoring.writing import output_format, write_scores
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.names import may_read, table_name
from sqlscore.warehouse.opening import database_for, open_source
from sqlscore.warehouse.source import Source, is_pandas
from sqlscore.warehouse.writing import use_one_thread


def score(
    model: Model,
    data: Any,
    *,
    output: PathLike | None = None,
    into: str | None = None,
    replace: bool = False,
    **options: Any,
) -> Any:
    """Score every row of a file, a frame or a table, or one application given as a dict.

    Args:
        model: A card, or the path of a saved one.
        data: A file's path, a frame, a dict, or with `db` a table's name or a SELECT.
        output: Write the scores to this .csv, .tsv, .parquet, .csv.gz or .tsv.gz file.
        into: Write the scores to this new table in `db`. No row leaves the database.
        replace: Let `into` replace a table that exists.

    Returns:
        The input columns, followed by score, pd, rating, flags, and any points and reasons that were asked for.
        A dict gives a dict, and other data a DataFrame. With `output` or `into`, None.

    Raises:
        DataError: If the batch is too unlike the training rows to be right, as when its units have changed.
            `accept_shift=True` scores it anyway.
    """
    card = load(model)
    wanted, batch, access, reading = parse_options(options, Output, Batch, Access, Reading)
    if into and (output or database_for(data, access) is None):
        raise SpecError("--into makes a table beside the one that it scores. Give it with --db, and without -o.")
    if replace and not into:
        raise SpecError("--replace is for the table of --into. Give that, or leave it out.")
    if isinstance(data, Mapping):
        if output or access.db is not None:
            raise SpecError("A dict is one application, and gives a dict. Leave out output and db.")
        return _score_dict(card, data, wanted, options)
    refuse_overwriting(output, model, data, access.db)
    refuse_overwriting(access.log_sql, model)
    in_memory = is_pandas(data) and not (output or into) and access.db is None and access.log_sql is None
    if in_memory and (scores := _score_few(card, data, wanted)) is not None:
        return scores

    form = output and output_format(output)
    with open_source(data, access, reading, writes=bool(into)) as source:
        for note in source.notes:
            log.warning(note)
        table = _new_table(into, source, replace) if into else None
        if output and not access.threads:
            use_one_thread(source.engine)
        inputs = source.inputs(card.variables)
        # A frame's own columns never pass through SQL, so they keep their types exactly.
        is_frame = is_pandas(data) and not output
        query = source_query(card, source, inputs, wanted.replace(keep=()) if is_frame else wanted)
        if not batch.accept_shift:
            refuse_shifts(card, source, inputs)

        with step("Scoring"):
            if table:
                source.engine.create_table(table, query, replace)
                with suppress(DatabaseError):  # a user may be allowed to create a table but not to read it
                    _note_unseen(source.engine.ask("score/flagged", table=table)[0][0])
                return None
            if output and form:
                _note_unseen(write_scores(source.engine, query, wanted.reasons, output, form))
                return None
            scores = _to_pandas(source.engine.table(query))
        if not is_frame:
            return scores
        names = list(source.columns)
        kept = data.iloc[:, [names.index(column.name) for column in kept_columns(source, wanted)]]
        return _beside(kept, scores, card, wanted)


def _new_table(into: str, source: Source, replace: bool) -> Sql:
    dialect = source.engine.dialect
    name = table_name(into, dialect)
    if name.casefold() == source.relation.casefold() or (replace and may_read(source.relation, name, dialect)):
        raise SpecError(f"{into} has the name of a table being scored. Choose another name for --into.")
    return name


def _score_dict(card: Card, data: Mapping[Any, Any], wanted: Output, options: dict[str, Any]) -> dict[str, Any]:
    application = {str(name): value for name, value in data.items()}
    scores = score_application(card, application, wanted)
    if scores is None:
        inputs = {variable.name: application[find_name(variable.name, application)] for variable in card.variables}
        for name in (name for name, value in inputs.items() if not pd.api.types.is_scalar(value)):
            raise DataError(f"A dict is one application, but {name!r} is no single value. Give many as a DataFrame.")
        frame = pd.DataFrame({name: [value] for name, value in inputs.items()})
        options["keep"] = ()
        [row] = score(card, frame, **options).to_dict("records")
        scores = {name: None if pd.isna(value) else value for name, value in row.items()}
    kept = list(application) if wanted.keep is None else [find_name(name, application) for name in wanted.keep]
    return {new: application[old] for old, new in zip(kept, passed_names(card, wanted, kept), strict=True)} | scores


def _score_few(card: Card, data: "pd.DataFrame", wanted: Output) -> "pd.DataFrame | None":
    """Score a frame that is too small for the batch check in Python, without a database.

    Returns None, which leaves the frame to SQL, if its names are ambiguous or a value needs parsing.
    """
    names = list(map(str, data.columns.tolist()))
    is_plain = len({name.strip().casefold() for name in names}) == len(names) and "float16" not in map(str, data.dtypes)
    if not (0 < len(data) < MIN_ROWS and is_plain and all(name in data for name in wanted.keep or ())):
        return None
    rows = []
    for values in data.to_numpy(object).tolist():
        if (row := score_application(card, dict(zip(names, values, strict=True)), wanted)) is None:
            return None
        rows.append(row)
    _note_unseen(sum(bool(row["flags"]) for row in rows))

    def column(name: str) -> Any:
        """An output column, in the type that the SQL would give it."""
        values = [row[name] for row in rows]
        if name in ("rating", "flags") or name.startswith("reason_"):
            return pa.array(values, pa.string()).to_pandas()
        return np.array(values, float if name == "pd" or card.decimals else np.int32)

    scores = pd.DataFrame({name: column(name) for name in output_names(card, wanted)})
    if wanted.keep == ():  # a view of the caller's index would leave a weak reference on it at each call
        return scores.set_axis(data.index.copy(deep=True))
    return _beside(data if wanted.keep is None else data[list(dict.fromkeys(wanted.keep))], scores, card, wanted)


def _beside(kept: "pd.DataFrame", scores: "pd.DataFrame", card: Card, wanted: Output) -> "pd.DataFrame":
    """The kept input columns followed by the scores, under the frame's own index."""
    labels = kept.columns.tolist()
    renamed = zip(labels, passed_names(card, wanted, list(map(str, labels))), strict=True)
    kept = kept.set_axis([old if str(old) == new else new for old, new in renamed], axis=1)
    return pd.concat([kept, scores.set_axis(kept.index)], axis=1)


def _to_pandas(table: "pa.Table") -> "pd.DataFrame":
    import pyarrow.compute as pc

    flags = table[[name.lower() for name in table.column_names].index("flags")]  # some engines give it in capitals
    _note_unseen(pc.sum(pc.not_equal(flags, "")).as_py())
    # An integer column with gaps would otherwise turn into floats, and a long id lose digits.
    nullable_integers = {
        column.type for column in table.columns if pa.types.is_integer(column.type) and column.null_count
    }
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if kind in nullable_integers else None)


def _note_unseen(rows: int | None) -> None:
    if rows:
        log.warning("Scored %s with an unseen value; flags names its column.", counted(rows, "row"))
