"""Files made from the code: the example SQL and the tables of options. `python -m tests.generated` rewrites them."""

from pathlib import Path

import sqlscore
from sqlscore.cli.declaring import flags
from sqlscore.model.checks import Checks, Monitoring, Validation
from sqlscore.model.options import Access, Batch, Export, Output, Proof, Reading, Rounding, Stability
from sqlscore.model.spec import Comparing, Spec
from sqlscore.warehouse.dialects import dialect_names

ROOT = Path(__file__).parent.parent
MODEL = ROOT / "tests" / "fixtures" / "format-1" / "woe.json"
MARK = "<!-- The rest is written by tests/generated.py. -->\n"
# Each heading's struct, and the one whose options an earlier heading has shown.
SECTIONS = {
    "Fitting": (Spec, Reading),
    "Reading files": (Reading, None),
    "Databases and resources": (Access, None),
    "Scoring and export": (Output, None),
    "Scoring and verify": (Batch, None),
    "Export": (Export, Stability),
    "Verify": (Proof, Batch),
    "Import": (Rounding, None),
    "Compare": (Comparing, None),
    "Stability: validate, monitor and its export": (Stability, None),
    "Validate and monitor": (Checks, Stability),
    "Validate": (Validation, Checks),
    "Monitor": (Monitoring, Checks),
}


def option_table(kind, shown):
    lines = ["| Option | Meaning |", "|---|---|"]
    for option in flags(kind, without=shown.__struct_fields__ if shown else ()):
        choices = ", ".join(f"`{one}`" for one in getattr(option.type, "choices", ()))
        spellings = " / ".join(f"`{flag}`" for flag in option.opts + option.secondary_opts)
        lines.append(f"| {spellings} | {option.help}{f' One of {choices}.' if choices else ''} |")
    return "\n".join(lines)


def generated_files():
    files = {
        ROOT / "sql" / f"{name}.sql": sqlscore.export(MODEL, dialect=name, table="loans") for name in dialect_names()
    }
    reference = ROOT / "docs" / "commands.md"
    tables = (f"\n## {heading}\n\n{option_table(*kinds)}\n" for heading, kinds in SECTIONS.items())
    return files | {reference: reference.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(tables)}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
