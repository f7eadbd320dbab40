"""Keyword options and spec files, checked against the structs that declare them."""

import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from sqlscore.errors import SpecError, suggest
from sqlscore.model.disk import read_text
from sqlscore.model.records import Frozen
from sqlscore.model.spec import Sampler, Spec, SpecSource

T = TypeVar("T", bound=Frozen)
MAX_SPEC_BYTES = 10_000_000
HOLDOUT_RULES = ("holdout", "holdout_from", "holdout_column")
_type_info = cache(inspect.type_info)


def parse_options(options: Mapping[str, Any], *kinds: type[Frozen], spec: SpecSource = None) -> list[Any]:
    """One checked struct of each kind. An option goes to the first that declares it, and a Spec starts from `spec`."""
    known = [name for kind in kinds for name in kind.__struct_fields__]
    for name in options:
        if name not in known:
            raise SpecError(f"Unknown option {name!r}. {suggest(name, known)}")
    left, parsed = dict(options), []
    for kind in kinds:
        given = {name: left.pop(name) for name in kind.__struct_fields__ if name in left}
        parsed.append(load_spec(spec, given) if kind is Spec else _checked(given, kind) if given else kind())
    return parsed


def spec_values(spec: SpecSource) -> dict[str, Any]:
    """The keys that a spec sets, unchecked."""
    if isinstance(spec, Spec):
        spec = msgspec.to_builtins(spec) | ({"resample": spec.resample} if isinstance(spec.resample, Sampler) else {})
    elif isinstance(spec, str | os.PathLike):
        try:
            spec = tomllib.loads(read_text(spec, "spec", MAX_SPEC_BYTES, SpecError))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise SpecError(f"Spec {spec} is not valid TOML: {error}. Correct that line.") from None
    if not isinstance(spec, Mapping | None):
        raise SpecError("spec must be the path of a TOML file, or a dict with the same keys.")
    return dict(spec or {})


def load_spec(spec: SpecSource, options: Mapping[str, Any]) -> Spec:
    """A spec from a file or a mapping. Options overrule it, but add to its exclude and force lists."""
    base = spec_values(spec)
    if any(options.get(name) is not None for name in HOLDOUT_RULES):  # it replaces the spec's hold-out rule
        base = {name: value for name, value in base.items() if name not in HOLDOUT_RULES}
    values = base | {name: value for name, value in options.items() if value is not None}
    if hasattr(values.get("holdout_from"), "isoformat"):
        values["holdout_from"] = values["holdout_from"].isoformat().removesuffix("T00:00:00")
    elif isinstance(values.get("holdout_from"), int):
        values["holdout_from"] = str(values["holdout_from"])
    if "special" in values:
        codes = _plain(values["special"], _type_info(tuple[Any, ...]), "special.")
        values["special"] = [_as_code(code) for code in codes]
    loaded = _checked(values, Spec)
    listed = _checked({name: base.get(name) for name in ("exclude", "force")}, Spec)
    return loaded.replace(
        exclude=tuple(dict.fromkeys(listed.exclude + loaded.exclude)),
        force=tuple(dict.fromkeys(listed.force + loaded.force)),
    )


def _as_code(code: Any) -> Any:
    """A special code as a number if it is one. The command line gives every code as text."""
    try:
        return float(code) if isinstance(code, str) else code.item() if hasattr(code, "item") else code
    except ValueError:
        return code


def _checked(values: Mapping[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(_plain(values, _type_info(kind), ""), kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        where = f" for {re.sub(r'^.[$][.]|.$', '', place)}" if place else ""
        raise SpecError(f"Invalid value{where}: {cause.replace('`', '')}. Correct it.") from None


def unwrap(wanted: inspect.Type) -> inspect.Type:
    """An option's type, without its description, its `| None` or its `| Sampler`."""
    if isinstance(wanted, inspect.Metadata):
        return unwrap(wanted.type)
    if isinstance(wanted, inspect.UnionType) and wanted.includes_none and len(wanted.types) == 2:
        return next(unwrap(member) for member in wanted.types if not isinstance(member, inspect.NoneType))
    if isinstance(wanted, inspect.UnionType) and getattr(wanted.types[-1], "cls", None) is Sampler:
        return wanted.types[0]
    return wanted


def _plain(value: Any, wanted: inspect.Type, place: str) -> Any:
    """Convert what users pass (a path, a NumPy array, one item for a list) to plain data; check keys and choices."""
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
    if isinstance(wanted, inspect.StrType) and type(value) is int:  # a frame's columns may be numbered
        return str(value)
    if place == "resample." and hasattr(value, "fit_resample"):
        return Sampler.of(value)
    if place == "resample." and isinstance(value, Sampler | Mapping):
        return value
    if isinstance(wanted, inspect.LiteralType) and value not in wanted.values:
        raise SpecError(f"Unknown {place[:-1]} {value!r}. {suggest(str(value), map(str, wanted.values))}")
    return value
