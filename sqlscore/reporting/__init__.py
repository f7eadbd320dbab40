"""A fit, validation, monitoring run or comparison as one page or one workbook."""

from pathlib import Path

from sqlscore.errors import SpecError
from sqlscore.model.disk import PathLike, check_output
from sqlscore.model.storage import Model, load
from sqlscore.validation.result import Result


def report(subject: Result | Model, path: PathLike) -> None:
    """Write a report as a self-contained HTML page or an Excel workbook.

    Args:
        subject: A card or the path of a saved one, for a report on its development; or the Result that validate,
            monitor or compare returned.
        path: The file to write. Its ending, .html or .xlsx, chooses the format.
    """
    from sqlscore.reporting.fit import fit_result

    form = Path(path).suffix.lower()
    if form == ".xlsx":
        from sqlscore.reporting.workbook import write
    elif form in (".html", ".htm"):
        from sqlscore.reporting.page import write
    else:
        raise SpecError(f"Cannot tell the format of the report {path}. End its name with .html or .xlsx.")
    check_output(path, subject)
    write(subject if isinstance(subject, Result) else fit_result(load(subject)), path)
