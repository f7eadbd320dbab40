"""What all commands share: flags made from the structs that declare each option, and the steps before any work."""

from collections.abc import Collection
from functools import cache
from typing import Any

import click
from msgspec import inspect

from sqlscore.errors import suggest
from sqlscore.model.disk import check_output
from sqlscore.model.options import describe, fields_of
from sqlscore.model.parsing import unwrap
from sqlscore.model.records import Frozen

INPUTS = ("model", "data", "card", "spec", "rejects", "against", "db")
OUTPUTS = ("output", "report", "log_sql")
TYPES = {inspect.IntType: click.INT, inspect.FloatType: click.FLOAT}


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        # Only what was typed is passed on, so that the spec's values and the defaults apply to the rest.
        ctx.params = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        for name in OUTPUTS:
            check_output(ctx.params.get(name), *map(ctx.params.get, INPUTS))
        return super().invoke(ctx)


class Commands(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not alphabetical

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.commands:
            raise click.UsageError(f"Unknown command {cmd_name!r}. {suggest(cmd_name, self.commands)}")
        return self.commands[cmd_name]


def option(flags: str, description: str, **settings: Any) -> click.Option:
    return click.Option(flags.split(), help=description, **settings)


def flags(*kinds: type[Frozen], only: Collection[str] = (), without: Collection[str] = ()) -> list[click.Option]:
    every = (flag for kind in kinds for flag in _flags_of(kind))
    return [flag for flag in every if flag.name not in without and (not only or flag.name in only)]


@cache
def _flags_of(kind: type[Frozen]) -> list[click.Option]:
    """A flag for each option of a struct, except the tables that only a spec file can hold."""
    tables = (inspect.StructType, inspect.DictType)
    return [_flag(field) for field in fields_of(kind) if not isinstance(unwrap(field.type), tables)]


def _flag(field: inspect.Field) -> click.Option:
    word, wanted, description = field.name.strip("_").replace("_", "-"), unwrap(field.type), describe(field)
    if isinstance(wanted, inspect.BoolType):
        return option(f"--{word}/--no-{word}", description, default=None)
    many = isinstance(wanted, inspect.VarTupleType)
    wanted = unwrap(wanted.item_type) if isinstance(wanted, inspect.VarTupleType) else wanted
    choices = click.Choice(list(wanted.values)) if isinstance(wanted, inspect.LiteralType) else None
    note = " Repeatable." if many else "" if field.default is None else f" [default: {field.default}]"
    kind = choices or TYPES.get(type(wanted), click.STRING)
    return option(f"--{word} {field.name}", description + note, type=kind, multiple=many, default=None)
