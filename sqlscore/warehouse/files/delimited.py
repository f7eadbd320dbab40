"""One file of delimited text: its encoding, separator and header, and the lines that its rows are on."""

import csv
import gzip
import io
import math
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from sqlscore.errors import DataError, SpecError, counted
from sqlscore.model.options import Reading
from sqlscore.warehouse.files.headers import (
    LAYOUT_ROWS,
    column_names,
    filled,
    header_index,
    totals_note,
    usual_width,
)

HEAD_ROWS = 500
BLOCK = 2**20
SEPARATORS = "\t;|,"  # the rarer inside values, the sooner
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# The first that fits wins. Ranking by how natural the text looks would read a few rows otherwise than many.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Delimited:
    """`readable` is what DuckDB reads: the file itself, or else a copy of its rows in plain UTF-8."""

    def __init__(self, path: Path, name: str, reading: Reading) -> None:
        self.path = self.readable = path
        self.name = name
        self.notes: list[str] = []
        with path.open("rb") as file:
            self.zipped = file.read(2) == b"\x1f\x8b"
        self.encoding = reading.encoding or self._detect_encoding()
        self.top = reading.skip or 0  # lines above the first row of data, once the header is found
        with self._text() as text:
            sample = text.read(BLOCK // 8) + text.readline(2 * BLOCK) + text.readline(2 * BLOCK)
        if "\0" in sample:
            line = self.top + 1 + sample.count("\n", 0, sample.index("\0"))
            raise self._not_text(f": line {line} holds a NUL byte")
        declared = re.match(r'"?sep=(.)"?[,;\t]*(\r\n?|\n)', sample, re.IGNORECASE)
        self.top += bool(declared)
        self.sep = _given_separator(reading.sep) or (declared[1] if declared else _separator(sample))
        self.padded = self.sep == " " or bool(
            re.search(f'{re.escape(self.sep)} +"[^\r\n{re.escape(self.sep)}]', sample)
        )
        self._read_head(reading)

    def _read_head(self, reading: Reading) -> None:
        numbered = list(islice(self._rows(strict=False), HEAD_ROWS))
        if not numbered:
            raise DataError(f"{self.name} is empty. Check the path{' and --skip' if reading.skip else ''}.")
        rows = [row for _, _, row in numbered]
        labels = [""] * len(rows[0])
        if reading.header:
            index = header_index(rows[:LAYOUT_ROWS]) if reading.skip is None else 0
            if index:
                self.notes.append(
                    f"Skipped {counted(index, 'title row')} of {self.name}. If that is wrong, give --skip."
                )
            self.top, labels, rows = numbered[index][1], [cell.strip() for cell in rows[index]], rows[index + 1 :]
        self.names, notes = column_names(labels)
        self.notes += notes
        self.unnamed = [name for name, label in zip(self.names, labels, strict=True) if reading.header and not label]
        self.least_width = max((index + 1 for index, label in enumerate(labels) if label), default=len(labels))
        self.head = dict(
            zip(self.names, zip(*(row for row in rows if len(row) >= len(labels)), strict=False), strict=False)
        )
        self.header = reading.header

    def prepare(self, scratch_file: Callable[[], Path]) -> None:
        """Make the file readable by DuckDB, which takes UTF-8 that starts with its table."""
        if self.padded:
            self.tidy(scratch_file())
        elif self.encoding != "utf_8" or self.top != self.header:
            copy = scratch_file()
            with self._text() as text, copy.open("w", encoding="utf-8", newline="") as output:
                shutil.copyfileobj(text, output)
            self.readable = copy
        with self.readable.open("rb") as file:
            file.seek(max(0, self.readable.stat().st_size - BLOCK // 16))
            tail = file.read().decode(errors="replace").rstrip(f"\r\n {self.sep}")
        self.notes += totals_note(tail.rpartition("\n")[2].split(self.sep), self.name)

    def tidy(self, copy: Path) -> None:
        """Rewrite the rows in the strictest form, or name the line that has no safe reading."""
        width = len(self.names)
        with copy.open("w", encoding="utf-8", newline="") as output:
            writer = csv.writer(output, delimiter=self.sep, quoting=csv.QUOTE_ALL)
            for line, _, row in self._rows(strict=True, empty=True):
                if (len(row) < self.least_width and filled(row)) or filled(row[width:]):
                    raise DataError(
                        f"Line {line} of {self.name} has {counted(len(row), 'field')}, not {width}. "
                        "Mend or remove that line, or check --sep and --skip."
                    )
                writer.writerow((row + [""] * width)[:width])
        self.readable = copy

    def lines(self) -> Iterator[int]:
        """The line on which each row of data starts."""
        return (line for line, _, _ in self._rows(strict=False))

    def _rows(self, strict: bool, empty: bool = False) -> Iterator[tuple[int, int, list[str]]]:
        """The rows below `top`, each after its first and last line."""
        top = last = self.top
        with self._text() as text:
            lines = (line.strip() + "\n" for line in text) if self.sep == " " else text
            reader = csv.reader(lines, delimiter=self.sep, skipinitialspace=self.padded, strict=strict)
            try:
                for row in reader:
                    first, last = last + 1, top + reader.line_num
                    if any(cell.strip(" \t\x1a") for cell in row) or (empty and len(row) > 1):
                        yield first, last, row
            except csv.Error as error:
                raise DataError(f"Line {last + 1} of {self.name} is broken: {error}. Check its quotes.") from None

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        opener: Any = gzip.open if self.zipped else open
        try:
            with opener(self.path, "rb") as file:
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise DataError(f"{self.name} is a damaged or unfinished gzip file. Fetch it again.") from None

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        """The text below `top`."""
        with self._bytes() as file:
            try:
                text = io.TextIOWrapper(file, self.encoding, newline="")
            except LookupError:
                raise SpecError(f"Unknown encoding {self.encoding!r}. Give one like utf-8 or cp1252.") from None
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                for _ in islice(text, self.top):
                    pass
                yield text
            except UnicodeError:
                raise DataError(f"{self.name} is not all {self.encoding} text. Give its --encoding.") from None

    def _detect_encoding(self) -> str:
        with self._bytes() as file:
            blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
            telling = next((block for block in blocks if not block.isascii()), None)
        if telling is None:
            return "utf_8"
        from charset_normalizer import from_bytes

        sample = telling.removesuffix(b"\n") if len(telling) % 2 else telling  # UTF-16 comes in pairs of bytes
        matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        match = min(matches, key=lambda one: ENCODINGS.index(one.encoding), default=None)
        if match is None:
            raise self._not_text()
        if not match.encoding.startswith("utf"):
            self.notes.append(f"Read {self.name} as {match.encoding}. If its letters look wrong, give --encoding.")
        return match.encoding

    def _not_text(self, why: str = "") -> DataError:
        return DataError(
            f"{self.name} is not CSV, Parquet, Excel or SAS data{why}. If it is text, give its --encoding."
        )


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
