"""Parquet files as a source. DuckDB reads them where they are."""

from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from sqlscore.errors import DatabaseError, DataError, listed
from sqlscore.model.options import Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.headers import POSITION
from sqlscore.warehouse.files.local import QUERIES, Local, literal_path

HIDDEN_COLUMNS = {"file_row_number", "file_index"}  # DuckDB's, unless the data has its own


def read_parquet(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> Local:
    relation = QUERIES.parquet([*map(literal_path, paths.values())])
    try:
        columns = {column.name: column for column in engine.describe(relation)}
        starts = _starts(engine, paths) if len(paths) > 1 else [0]
    except DatabaseError as error:
        raise DataError(f"Cannot read {listed(paths, 2)} as Parquet. {error} Fetch or write it again.") from None
    taken, position = {name.casefold() for name in columns}, POSITION
    while position in taken:
        position += "_"
    relation = QUERIES.numbered(relation, position, None if taken & HIDDEN_COLUMNS else starts)
    return Local(engine, relation, columns, engine.dialect.ident(position), reading=reading)


def _starts(engine: Duck, paths: Mapping[str, Path]) -> list[int]:
    """The number of each file's first row. A column that some file lacks would silently read as missing."""
    rows = engine.rows(QUERIES.parquet_files([*map(literal_path, paths.values())]))
    found = {Path(path): (count, set(names)) for path, count, names in rows}
    files = [(name, *found[path.absolute()]) for name, path in paths.items()]
    for name, _, names in files:
        if odd := names ^ files[0][2]:
            raise DataError(f"{files[0][0]} and {name} differ in columns {listed(sorted(odd))}. Make them alike.")
    return list(accumulate((count for _, count, _ in files[:-1]), initial=0))
