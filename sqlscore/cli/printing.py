"""Tables on standard output: aligned for people, or CSV and JSON in full precision."""

import csv
import json
import math
import sys
from typing import Any

import click

from sqlscore.model.bins import printable
from sqlscore.model.parts import Rows

WIDEST_LABEL = 48


def print_rows(rows: Rows, form: str = "table", title: str | None = None) -> None:
    rows = [{name: _known(value) for name, value in row.items()} for row in rows]
    if form == "json":
        print_json(rows)
    elif form == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([map(guarded, line) for line in [*map(list, rows[:1]), *(row.values() for row in rows)]])
    elif rows:
        if title:
            click.secho(f"\n{title}", bold=True)
        _print_table(rows)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def guarded(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe first. A plain negative number is safe."""
    if not isinstance(value, str) or not value.startswith(("=", "+", "-", "@", "'", "\t", "\r")):
        return value
    return value if value[1:].replace(".", "", 1).isdigit() and value[0] == "-" else f"'{value}"


def _print_table(rows: Rows) -> None:
    from rich.cells import cell_len

    columns = []
    for name in (name for name in rows[0] if any(row[name] not in (None, "") for row in rows)):
        values = [row[name] for row in rows]
        cells = [printable(name), *_cells(name, values)]
        width, is_text = max(map(cell_len, cells)), any(isinstance(value, str | bool) for value in values)
        padding = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append([cell + pad if is_text else pad + cell for cell, pad in zip(cells, padding, strict=True)])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    click.secho(lines[0], underline=True)
    click.echo("\n".join(lines[1:]))


def _cells(name: str, values: list[Any]) -> list[str]:
    numbers = [abs(value) for value in values if isinstance(value, float)]
    short = all(round(number, 2) == number for number in numbers) or name in ("count", "goods", "bads")
    places = 0 if all(number.is_integer() for number in numbers) else 2 if short else 4
    cells = []
    for above, value in zip([None, *values], values, strict=False):
        if isinstance(value, bool):
            cells.append("yes" if value else "no")
        elif isinstance(value, int | float):
            tiny = 0 < abs(value) < 0.0005 and name in ("coefficient", "std_error", "p_value", "chance_p")
            cells.append(f"{value:.1e}" if tiny else f"{value:,.{places}f}")
        elif value is None or (name == "variable" and value == above):
            cells.append("")
        else:
            text = printable(str(value))
            cells.append(text[: WIDEST_LABEL - 3] + "..." if name == "bin" and len(text) > WIDEST_LABEL else text)
    return cells


def _known(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
