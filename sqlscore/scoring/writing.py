"""Scored rows written to a file."""

from pathlib import Path

from sqlscore.errors import SpecError
from sqlscore.model.disk import PathLike, replacing
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.writing import write_rows

FORMATS = ("csv", "tsv", "parquet", "csv.gz", "tsv.gz")


def output_format(output: PathLike) -> str:
    name = Path(output).name.lower()
    ending = next((form for form in FORMATS if name.endswith(f".{form}")), "csv" if "." not in name else None)
    if ending is None:
        raise SpecError(f"Cannot tell the format of {output}. End its name with one of .{', .'.join(FORMATS)}.")
    return ending


def write_scores(engine: Engine, query: Sql, reasons: int, output: PathLike, ending: str) -> int:
    """Write the scoring query's rows to `output`, and return how many of them have flags."""
    texts = ["rating", "flags", *(f"reason_{rank}" for rank in range(1, reasons + 1))]
    with replacing(output) as scratch:
        return write_rows(engine, query, scratch, ending, escaped=texts, counted="flags")
