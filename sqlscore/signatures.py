"""The full signature and docstring of each public function, built from the structs that declare its options.

A public function takes `**options` and checks them against those structs. `documented` spells the options out for
`help()`, and tests/generated.py writes the same into `__init__.pyi` for editors.
"""

import functools
import inspect
import operator
import textwrap
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any, Literal

from msgspec import inspect as types

from sqlscore.model.checks import Monitoring, Validation
from sqlscore.model.disk import PathLike
from sqlscore.model.options import Access, Batch, Export, Output, Proof, Reading, Rounding, describe, fields_of
from sqlscore.model.records import Frozen
from sqlscore.model.spec import Comparing, Spec

# The structs that each function parses. Where two declare the same option, the first one takes it.
OPTIONS: dict[str, tuple[type[Frozen], ...]] = {
    "bin": (Spec, Access),
    "compare": (Comparing, Spec, Access),
    "export": (Export, Output),
    "fit": (Spec, Access),
    "import_card": (Rounding, Spec, Access),
    "init": (Spec, Access),
    "monitor": (Monitoring, Access, Reading),
    "refit": (Spec, Access),
    "score": (Output, Batch, Access, Reading),
    "validate": (Validation, Access, Reading),
    "verify": (Proof, Access, Reading),
}
# The arguments that no struct declares.
ARGUMENTS = {
    "against": "Another card or model file to compare with: a paired AUC test and swap sets.",
    "central_tendency": "Calibrate pd to this mean.",
    "data": "A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.",
    "into": "Create this table in the database, so that no row leaves it.",
    "model": "A `Card`, or the path of a model file.",
    "output": "Write the scores to this .csv, .tsv or .parquet file.",
    "part": "The name of the table to return.",
    "path": "The file to write, ending in .html or .xlsx.",
    "rejects": "Declined applications, given like `data`. Their outcomes are inferred.",
    "replace": "Let `into` replace a table that exists.",
    "spec": "The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.",
    "subject": "A card, a model file, or the result of `validate`, `monitor` or `compare`.",
    "table": "A file or a frame with the columns variable, bin and points.",
    "variable": "The name of one of the card's variables.",
}
SCALARS = {types.BoolType: bool, types.IntType: int, types.FloatType: float, types.StrType: str, types.NoneType: None}
# Options that accept more than their field's type, because parsing converts the value to text.
ALSO_ACCEPTS = {"log_sql": PathLike, "holdout_from": date | int}


def documented(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as the package exports it, with every option in its signature and its docstring."""

    @functools.wraps(function)
    def public(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options)

    signature = inspect.signature(function)
    parameters = {key: value for key, value in signature.parameters.items() if value.kind != value.VAR_KEYWORD}
    if name == "refit":  # takes rejects among its options
        parameters.setdefault("rejects", _keyword("rejects", Any, None))
    descriptions: dict[str, str] = {}
    for struct in OPTIONS.get(name, ()):
        for field in fields_of(struct):
            descriptions.setdefault(field.name, describe(field))
            parameters.setdefault(field.name, _option(field, from_model=name == "refit" and struct is Spec))

    sections = [inspect.getdoc(function) or ""]
    if name == "refit":
        sections.append("An option of the fit that is left as None keeps the model's value.")
    sections.append(_parameters_section(parameters, ARGUMENTS | descriptions))
    public.__doc__ = "\n\n".join(sections)
    public.__module__ = "sqlscore"  # where pickle finds it
    public.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    return public


def _option(field: types.Field, from_model: bool) -> inspect.Parameter:
    """A field as a keyword. Its default is None where the model supplies the value, or where that is a table."""
    annotation = _accepted_type(field.type)
    if field.name in ALSO_ACCEPTS:
        annotation |= ALSO_ACCEPTS[field.name]
    is_table = field.default is types.NODEFAULT or isinstance(field.default, Frozen)
    if from_model or is_table:
        return _keyword(field.name, annotation | None, None)
    return _keyword(field.name, annotation, field.default)


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _accepted_type(declared: types.Type) -> Any:
    """The type that a caller may give for a field: one item will do for a list, and a dict for a struct."""
    match declared:
        case types.Metadata():
            return _accepted_type(declared.type)
        case types.UnionType():
            return functools.reduce(operator.or_, map(_accepted_type, declared.types))
        case types.LiteralType():
            return Literal[declared.values]
        case types.VarTupleType():
            item = _accepted_type(declared.item_type)
            return item | Iterable[item]  # type: ignore[valid-type]
        case types.StructType() | types.DictType():
            return Mapping[str, Any]
    return SCALARS.get(type(declared), Any)


def _parameters_section(parameters: Mapping[str, inspect.Parameter], descriptions: Mapping[str, str]) -> str:
    """The parameters in NumPy's docstring style."""
    lines = ["Parameters", "----------"]
    for name, parameter in parameters.items():
        lines.append(name if parameter.default is parameter.empty else f"{name} : default {parameter.default!r}")
        lines.append(textwrap.indent(descriptions[name], "    "))
    return "\n".join(lines)
