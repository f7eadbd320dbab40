"""Options are fields of frozen structs. Python's keywords, spec keys and command-line flags all come from them."""

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, inspect

from sqlscore.errors import SpecError, suggest
from sqlscore.model.records import Frozen

T = TypeVar("T", bound=Frozen)
_type_info = cache(inspect.type_info)
Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Count = Annotated[int, Meta(ge=1, le=10**12)]
Number = Annotated[float, Meta(ge=-1e308, le=1e308)]  # what SQL takes as finite


def doc(description: str) -> Meta:
    return Meta(description=description)


class Reading(Frozen, frozen=True, kw_only=True):
    """How to read a file, where that cannot be told from the file."""

    sep: Annotated[str | None, doc("Field separator of a text file.")] = None
    decimal: Annotated[Literal[".", ","] | None, doc("Decimal mark of numbers written as text.")] = None
    percent: Annotated[Literal["number", "fraction"] | None, doc("Read 83.7% as the number 83.7, or as 0.837.")] = None
    encoding: Annotated[str | None, doc("Encoding of a text file, such as cp1252.")] = None
    header: Annotated[bool, doc("Whether the file has a row of column names.")] = True
    skip: Annotated[Annotated[int, Meta(ge=0, le=10**6)] | None, doc("Lines above the header.")] = None
    sheet: Annotated[str | None, doc("Sheet of a workbook.")] = None
    date_format: Annotated[str | None, doc("Spelling of dates written as text, such as %d/%m/%Y.")] = None


class Access(Frozen, frozen=True, kw_only=True):
    """Where the work runs. None of it is ever saved or read from a spec: `db` may hold a password."""

    db: Annotated[Any, doc("A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.")] = None
    log_sql: Annotated[str | None, doc("Record every SQL statement in this file.")] = None
    threads: Annotated[Annotated[int, Meta(ge=1, le=1024)] | None, doc("Threads for DuckDB and NumPy.")] = None
    memory_limit: Annotated[str | None, doc("Memory for the whole process, such as 2GB.")] = None


class Output(Frozen, frozen=True, kw_only=True):
    """The columns that scoring gives beside score, pd, rating and flags."""

    keep: Annotated[tuple[str, ...] | None, doc("Pass only this input column through.")] = None
    points: Annotated[bool, doc("Add each variable's points.")] = False
    reasons: Annotated[int, Meta(ge=0, le=20), doc("Add this many adverse-action reasons.")] = 0


class Stability(Frozen, frozen=True, kw_only=True):
    """How later rows are grouped and compared with development's: by validate, monitor and the monitoring view."""

    by: Annotated[str | None, doc("Check each value or period of this column apart.")] = None
    period: Annotated[Literal["month", "quarter", "year"] | None, doc("Group the dates of --by so.")] = None
    weight: Annotated[str | None, doc("A column of sampling weights, for the checks.")] = None
    psi_amber: Annotated[Positive, doc("A PSI from here up is amber, unless chance explains it.")] = 0.1
    psi_red: Annotated[Positive, doc("A PSI from here up is red, unless chance explains it.")] = 0.25
    psi_chance: Annotated[
        float, Meta(gt=0, le=1), doc("Chance of a false PSI alarm in a period; 1 judges by PSI alone.")
    ] = 0.001

    def __post_init__(self) -> None:
        if self.period and not self.by:
            raise ValueError("period needs by, the column of dates")
        if self.psi_amber > self.psi_red:
            raise ValueError("psi_amber is above psi_red")


class Export(Stability, frozen=True, kw_only=True):
    """What to write for deployment."""

    dialect: Annotated[str, doc("duckdb, postgres, sqlite, mysql, clickhouse, trino, spark, bigquery, ...")] = "duckdb"
    table: Annotated[str | None, doc("The table or SELECT that the SQL reads.")] = None
    as_: Annotated[Literal["view", "select", "table", "dbt", "check", "monitor", "pmml"], doc("The form.")] = "view"
    name: Annotated[str | None, doc("The view or table to create; by default TABLE_scored.")] = None


class Proof(Frozen, frozen=True, kw_only=True):
    """What to prove, beyond the card's own SQL."""

    view: Annotated[str | None, doc("Also check this deployed view or table.")] = None
    sample: Annotated[int, Meta(ge=1, le=10**7), doc("Real rows to check, of DATA and of --view.")] = 5000


class Rounding(Frozen, frozen=True, kw_only=True):
    """How exactly an imported card's points are kept."""

    decimals: Annotated[
        Annotated[int, Meta(ge=0, le=6)] | None, doc("Round points to this many decimals; else as written, up to 4.")
    ] = None


def split_options(options: Mapping[str, Any], *kinds: type[Frozen]) -> list[dict[str, Any]]:
    """Deal keyword options out to the structs that declare them."""
    known = [name for kind in kinds for name in kind.__struct_fields__]
    for name in options:
        if name not in known:
            raise SpecError(f"Unknown option {name!r}. {suggest(name, known)}")
    return [{name: value for name, value in options.items() if name in kind.__struct_fields__} for kind in kinds]


def parse_options(options: Mapping[str, Any], *kinds: type[Frozen]) -> list[Any]:
    """One checked struct of each kind, from a function's keyword options."""
    return [parse(values, kind) for values, kind in zip(split_options(options, *kinds), kinds, strict=True)]


def parse(values: Mapping[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(_plain(values, _type_info(kind), ""), kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        where = f" for {re.sub(r'^.[$][.]|.$', '', place)}" if place else ""
        raise SpecError(f"Invalid value{where}: {cause.replace('`', '')}. Correct it.") from None


def unwrap(wanted: inspect.Type) -> inspect.Type:
    """An option's type, without its description or its `| None`."""
    if isinstance(wanted, inspect.Metadata):
        return unwrap(wanted.type)
    if isinstance(wanted, inspect.UnionType) and wanted.includes_none and len(wanted.types) == 2:
        return next(unwrap(one) for one in wanted.types if not isinstance(one, inspect.NoneType))
    return wanted


def _plain(value: Any, wanted: inspect.Type, place: str) -> Any:
    """A value as users write it (a path, a NumPy array, one item for a list), with its keys and choices checked."""
    wanted = unwrap(wanted)
    if value is None or isinstance(wanted, inspect.AnyType):
        return value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(wanted, inspect.StructType) and isinstance(value, Mapping):
        fields = {field.name: field.type for field in wanted.fields}
        for key in value:
            if key not in fields:
                raise SpecError(f"Unknown key {f'{place}{key}'!r}. {suggest(str(key), fields)}")
        return {key: _plain(item, fields[key], f"{place}{key}.") for key, item in value.items() if item is not None}
    if isinstance(wanted, inspect.DictType) and isinstance(value, Mapping):
        return {str(key): _plain(item, wanted.value_type, f"{place}{key}.") for key, item in value.items()}
    if isinstance(wanted, inspect.VarTupleType):
        items = value if isinstance(value, list | tuple | set | range) else [value]
        return [_plain(item, wanted.item_type, place) for item in items]
    if isinstance(wanted, inspect.LiteralType) and value not in wanted.values:
        raise SpecError(f"Unknown {place[:-1]} {value!r}. {suggest(str(value), map(str, wanted.values))}")
    return value
