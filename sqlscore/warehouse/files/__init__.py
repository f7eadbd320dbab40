"""Files and frames as sources: the one place where local data comes in.

A column of a text file passes through `delimited` (bytes to fields), `text` (fields to a table) and `local`
(text to a number, a boolean or a date). Workbooks, frames and Parquet join at `local`.
"""

import errno
import glob
import gzip
import os
import re
import shutil
import zlib
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from sqlscore.errors import DataError, SpecError
from sqlscore.model.options import Reading
from sqlscore.model.scratch import SCRATCH_REMEDY
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.delimited import scratch_file
from sqlscore.warehouse.files.parquet import read_parquet
from sqlscore.warehouse.files.text import read_text
from sqlscore.warehouse.source import Source

# The format is told from a file's first bytes and not from its name, because many .xls files are really text.
SIGNATURES = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    bytes(12) + b"\xc2\xea\x81\x60": "sas",
}


def read_local(engine: Duck, data: Any, reading: Reading) -> Source:
    if not isinstance(data, str | os.PathLike):
        from sqlscore.warehouse.files.frames import read_frame

        return read_frame(engine, data, reading)
    try:
        return _read_files(engine, os.fspath(data), reading)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or str(error.filename).startswith(
            str(engine.scratch)
        ):
            raise DataError(
                f"Cannot copy {data} to {engine.scratch.parent}: {error.strerror}. {SCRATCH_REMEDY}"
            ) from None
        raise DataError(f"Cannot read {data}: {error.strerror}. Check its rights.") from None


def _read_files(engine: Duck, data: str, reading: Reading) -> Source:
    paths = {name: _unpacked(engine, name, path) for name, path in _paths(data).items()}
    formats = set(map(_format, paths.values()))
    if reading.sheet is not None and formats != {"workbook"}:
        raise SpecError(f"{data} is not a workbook, so it has no sheets. Leave --sheet out.")
    if formats == {"text"}:
        return read_text(engine, paths, reading)
    if formats == {"parquet"}:
        return read_parquet(engine, paths, reading)
    if len(paths) > 1:
        raise DataError(f"{data} matches files that are not all text or all Parquet. Narrow the pattern.")
    from sqlscore.warehouse.files.sas import read_sas
    from sqlscore.warehouse.files.workbooks import read_workbook

    [(name, path)] = paths.items()
    return (read_sas if formats == {"sas"} else read_workbook)(engine, name, path, reading)


def _paths(data: str) -> dict[str, Path]:
    """The files that DATA names, in natural order: part-2 comes before part-10."""
    name = os.path.expanduser(data)
    if os.path.isdir(name):
        raise DataError(f"{data} is a folder. Name a file in it, or a pattern like '{Path(data) / '*.parquet'}'.")
    if os.path.exists(name):
        return {data: Path(name)}
    matches = [] if "\0" in name else [*filter(os.path.isfile, glob.glob(name, recursive=True))]
    if not matches:
        shown = "of that name" if "://" in data or "\n" in data else data  # a URL may hold a password
        raise DataError(f"No file {shown} exists. Check the path, or give --db if it is a table.")
    return {
        path: Path(path)
        for path in sorted(matches, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))
    }


def _unpacked(engine: Duck, name: str, path: Path) -> Path:
    """Copy a pipe or a gzip stream to a plain file, which can be read twice and by several threads."""
    if not path.is_file():
        path = _copied(engine, path.open("rb"))
    if not _start(path).startswith(b"\x1f\x8b"):
        return path
    try:
        return _copied(engine, gzip.open(path))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{name} is a damaged or unfinished gzip file. Fetch it again.") from None


def _copied(engine: Duck, stream: BufferedIOBase) -> Path:
    with stream, (copy := scratch_file(engine)).open("wb") as file:
        shutil.copyfileobj(stream, file)
    return copy


def _format(path: Path) -> str:
    start = _start(path)
    return next((form for signature, form in SIGNATURES.items() if start.startswith(signature)), "text")


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)
