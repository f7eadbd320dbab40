"""What calamine does not report about an .xlsx sheet: its extent, its percentage formats and its formulas.

A sheet is searched as bytes, since parsing its XML in Python takes many times as long as calamine's whole read.
"""

import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

BLOCK = 2**22
DAMAGED = (BadZipFile, zlib.error, KeyError, EOFError, ElementTree.ParseError)
PERCENT_FORMATS = {"9", "10"}  # built in: 0% and 0.00%
LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a format, a quoted or escaped % is displayed but does not scale the value
FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
FILLED_ROW = re.compile(rb'(?s:.*) r="[A-Z]+(\d+)"[^>/]*>')  # matches the last filled cell, and captures its row
FORMULA_TAG = re.compile(rb"f[ >/](?<=[<:]f.)")
FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^>/]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v\b[^>/]*>([^<]*))?"
)
ADDRESS = re.compile(rb' r="([A-Z]+)(\d+)"')


class SheetSurvey:
    """Columns count from 0, and rows from 1."""

    def __init__(self, blocks: Iterator[bytes], percent_styles: list[int], awaits_calculation: bool) -> None:
        self.cells = self.height = self.width = 0
        self.percents: dict[int, set[int]] = defaultdict(set)  # by column, the rows formatted as percentages
        self.uncalculated: dict[int | None, set[int]] = defaultdict(set)  # cells with no address go under None
        self._zeros: dict[int | None, set[int]] = defaultdict(set)
        self._calculated: set[int | None] = set()
        for block in blocks:
            self._measure(block)
            if percent_styles:
                self._find_percents(block, percent_styles)
            if FORMULA_TAG.search(block):
                self._find_formulas(block, awaits_calculation)
        # XlsxWriter stores 0 as every formula's result. So a 0 counts as calculated only if the column has other
        # results too.
        for column in self._zeros.keys() - self._calculated:
            self.uncalculated[column] |= self._zeros[column]

    def _measure(self, block: bytes) -> None:
        if columns := FILLED_COLUMN.findall(block):
            self.cells += len(columns)
            self.width = max(self.width, *(_column(letters) + 1 for letters in set(columns)))
        if last := FILLED_ROW.match(block):
            self.height = max(self.height, int(last[1]))

    def _find_percents(self, block: bytes, styles: list[int]) -> None:
        style = b"|".join(b"%d" % style for style in styles)
        for letters, row in re.findall(rb' r="([A-Z]+)(\d+)"[^>/]*? s="(?:%s)"' % style, block):
            self.percents[_column(letters)].add(int(row))

    def _find_formulas(self, block: bytes, awaits_calculation: bool) -> None:
        for attributes, result in FORMULA.findall(block):
            is_blank = not result and b't="str"' not in attributes  # a result of "" is typed as text
            if not (is_blank or awaits_calculation):
                continue
            address = ADDRESS.search(attributes)
            column, row = (_column(address[1]), int(address[2])) if address else (None, 0)
            if is_blank:
                self.uncalculated[column].add(row)
            elif result == b"0":
                self._zeros[column].add(row)
            else:
                self._calculated.add(column)


def survey_sheets(path: Path, names: list[str]) -> dict[str, SheetSurvey]:
    """A survey of each named sheet. Empty if the workbook is not .xlsx."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return {}
    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        # A library that cannot calculate formulas sets this flag, and a spreadsheet clears it when it saves the file.
        awaits = any(node.get("fullCalcOnLoad") in ("1", "true") for node in book.iterfind("{*}calcPr"))
        styles = _percent_styles(archive)
        surveys = {}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            if (name := sheet.get("name", "")) in names:
                link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
                surveys[name] = SheetSurvey(_blocks(archive, parts[link]), styles, awaits)
        return surveys


def _percent_styles(archive: ZipFile) -> list[int]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = {node.get("numFmtId"): node.get("formatCode", "") for node in styles.iterfind("{*}numFmts/{*}numFmt")}
    percents = PERCENT_FORMATS | {key for key, code in custom.items() if "%" in LITERAL.sub("", code)}
    return [place for place, node in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if node.get("numFmtId") in percents]


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML in blocks that end between rows."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(BLOCK):
            whole, tag, rest = (rest + block).rpartition(b"row>")
            yield whole + tag
    yield rest


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
