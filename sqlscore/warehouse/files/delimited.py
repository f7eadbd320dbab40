"""One file of delimited text: its encoding, separator and header, and the lines that its rows are on."""

import csv
import io
import math
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse, islice
from pathlib import Path
from typing import IO

from sqlscore.errors import DataError, SpecError, counted
from sqlscore.model.options import Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.headers import LAYOUT_ROWS, column_names, filled, find_header, totals_note, usual_width

HEAD_ROWS = 500
BLOCK = 2**16
LONGEST_LINE = 2**21
SEPARATORS = "\t;|,"  # the rarer inside values, the sooner
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
NOT_TEXT = "{} is not CSV, Parquet, Excel or SAS data{}. If it is text, give its --encoding."


class Delimited:
    """`readable` is what DuckDB reads: the file itself, or else a copy of its rows in plain UTF-8."""

    def __init__(self, engine: Duck, path: Path, name: str, reading: Reading) -> None:
        self.engine, self.name = engine, name
        self.path = self.readable = path
        self.encoding = reading.encoding or _encoding(path, name)
        self.notes: list[str] = []
        if self.encoding == "cp1252" and not reading.encoding:
            self.notes.append(f"Read {name} as cp1252. If its letters look wrong, give --encoding.")
        self.top = reading.skip or 0  # lines above the first row of data, once the header is found
        self._find_separator(reading)
        self._read_head(reading)
        if self.padded:
            self.tidy()
        elif self.encoding != "utf_8" or self.top != reading.header:
            with self._text() as text, self._copy() as copy:
                shutil.copyfileobj(text, copy)
        self.notes += totals_note(self._last_row(), name)

    @property
    def is_headed(self) -> bool:
        """Whether `readable` starts with a header."""
        return self.readable == self.path and self.top > 0

    def rows(self, strict: bool = False) -> Iterator[tuple[int, int, list[str]]]:
        """The rows below `top`, each after its first and last line. `strict` minds quotes and keeps empty rows."""
        top = last = self.top
        with self._text() as text:
            lines = (line.strip() + "\n" for line in text) if self.sep == " " else text
            reader = csv.reader(lines, delimiter=self.sep, skipinitialspace=self.padded, strict=strict)
            try:
                for row in reader:
                    first, last = last + 1, top + reader.line_num
                    if any(cell.strip(" \t\x1a") for cell in row) or (strict and len(row) > 1):
                        yield first, last, row
            except csv.Error as error:
                cause = "a field is too long, or never ends" if "field limit" in str(error) else error
                raise DataError(f"Line {last + 1} of {self.name} is broken: {cause}. Check its quotes.") from None

    def tidy(self) -> None:
        """Rewrite the rows in the strictest form, or name the line that has no safe reading."""
        width = len(self.names)
        with self._copy() as copy:
            writer = csv.writer(copy, delimiter=self.sep, quoting=csv.QUOTE_ALL)
            for line, _, row in self.rows(strict=True):
                if (len(row) < self.least_width and filled(row)) or filled(row[width:]):
                    raise DataError(
                        f"Line {line} of {self.name} has {counted(len(row), 'field')}, not {width}. "
                        "Mend or remove that line, or check --sep and --skip."
                    )
                writer.writerow((row + [""] * width)[:width])

    def _find_separator(self, reading: Reading) -> None:
        with self._text() as text:
            sample = text.read(2 * BLOCK) + text.readline(LONGEST_LINE) + text.readline(LONGEST_LINE)
        if "\0" in sample:
            line = self.top + 1 + sample.count("\n", 0, sample.index("\0"))
            raise DataError(NOT_TEXT.format(self.name, f": line {line} holds a NUL byte"))
        declared = re.match(r'"?sep=(.)"?[,;\t]*(\r\n?|\n)', sample, re.IGNORECASE)
        self.top += bool(declared)
        self.sep = _given_separator(reading.sep) or (declared[1] if declared else _separator(sample))
        sep = re.escape(self.sep)
        self.padded = self.sep == " " or bool(re.search(f'{sep} +"[^\r\n{sep}]', sample))

    def _read_head(self, reading: Reading) -> None:
        numbered = list(islice(self.rows(), HEAD_ROWS))
        if not numbered:
            raise DataError(f"{self.name} is empty. Check the path{' and --skip' if reading.skip else ''}.")
        rows = [row for _, _, row in numbered]
        labels = [""] * len(rows[0])
        if reading.header:
            index, notes = find_header(rows[:LAYOUT_ROWS], self.name, reading)
            self.top, labels, rows = numbered[index][1], [cell.strip() for cell in rows[index]], rows[index + 1 :]
            self.notes += notes
        self.names, notes = column_names(labels)
        self.notes += notes
        self.unnamed = [name for name, label in zip(self.names, labels, strict=True) if reading.header and not label]
        self.least_width = max((index + 1 for index, label in enumerate(labels) if label), default=len(labels))
        rows = [row for row in rows if len(row) >= len(labels)]
        self.head = {name: {row[index] for row in rows} for index, name in enumerate(self.names)}

    def _last_row(self) -> list[str]:
        with self.readable.open("rb") as file:
            file.seek(max(0, self.readable.stat().st_size - BLOCK))
            tail = file.read().decode(errors="replace").rstrip(f"\r\n {self.sep}")
        return tail.rpartition("\n")[2].split(self.sep)

    def _copy(self) -> IO[str]:
        self.readable = scratch_file(self.engine)
        return self.readable.open("w", encoding="utf-8", newline="")

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        """The text below `top`."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as text:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                for _ in islice(text, self.top):
                    pass
                yield text
        except LookupError:
            raise SpecError(f"Unknown encoding {self.encoding!r}. Give one like utf-8 or cp1252.") from None
        except UnicodeError:
            raise DataError(f"{self.name} is not all {self.encoding} text. Give its --encoding.") from None


def scratch_file(engine: Duck) -> Path:
    engine.scratch.mkdir(mode=0o700, exist_ok=True)
    return engine.scratch / secrets.token_hex(4)


def _encoding(path: Path, name: str) -> str:
    with path.open("rb") as file:  # plain ASCII says nothing, and a file may not fit in memory
        sample = next(
            filterfalse(bytes.isascii, iter(lambda: file.read(BLOCK) + file.readline(LONGEST_LINE), b"")), b""
        )
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    sample += bytes(-len(sample) % 4)  # whole characters in UTF-16 and UTF-32 too
    # The first that fits wins. Judging how natural the text looks would read a few rows otherwise than many.
    match = from_bytes(
        sample, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise DataError(NOT_TEXT.format(name, ""))
    return match.encoding


def _given_separator(sep: str | None) -> str | None:
    sep = sep and SEPARATOR_NAMES.get(sep, sep)
    if sep is not None and (len(sep) != 1 or sep in '"\r\n\0'):
        raise SpecError(f"{sep!r} cannot separate fields. Give --sep one character, or the word tab or space.")
    return sep


def _separator(sample: str) -> str:
    """The separator that splits the most rows alike. Spaces count only where nothing else does."""
    lines = [
        line.strip(" \r\n") + "\n" for line in islice(io.StringIO(sample, newline=""), LAYOUT_ROWS) if line.strip()
    ]

    def agreement(sep: str, least_width: int = 2) -> int:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(csv.reader(lines, delimiter=sep, skipinitialspace=True))
        width = usual_width(row for row in rows if len(row) >= least_width)
        return sum(len(row) == width for row in rows)

    best = max(SEPARATORS, key=agreement)
    if 2 * agreement(best) < len(lines) and agreement(" ", least_width=3) > 0.9 * len(lines):
        return " "
    return best if agreement(best) else ","
