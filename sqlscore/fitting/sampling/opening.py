"""From DATA and the options of a fit to its sample."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlscore.errors import SpecError, log
from sqlscore.fitting.sampling.keys import with_keys
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access
from sqlscore.model.parsing import parse_options
from sqlscore.model.spec import ColumnSpec, Spec, SpecSource
from sqlscore.model.values import special_letter
from sqlscore.samples.labels import label
from sqlscore.samples.sample import Sample
from sqlscore.threads import serial_blas
from sqlscore.warehouse.opening import open_source
from sqlscore.warehouse.source import Source


@contextmanager
def open_sample(data: Any, spec: SpecSource, options: Mapping[str, Any]) -> Iterator[tuple[Sample, Spec]]:
    """The labelled rows of DATA, and the spec with its column names spelled as the data spells them."""
    wanted, access = parse_options(options, Spec, Access, spec=spec)
    refuse_overwriting(access.log_sql, spec)
    log.info("Reading the data")
    with serial_blas(), open_source(data, access, wanted) as source:
        wanted = _respelled(wanted, source)
        kinds = {name: kind for name, column in wanted.columns.items() if (kind := _declared_kind(column))}
        roles = (wanted.target, wanted.weight, wanted.id, wanted.date, wanted.holdout_column)
        codes = {name: [] if name in roles else wanted.special_codes(name) for name in source.columns}
        source = source.typed(
            kinds, {name: [*filter(None, map(special_letter, listed))] for name, listed in codes.items()}
        )
        columns = {
            name: source.with_large_codes(column, [code for code in codes[name] if isinstance(code, float)])
            for name, column in source.columns.items()
        }
        yield with_keys(label(source, wanted).replace(columns=columns), wanted)


def _respelled(spec: Spec, source: Source) -> Spec:
    single = ("target", "weight", "id", "date", "holdout_column")
    fields: dict[str, Any] = {key: source.find(getattr(spec, key)).name for key in single if getattr(spec, key)}
    fields |= {
        key: tuple(source.find(name).name for name in getattr(spec, key)) for key in ("exclude", "only", "force")
    }
    columns: dict[str, ColumnSpec] = {}
    for name, column in spec.columns.items():
        if columns.setdefault(source.find(name).name, column) is not column:
            raise SpecError(f"The spec has two tables for column {source.find(name).name!r}. Merge them.")
    return spec.replace(columns=columns, **fields)


def _declared_kind(column: ColumnSpec) -> str | None:
    """What the spec says of how to read a column of text."""
    values = [value for group in column.groups or () for value in group]
    if any(isinstance(value, str) and value not in ("true", "false") for value in values):
        return "text"
    return "category" if column.is_category else "number" if column.cuts else column.type
