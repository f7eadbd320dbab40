"""An Excel workbook as a source. Its sheet is read whole into memory."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Self

from sqlscore.errors import DataError, listed, suggest
from sqlscore.model.bins import Notation
from sqlscore.model.findings import Finding, finding
from sqlscore.model.options import Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.cells import Letters
from sqlscore.warehouse.files.extra_rows import HEAD_ROWS, Table, extra_notes
from sqlscore.warehouse.files.frames import from_arrays, from_cells, whole_as_integers
from sqlscore.warehouse.files.headers import LAYOUT_ROWS, empty_note, find_header
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.files.xlsx import DAMAGED, SheetSurvey, survey_sheets

# calamine allocates 32 bytes for every empty cell up to the last filled one, and aborts the process if it runs out of
# memory.
MAX_EMPTY_CELLS = 20_000_000
FEW_EMPTY_CELLS = 1_000_000
MAX_EMPTY_PER_FILLED = 100
UNCALCULATED = (
    "{} holds formulas that were never calculated. "
    "Open the workbook in a spreadsheet, recalculate and save it; or write values in place of the formulas."
)
Rows = dict[int, list[Any]]  # by their numbers in the sheet


class Sheet(Local, frozen=True, kw_only=True):
    """A worksheet as a source. Using a column of uncalculated formulas is an error."""

    uncalculated: frozenset[str]

    def find(self, name: str) -> Column:
        column = super().find(name)
        if column.name in self.uncalculated:
            raise DataError(UNCALCULATED.format(f"Column {column.name!r}"))
        return column

    def typed(self, kinds: Mapping[str, str], letters: Letters | None = None) -> Self:
        for name in self.columns:  # a fit considers every column, so none may be uncalculated
            self.find(name)
        return super().typed(kinds, letters)


def read_workbook(engine: Duck, name: str, path: Path, reading: Reading) -> Local:
    sheet, cells, survey, notes = _sheet(name, path, reading)
    if None in survey.uncalculated:
        raise DataError(UNCALCULATED.format(f"Sheet {sheet!r} of {name}"))
    width = len(cells[0]) if cells else 0
    cells += [[""] * width] * (survey.height - len(cells))  # calamine omits trailing rows of blank formulas
    formula_rows = set().union(*survey.uncalculated.values())
    rows = {
        number: row
        for number, row in enumerate(cells, 1)
        if number > (reading.skip or 0) and (number in formula_rows or _holds(row))
    }
    if not rows:
        raise DataError(f"Sheet {sheet!r} of {name} is empty. Check --sheet and --skip.")
    labels, rows, layout_notes = _data_rows(rows, name, reading)
    numbers = list(rows)
    uncalculated = {place for place, stale in survey.uncalculated.items() if not stale.isdisjoint(rows)}
    percents = {place for place, formatted in survey.percents.items() if _is_percent(rows, place, formatted)}
    columns = {}
    for place, label in enumerate(labels):
        values = [None] * len(rows) if place in uncalculated else [_value(row[place]) for row in rows.values()]
        if place in percents and any(isinstance(value, str) for value in values):
            percents.remove(place)  # the column will be text, so each percentage is written with its % sign
            formatted = survey.percents[place]
            values = [_percent_text(x) if at in formatted else x for at, x in zip(numbers, values, strict=True)]
        if label or any(value is not None for value in values):
            columns[place] = from_cells(values)
    source = from_arrays(engine, [labels[place] for place in columns], whole_as_integers(columns.values()), reading)
    names = dict(zip(columns, source.columns, strict=True))
    fractions = [source.columns[names[place]] for place in percents]
    unusable = [names[place] for place in names if place in uncalculated]
    if unusable:
        message = f"The formulas of {listed(unusable)} were never calculated, so they are read as empty."
        notes.append(finding("reading", message))
    return Sheet(
        engine,
        source.relation,
        source.columns | {column.name: column.replace(notation=Notation(percent="fraction")) for column in fractions},
        source.position,
        (*notes, *layout_notes, *source.notes),
        reading=reading,
        unsettled=True,
        locate=lambda at: f"row {numbers[at]} of {name}",
        uncalculated=frozenset(unusable),
    )


def _data_rows(rows: Rows, name: str, reading: Reading) -> tuple[list[str], Rows, list[Finding]]:
    """The header's labels, the rows of data, and notes on the rows that are neither."""
    numbers = list(rows)
    labels, top, notes = [""] * len(rows[numbers[0]]), numbers[0] - 1, list[Finding]()
    if reading.header:
        head = [_labels(rows[number]) for number in numbers[:LAYOUT_ROWS]]
        index, notes = find_header(head, name, reading)
        labels, top, numbers = head[index], numbers[index], numbers[index + 1 :]
    table = Table(labels, [_labels(rows[number]) for number in numbers[:HEAD_ROWS]])
    extra: dict[int, str] = {}
    repeats = table.marker and any(table.marker in rows[number] for number in numbers)
    ends = sorted({*numbers[:HEAD_ROWS], *numbers[-LAYOUT_ROWS:]})
    if repeats or table.extra_rows(((number, _labels(rows[number])) for number in ends), "row", name):
        extra = table.extra_rows(((number, _labels(rows[number])) for number in numbers), "row", name)
    notes += empty_note(max(rows) - top - len(numbers)) + extra_notes(extra, "row", name)
    return labels, {number: rows[number] for number in numbers if number not in extra}, notes


def _sheet(name: str, path: Path, reading: Reading) -> tuple[str, list[list[Any]], SheetSurvey, list[Finding]]:
    """The chosen sheet, or else the visible one with the most cells: its name, rows and survey, and a note."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if reading.sheet is None:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
        else:
            wanted = reading.sheet.strip().casefold()
            names = [title for title in book.sheet_names if title.strip().casefold() == wanted]
        if not names:
            raise DataError(f"{name} has no sheet {reading.sheet!r}. {suggest(reading.sheet or '', book.sheet_names)}")
        surveys = dict.fromkeys(names, SheetSurvey(iter(()), [], False)) | survey_sheets(path, names)
        load = cache(lambda title: book.get_sheet_by_name(title, load_merged_cells=False))
        sizes = {title: surveys[title].cells or load(title).height * load(title).width for title in names}
        chosen = max(names, key=sizes.__getitem__)
        _refuse_far_cell(surveys[chosen], f"Sheet {chosen!r} of {name}")
        rows = load(chosen).to_python(skip_empty_area=False, preserve_errors=True)
        cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    except (CalamineError, *DAMAGED) as error:
        raise DataError(f"Cannot read {name} as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    others = [title for title in names if title != chosen and sizes[title]]
    remedy = f"For {listed(others)}, give --sheet."
    notes = [finding("reading", f"Read sheet {chosen!r} of {name}.", remedy=remedy)] if others else []
    return chosen, cells, surveys[chosen], notes


def _refuse_far_cell(survey: SheetSurvey, sheet: str) -> None:
    empty = survey.height * survey.width - survey.cells
    if empty > min(MAX_EMPTY_CELLS, max(FEW_EMPTY_CELLS, MAX_EMPTY_PER_FILLED * survey.cells)):
        raise DataError(
            f"{sheet} reaches row {survey.height:,} and column {survey.width:,}, but fills only "
            f"{survey.cells:,} cells. Delete the cells that lie far from the table, or save the table as CSV."
        )


def _is_percent(rows: Rows, place: int, formatted: set[int]) -> bool:
    """Whether most of a column's numbers are shown as percentages."""
    shown = [number in formatted for number, row in rows.items() if place < len(row) and type(row[place]) is float]
    return 2 * sum(shown) > len(shown)


def _percent_text(cell: Any) -> Any:
    return f"{Decimal(repr(cell)).scaleb(2):f}%" if isinstance(cell, float) else cell


def _holds(row: list[Any]) -> bool:
    return any(str(cell).strip() for cell in row)


def _labels(row: list[Any]) -> list[str]:
    return [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip() for cell in row]


def _value(cell: Any) -> Any:
    if type(cell) is date:  # calamine returns midnight as a date with no time
        return datetime(cell.year, cell.month, cell.day)
    return None if cell == "" else cell
