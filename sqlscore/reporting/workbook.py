"""A result as a workbook: a summary, then a sheet a table. Numbers keep every digit, and text is never a formula."""

import io
from functools import cache
from typing import Any

import xlsxwriter

from sqlscore.model.disk import PathLike, replacing
from sqlscore.reporting import contents
from sqlscore.reporting.columns import ESTIMATES, Column, columns, heading, is_number, known
from sqlscore.validation.result import Result

WIDEST = 60
MAX_ROWS = 1_048_575  # under its headings, in one sheet
STATUS = {
    "green": {"font_color": "#1d6b3f", "bg_color": "#e2f2e7"},
    "amber": {"font_color": "#8a5600", "bg_color": "#fdefcf"},
    "red": {"font_color": "#a8231b", "bg_color": "#fbe0dd"},
}


def write(result: Result, path: PathLike) -> None:
    content = io.BytesIO()
    with _Book(content) as book:
        book.summary(result)
        for name, rows in contents.tables(result).items():
            for page, start in enumerate(range(0, len(rows), MAX_ROWS), 1):
                shown = columns(rows[start : start + MAX_ROWS], verbatim=name == "correlation")
                book.table(f"{name.capitalize()} {page}" if page > 1 else name.capitalize(), shown)
    with replacing(path) as scratch:
        scratch.write_bytes(content.getvalue())


class _Book(xlsxwriter.Workbook):
    def __init__(self, content: io.BytesIO) -> None:
        super().__init__(content, {"in_memory": True})
        self.look = cache(lambda **fields: self.add_format({"valign": "top"} | fields))

    def summary(self, result: Result) -> None:
        sheet, titles, recipe = self._sheet("Summary"), contents.titles(result), contents.recipe(result)
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 26)
        sheet.set_column(1, 1, 110)
        sheet.write_string(0, 0, titles[0], self.look(bold=True, font_size=15))
        sheet.write_string(1, 0, titles[1])
        lines: list[tuple[str, Any]] = [(result.status or "", result.verdict), ("", "")]
        lines += [(finding.status or "", finding.text) for finding in result.findings] + [("", "")]
        lines += [(heading(name), value) for name, value in result.figures.items() if value is not None]
        lines += [("", ""), ("To reproduce", "")]
        lines += [("", line) for caption, text in recipe.items() for line in (f"{caption}:", *text.splitlines())]
        for line, (label, value) in enumerate(lines, 3):
            _write(sheet, line, 0, label, self.look(bold=True, **STATUS.get(label, {})))
            _write(sheet, line, 1, value, self.look(text_wrap=True, align="left", bold=line == 3))

    def table(self, title: str, shown: list[Column]) -> None:
        sheet = self._sheet(title)
        sheet.freeze_panes(1, 1)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, len(shown[0].values), len(shown) - 1)
        for place, column in enumerate(shown):
            widths = [len(column.heading) + 2, 9, *(len(value) for value in column.values if isinstance(value, str))]
            sheet.set_column(place, place, min(max(widths) + 2, WIDEST))
            sheet.write_string(0, place, column.heading, self.look(bold=True, bg_color="#f4f6f9", bottom=1))
            digits = _number_format(column)
            for line, value in enumerate(column.values, 1):
                colours = STATUS.get(value, {}) if column.name == "status" else {}
                # As a text cell, text stays text even after someone edits it.
                _write(
                    sheet,
                    line,
                    place,
                    value,
                    self.look(num_format="@" if isinstance(value, str) else digits, **colours),
                )

    def _sheet(self, title: str) -> Any:
        sheet = self.add_worksheet(title)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet


def _number_format(column: Column) -> str:
    if column.name in ESTIMATES:
        return "General"
    digits = f"#,##0.{'0' * column.places}" if column.places else "#,##0"
    return f"{digits}%" if column.percent else digits


def _write(sheet: Any, line: int, column: int, value: Any, look: Any) -> None:
    """Write a cell by its type. xlsxwriter's own write() would turn some texts into formulas and links."""
    value = known(value)
    if is_number(value):
        sheet.write_number(line, column, value, look)
    elif isinstance(value, bool):
        sheet.write_boolean(line, column, value)
    elif value is not None:
        text = str(value)
        # xlsxwriter would pass <r>...</r> on as its own markup.
        sheet.write_string(line, column, f"{text} " if text.endswith("</r>") else text, look)
