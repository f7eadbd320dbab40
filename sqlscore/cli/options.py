"""Command-line flags, made from the structs that declare each option."""

from collections.abc import Callable, Collection
from typing import Any

import click
from msgspec import inspect

from sqlscore.model.parsing import unwrap
from sqlscore.model.records import Frozen

Decorator = Callable[[Any], Any]
TYPES = {inspect.IntType: click.INT, inspect.FloatType: click.FLOAT}

format_option = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", help="How to print."
)
spec_option = click.option("--spec", metavar="FILE", help="A TOML spec; options overrule it.")


def _report_path(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith((".html", ".htm", ".xlsx")):
        raise click.BadParameter("end its name with .html or .xlsx.")
    return path


report_option = click.option("--report", metavar="FILE", callback=_report_path, help="Write a report: .html or .xlsx.")


def output_option(description: str, default: str | None = None) -> Decorator:
    return click.option("-o", "--output", metavar="FILE", default=default, show_default=True, help=description)


def options(*kinds: type[Frozen], without: Collection[str] = ()) -> Decorator:
    """A flag for each described field. Pass what the command receives through given()."""

    def decorate(command: Any) -> Any:
        fields = [field for kind in kinds for field in _fields(kind) if field.name not in without]
        for field in reversed(fields):
            if isinstance(field.type, inspect.Metadata):
                command = _flag(field, (field.type.extra_json_schema or {})["description"])(command)
        return command

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, so that a spec's values and the defaults stand for the rest."""
    return {name: value for name, value in values.items() if value is not None and value != ()}


def _fields(kind: type[Frozen]) -> list[inspect.Field]:
    """A struct's own fields, then those that it inherits."""
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return sorted(info.fields, key=lambda field: field.name not in kind.__annotations__)


def _flag(field: inspect.Field, description: str) -> Decorator:
    flag, wanted = f"--{field.name.strip('_').replace('_', '-')}", unwrap(field.type)
    if isinstance(wanted, inspect.BoolType):
        return click.option(f"{flag}/--no-{flag[2:]}", field.name, default=None, help=description)
    many = isinstance(wanted, inspect.VarTupleType)
    wanted = unwrap(wanted.item_type) if isinstance(wanted, inspect.VarTupleType) else wanted
    choices = click.Choice(list(wanted.values)) if isinstance(wanted, inspect.LiteralType) else None
    note = " Repeatable." if many else "" if field.default is None else f" [default: {field.default}]"
    kind = choices or TYPES.get(type(wanted), click.STRING)
    return click.option(flag, field.name, type=kind, multiple=many, default=None, help=description + note)
