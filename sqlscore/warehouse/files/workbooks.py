"""Excel workbooks and SAS data sets as a source. Both are read whole into memory."""

from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from sqlscore.errors import DataError, listed, suggest
from sqlscore.lazy import pd
from sqlscore.model.options import Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.frames import from_arrays, from_cells, whole_as_integers
from sqlscore.warehouse.files.headers import LAYOUT_ROWS, empty_note, find_header, totals_note
from sqlscore.warehouse.files.local import Local


def read_workbook(engine: Duck, name: str, path: Path, reading: Reading) -> Local:
    sheet, cells, notes = _sheet(name, path, reading)
    rows = {number: row for number, row in enumerate(cells, 1) if number > (reading.skip or 0) and _holds(row)}
    if not rows:
        raise DataError(f"Sheet {sheet!r} of {name} is empty. Check --sheet and --skip.")
    numbers = list(rows)
    labels, top = [""] * len(cells[0]), numbers[0] - 1
    if reading.header:
        head = [list(map(_label, rows[number])) for number in numbers[:LAYOUT_ROWS]]
        index, skipped = find_header(head, name, reading)
        labels, top, numbers = head[index], numbers[index], numbers[index + 1 :]
        notes += skipped
    notes += empty_note(max(rows) - top - len(numbers))
    notes += totals_note(list(map(_label, rows[max(rows)])), name)
    columns = [(label, [_value(rows[number][index]) for number in numbers]) for index, label in enumerate(labels)]
    columns = [(label, values) for label, values in columns if label or any(one is not None for one in values)]
    arrays = whole_as_integers(from_cells(values) for _, values in columns)
    source = from_arrays(engine, [label for label, _ in columns], arrays, reading)
    return source.replace(
        notes=(*notes, *source.notes), unsettled=True, locate=lambda at: f"row {numbers[at]} of {name}"
    )


def read_sas(engine: Duck, name: str, path: Path, reading: Reading) -> Local:
    try:
        frame = pd.read_sas(path, format="sas7bdat", encoding=reading.encoding or "infer")
    except (UnicodeError, LookupError):
        raise DataError(f"Cannot decode the text of {name}. Give its --encoding, such as cp1252.") from None
    except Exception as error:  # a damaged file fails in many ways
        raise DataError(f"Cannot read {name} as SAS data: {error}. Export it again.") from None
    arrays = whole_as_integers(pa.array(series, from_pandas=True) for _, series in frame.items())
    return from_arrays(engine, list(map(str, frame.columns)), arrays, reading)


def _sheet(name: str, path: Path, reading: Reading) -> tuple[str, list[list[Any]], list[str]]:
    """The chosen sheet, or else the visible one with the most cells: its name, its rows, and a note on the choice."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if reading.sheet is None:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [one.name for one in book.sheets_metadata if (one.typ, one.visible) == shown]
        else:
            names = [one for one in book.sheet_names if one.strip().casefold() == reading.sheet.strip().casefold()]
        if not names:
            raise DataError(f"{name} has no sheet {reading.sheet!r}. {suggest(reading.sheet or '', book.sheet_names)}")
        sheets = [book.get_sheet_by_name(one, load_merged_cells=False) for one in names]
        sheet = max(sheets, key=lambda one: one.height * one.width)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    except CalamineError as error:
        raise DataError(f"Cannot read {name} as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    others = [one.name for one in sheets if one is not sheet and one.height]
    return (
        sheet.name,
        cells,
        [f"Read sheet {sheet.name!r} of {name}. For {listed(others)}, give --sheet."] * bool(others),
    )


def _holds(row: list[Any]) -> bool:
    return any(str(cell).strip() for cell in row)


def _label(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _value(cell: Any) -> Any:
    if type(cell) is date:  # a date and time at midnight comes as a bare date
        return datetime(cell.year, cell.month, cell.day)
    return None if cell == "" else cell
