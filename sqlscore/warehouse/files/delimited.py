"""One file of delimited text: its encoding, separator and header, and the lines that its rows are on."""

import csv
import io
import re
import secrets
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from sqlscore.errors import DataError, SpecError, counted
from sqlscore.model.findings import Finding, finding
from sqlscore.model.options import Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.encoding import guess_encoding, undecodable_line
from sqlscore.warehouse.files.extra_rows import HEAD_ROWS, Table, extra_notes
from sqlscore.warehouse.files.headers import LAYOUT_ROWS, column_names, filled, find_header, usual_width

BLOCK = 2**16
SEARCH_BLOCK = 2**18
LONGEST_LINE = 2**21
SEPARATORS = "\t;|,"  # in a tie, the one least likely to occur inside a value wins
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
NOT_TEXT = "{} is not CSV, Parquet, Excel or SAS data{}. If it is text, give its --encoding."


class Delimited:
    """`readable` is what DuckDB reads: the file itself, or else a copy of its rows in plain UTF-8."""

    def __init__(self, engine: Duck, path: Path, name: str, reading: Reading) -> None:
        self.engine, self.name = engine, name
        self.path = self.readable = path
        if not (encoding := reading.encoding or guess_encoding(path)):
            raise DataError(NOT_TEXT.format(name, ""))
        self.encoding = encoding
        self.notes: list[Finding] = []
        if not (reading.encoding or encoding.startswith("utf")):
            message = f"Read {name} as {encoding}, which is a guess."
            self.notes.append(finding("reading", message, remedy="If its letters look wrong, give --encoding."))
        self.extra: dict[int, str] = {}  # the rows that are not data: first line number -> kind of row
        self.top = reading.skip or 0  # lines above the first row of data, once the header is found
        self._find_separator(reading)
        self._read_head(reading)
        if self.padded or self.extra:
            self.tidy()
        elif self.encoding != "utf-8" or self.top != reading.header:
            with self._text() as text, self._copy() as copy:
                shutil.copyfileobj(text, copy)

    @property
    def is_headed(self) -> bool:
        """Whether `readable` starts with a header."""
        return self.readable == self.path and self.top > 0

    def rows(self, strict: bool = False) -> Iterator[tuple[int, int, list[str]]]:
        """Each row below `top`, as (first line, last line, cells).

        With `strict`, a misplaced quote is an error, and rows of empty cells are kept.
        """
        top = last = self.top
        with self._text() as text:
            lines = (line.strip() + "\n" for line in text) if self.sep == " " else text
            reader = csv.reader(lines, delimiter=self.sep, skipinitialspace=self.padded, strict=strict)
            try:
                for row in reader:
                    first, last = last + 1, top + reader.line_num
                    if first in self.extra:
                        continue
                    if any(cell.strip(" \t\x1a") for cell in row) or (strict and len(row) > 1):
                        yield first, last, row
            except csv.Error as error:
                cause = "a field is too long, or never ends" if "field limit" in str(error) else error
                raise DataError(f"Line {last + 1} of {self.name} is broken: {cause}. Check its quotes.") from None

    def tidy(self) -> None:
        """Copy the rows with every field quoted and every row full width. Raise, naming the line, if one is broken."""
        width = len(self.names)
        with self._copy() as copy:
            writer = csv.writer(copy, delimiter=self.sep, quoting=csv.QUOTE_ALL)
            for line, _, row in self.rows(strict=True):
                if (len(row) < self.min_width and filled(row)) or filled(row[width:]):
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
        self.min_width = max((index + 1 for index, label in enumerate(labels) if label), default=len(labels))
        self._find_extra_rows(Table(labels, rows), rows)
        rows = [row for _, _, row in islice(self.rows(), HEAD_ROWS)] if self.extra else rows
        rows = [row for row in rows if len(row) >= len(labels)]
        self.head = {name: {row[index] for row in rows} for index, name in enumerate(self.names)}

    def _find_extra_rows(self, table: Table, head: list[list[str]]) -> None:
        """Find totals, footers and repeated headers.

        Reading every row in Python is slow, so a long file is read whole only if its first or last rows hold such a
        row, or if a search finds its header again.
        """
        if len(head) < HEAD_ROWS - LAYOUT_ROWS or self._may_have_extra_rows(table, head):
            self.extra = table.extra_rows(((line, row) for line, _, row in self.rows()), "line", self.name)
            self.notes += extra_notes(self.extra, "line", self.name)

    def _may_have_extra_rows(self, table: Table, head: list[list[str]]) -> bool:
        if "a".encode(self.encoding).removeprefix(BOM_UTF8) != b"a":  # UTF-16 cannot be searched as bytes
            return True
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - BLOCK))
            lines = file.read().decode(self.encoding, errors="replace").splitlines()[1:][-LAYOUT_ROWS:]
        tail = [next(csv.reader([line], delimiter=self.sep, skipinitialspace=self.padded)) for line in lines if line]
        return self._repeats(table.marker) or bool(table.extra_rows(enumerate(head + tail), "line", self.name))

    def _repeats(self, label: str) -> bool:
        """Whether a column's name occurs again in the file."""
        wanted, count = label.encode(self.encoding).removeprefix(BOM_UTF8), 0
        with self.path.open("rb") as file:
            while wanted and count < 2 and (block := file.read(SEARCH_BLOCK) + file.readline(LONGEST_LINE)):
                count += block.count(wanted)
        return count > 1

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
            raise DataError(
                f"Line {undecodable_line(self.path, self.encoding)} of {self.name} is not {self.encoding} text. "
                "Mend that line, or if the whole file is in another encoding, give its --encoding."
            ) from None


def scratch_file(engine: Duck) -> Path:
    engine.scratch.mkdir(mode=0o700, exist_ok=True)
    return engine.scratch / secrets.token_hex(4)


def _given_separator(sep: str | None) -> str | None:
    sep = sep and SEPARATOR_NAMES.get(sep, sep)
    if sep is not None and (len(sep) != 1 or sep in '"\r\n\0'):
        raise SpecError(f"{sep!r} cannot separate fields. Give --sep one character, or the word tab or space.")
    return sep


def _separator(sample: str) -> str:
    """The separator that gives the most rows the same number of fields. A space is tried only if the others fail."""
    lines = [
        line.strip(" \r\n") + "\n" for line in islice(io.StringIO(sample, newline=""), LAYOUT_ROWS) if line.strip()
    ]

    def agreement(sep: str, min_width: int = 2) -> int:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(csv.reader(lines, delimiter=sep, skipinitialspace=True))
        width = usual_width(row for row in rows if len(row) >= min_width)
        return sum(len(row) == width for row in rows)

    best = max(SEPARATORS, key=agreement)
    if 2 * agreement(best) < len(lines) and agreement(" ", min_width=3) > 0.9 * len(lines):
        return " "
    return best if agreement(best) else ","
