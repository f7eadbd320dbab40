"""Parquet files as a source. DuckDB reads them where they are."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from pathlib import Path

from sqlscore.errors import DatabaseError, DataError, listed
from sqlscore.model.options import Reading
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.headers import POSITION
from sqlscore.warehouse.files.local import QUERIES, Local, literal_path
from sqlscore.warehouse.files.zones import TYPED, Zoned, local_date

HIDDEN_COLUMNS = {"file_row_number", "file_index"}  # DuckDB adds these, unless the data uses the names


def read_parquet(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> Local:
    relation = QUERIES.parquet([*map(literal_path, paths.values())])
    try:
        columns = {column.name: column for column in engine.describe(relation)}
        starts = _starts(engine, paths) if len(paths) > 1 else [0]
        [(rare_numbers,)] = engine.rows(TYPED.rare_numbers([*map(literal_path, paths.values())]))
    except DatabaseError as error:
        raise DataError(f"Cannot read {listed(paths, 2)} as Parquet. {error} Fetch or write it again.") from None
    if rare_numbers:
        return _read_with_arrow(engine, paths, reading)
    taken, position = {name.casefold() for name in columns}, POSITION
    while position in taken:
        position += "_"
    relation = QUERIES.numbered(relation, position, None if taken & HIDDEN_COLUMNS else starts)
    row_number = engine.dialect.ident(position)
    instants = [column for column in columns.values() if column.kind == "date" and re.search("TZ|ZONE", column.type)]
    local_dates = _local_dates(instants, list(paths.values()), starts, row_number) if instants else {}
    return Zoned(engine, relation, columns, row_number, reading=reading, local_dates=local_dates)


def _read_with_arrow(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> Local:
    """Read through Arrow, since DuckDB would turn a 16-bit 0.7 into 0.7002 and misround very long decimals."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from sqlscore.warehouse.files.frames import from_arrays, scannable

    try:
        parts = [pq.ParquetFile(path).read() for path in paths.values()]
        parts = [pa.table(list(map(scannable, part.columns)), names=part.column_names) for part in parts]
        table = pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        raise DataError(f"Cannot read {listed(paths, 2)} as one table: {error}. Write it again.") from None
    return from_arrays(engine, table.column_names, table.columns, reading)


def _local_dates(columns: Sequence[Column], paths: Sequence[Path], starts: list[int], position: Sql) -> dict[str, Sql]:
    """Each instant's date in the zone that its file records, or else in UTC."""
    files = list(zip(starts, map(_zones, paths), strict=True))
    dates = {}
    for column in columns:
        zones = [(start, recorded.get(column.name.casefold(), "UTC")) for start, recorded in files]
        runs = [(next(run)[0], local_date(column.sql, zone)) for zone, run in groupby(zones, lambda pair: pair[1])]
        dates[column.name] = TYPED.by_position(position, runs) if len(runs) > 1 else runs[0][1]
    return dates


def _zones(path: Path) -> dict[str, str]:
    """Each column's time zone. Parquet has none, so Arrow and fastparquet record it in the file's metadata."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        schema, metadata = file.schema_arrow, file.metadata.metadata
    zones = {field.name: getattr(field.type, "tz", None) for field in schema}
    for column in (schema.pandas_metadata or {}).get("columns", ()):
        if zones.get(column["name"]) == "UTC" and b"ARROW:schema" not in metadata:
            zones[column["name"]] = (column.get("metadata") or {}).get("timezone")
    return {name.casefold(): zone for name, zone in zones.items() if zone}


def _starts(engine: Duck, paths: Mapping[str, Path]) -> list[int]:
    """The position of each file's first row. Raises if their columns differ, which DuckDB would fill with NULL."""
    rows = engine.rows(QUERIES.parquet_files([*map(literal_path, paths.values())]))
    contents = {Path(path): (count, set(names)) for path, count, names in rows}
    files = [(name, *contents[path.absolute()]) for name, path in paths.items()]
    for name, _, names in files:
        if odd := names ^ files[0][2]:
            raise DataError(f"{files[0][0]} and {name} differ in columns {listed(sorted(odd))}. Make them alike.")
    return list(accumulate((count for _, count, _ in files[:-1]), initial=0))
