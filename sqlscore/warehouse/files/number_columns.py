"""Parsing a surveyed text column as numbers, with findings on any reading that could surprise the user."""

from collections.abc import Iterator, Mapping, Sequence

from sqlscore.errors import DataError, counted
from sqlscore.model.bins import Notation, Variable
from sqlscore.model.findings import Finding, finding
from sqlscore.model.values import LETTER_CODES, MISSING_WORDS
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.cells import QUERIES, VALUES, Cells
from sqlscore.warehouse.files.numbers import SPELLINGS, Survey
from sqlscore.warehouse.render import UNPARSEABLE


def required_mark(source: Cells, column: Column, mark: str | None) -> str:
    if mark is None:
        example = source.example(column.sql, QUERIES.ambiguous(column.sql, SPELLINGS))
        raise DataError(
            f"Column {column.name!r} has {example}, which may hold decimals or thousands. "
            "Give the decimal mark: --decimal '.' or --decimal ','."
        )
    return mark


def as_numbers(column: Column, survey: Survey, mark: str, percent: str | None, declared: Sequence[str]) -> Column:
    """The column as numbers. Plain numbers need only a cast, which a fit has already applied to its stored rows."""
    if survey.is_cast_by(mark):
        sql = column.sql if column.kind == "number" else VALUES.double(column.sql, survey.plain_mark)
        sql = VALUES.without_nan(sql) if survey.missing_words else sql
    else:
        sql = _number(column, survey, mark, percent, declared)
    return Column(
        column.name, "number", "DOUBLE", sql, unparseable=survey.unparseable > 0, letters=tuple(survey.letters)
    )


def in_percent(column: Column, percent: str | None) -> Column:
    """Multiply a workbook's percentage cells by 100 if 45% is to mean 45, since such a cell holds 0.45."""
    if (column.kind, column.notation.percent, percent) != ("number", "fraction", "number"):
        return column
    sql = VALUES.shifted(VALUES.cast(column.sql, "DOUBLE"), 2)
    return column.replace(type="DOUBLE", sql=sql, notation=column.notation.replace(percent="number"))


def with_letters(column: Column, listed: Sequence[str]) -> Column:
    """A special missing value that the card does not list is an ordinary missing value."""
    codes = [LETTER_CODES[letter] for letter in column.letters if letter not in listed]
    if not codes:
        return column
    letters = tuple(letter for letter in column.letters if letter in listed)
    return column.replace(sql=VALUES.without(column.sql, codes), letters=letters)


def check_percent(source: Cells, variable: Variable, text: Column, number: Column) -> None:
    """Refuse percentages that are far above the cuts of a card fitted on fractions.

    A spreadsheet may save 0.02 as 2%. Read as 2, it would fall in the top bin.
    """
    top = max(map(abs, variable.cuts), default=0)
    if 0 < top <= 2 and (example := source.example(text.sql, QUERIES.over(text.sql, number.sql, 0))):
        raise DataError(
            f"Column {text.name!r} has {example}, but the card's cuts end at {top:g}. "
            "Say what 5% means: --percent fraction for 0.05, or --percent number for 5."
        )


def number_notes(
    source: Cells, column: Column, survey: Survey, mark: str, known: Notation, declared: Sequence[str]
) -> Iterator[Finding]:
    """Findings on how the column was parsed. What the options or the card decide (`known`) needs none."""

    def note(text: str, remedy: str | None = None) -> Finding:
        return finding("reading", f"Column {column.name!r}{text}", column.name, remedy)

    if survey.unparseable:
        cause = describe_unparseable(source, column, survey, declared)
        yield note(f" is read as numbers. It has {cause}, taken as unseen.")
    if survey.percent and not known.percent:
        yield note(": 5% is read as 5.", "For 0.05, give --percent fraction.")
    thousands = "," if mark == "." else "."
    if thousands in survey.ambiguous and not (known.decimal or survey.marks):
        yield note(f": 1{thousands}234 is read as 1234.", f"If those are decimals, give --decimal '{thousands}'.")
    if len(survey.marks) > 1:
        yield note(" has both decimal points and decimal commas. Each number is read by its own mark.")


def describe_unparseable(source: Cells, column: Column, survey: Survey, declared: Sequence[str]) -> str:
    """For a message: how many values are not numbers, and where the first is."""
    place = source.place(column.sql, QUERIES.equals(_number(column, survey, ".", None, declared), UNPARSEABLE))
    code = f", such as {survey.error_code}" if survey.error_code else ""
    return f"{counted(survey.unparseable, 'non-numeric value')}{code} (the first on {place})"


def missing_note(surveys: Mapping[str, Survey]) -> list[Finding]:
    counts = {name: survey.missing_words for name, survey in surveys.items() if survey.missing_words}
    places = [f"{name!r} ({count:,})" for name, count in counts.items()]
    where = ", ".join(places[:5]) + (f" and {len(places) - 5} more" if len(places) > 5 else "")
    message = f"Read {counted(sum(counts.values()), 'word')} like NA as missing, in {where}."
    return [finding("reading", message)] if counts else []


def _number(column: Column, survey: Survey, mark: str, percent: str | None, declared: Sequence[str]) -> Sql:
    letters = [
        ((letter, letter.removeprefix(".")) if letter in declared else (letter,), LETTER_CODES[letter])
        for letter in survey.letters
    ]
    fraction = survey.percent and percent == "fraction"
    return VALUES.number(column.sql, mark, SPELLINGS, MISSING_WORDS, fraction, letters)
