"""Files made from the code: the example SQL, the tables of options and the stub for editors.

`python -m tests.generated` rewrites them.
"""

import inspect
import re
import textwrap
import types
import typing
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


def function_stub(name, function):
    signature, lines = inspect.signature(function), [f"def {name}("]
    for parameter in signature.parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and "    *," not in lines:
            lines.append("    *,")
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        lines.append(f"    {parameter.name}: {type_text(parameter.annotation)}{default},")
    lines.append(f") -> {type_text(signature.return_annotation)}:")
    return "\n".join([*lines, textwrap.indent(f'"""{function.__doc__}\n"""', "    ")])


def type_text(annotation):
    """An annotation as source code, spelled the same in every version of Python."""
    if isinstance(annotation, str):
        return annotation
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(sorted(map(type_text, arguments), key=lambda text: (text == "None", "[" in text, text)))
    if origin is typing.Literal:
        return f"Literal[{', '.join(sorted(map(repr, arguments)))}]"
    if origin:
        return f"{type_text(origin)}[{', '.join(map(type_text, arguments))}]"
    return "None" if annotation in (None, types.NoneType) else inspect.formatannotation(annotation)


def stub():
    """`sqlscore/__init__.pyi`: the classes as imports, and each function with its options spelled out."""
    exported = {name: getattr(sqlscore, name) for name in sqlscore.__all__}
    classes = {name: value for name, value in exported.items() if isinstance(value, type)}
    body = "\n\n".join(function_stub(name, value) for name, value in exported.items() if name not in classes)
    dotted = r"\b((?:sqlscore|collections|datetime|os)(?:\.[a-z_]+)*)\.([A-Z]\w+|date)\b"
    imports = {f"from {module} import {name}" for module, name in re.findall(dotted, body) if name not in classes}
    imports |= {f"from {value.__module__} import {name} as {name}" for name, value in classes.items()}
    head = [
        "# Written by tests/generated.py, for editors. Do not edit.",
        "# ruff: noqa",
        "# fmt: off",
    ]
    head += ["import pandas as pd", "from typing import Any, Literal", *sorted(imports), "", "__version__: str"]
    return "\n".join([*head, "", re.sub(dotted, r"\2", body), ""])


def generated_files():
    files = {
        ROOT / "sql" / f"{name}.sql": sqlscore.export(MODEL, dialect=name, table="loans") for name in dialect_names()
    }
    files[ROOT / "sqlscore" / "__init__.pyi"] = stub()
    reference = ROOT / "docs" / "commands.md"
    tables = (f"\n## {heading}\n\n{option_table(*kinds)}\n" for heading, kinds in SECTIONS.items())
    return files | {reference: reference.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(tables)}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
