"""Bins that were found, as a spec: to edit, or to hold them fixed in a refit."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from sqlscore.model.bins import Variable, printable
from sqlscore.model.parts import iv_band
from sqlscore.model.spec import ColumnSpec, Spec
from sqlscore.model.values import MISSING_WORDS

GUIDE = """\
A sqlscore spec. Edit it, then run: sqlscore fit DATA --spec THIS_FILE
Any option of fit can be a key at the top. A column's table takes:
  type = "number" or "category"
  cuts = [25, 35]              kept exactly; delete the line to have cuts found under trend, max_bins and min_share
  groups = [["a", "b"], ["c"]] kept exactly; other values are grouped for you, or unseen with closed = true
  trend = "auto", "ascending", "descending", "peak", "valley" or "none", of the bad rate
  special = [-9, [-8, -7]]     codes with a bin of their own, alone or grouped
  missing = "own", "riskiest", "nearest", or a value whose bin it joins
  unseen = "neutral", "worst" or "missing"
  force = true, drop = true, reason = "The wording of an adverse-action reason"
"""


def frozen_column(variable: Variable, spec: Spec) -> ColumnSpec:
    """The column's spec with the variable's bins set by hand. A raw method's curves and levels are left to it."""
    column = spec.columns.get(variable.name, ColumnSpec())
    if spec.method in ("logit", "fisher"):
        return column
    if variable.has_ranges:
        return column.replace(cuts=tuple(variable.cuts), trend=variable.trend)
    # A missing word that joined a group will join it again, by the same rule.
    groups = [
        tuple(value for value in bin_.values if not (bin_.missing and str(value).casefold() in MISSING_WORDS))
        for bin_ in variable.bins
        if bin_.kind == "group"
    ]
    return column.replace(groups=tuple(filter(None, groups))) if groups else column


def spec_text(spec: Spec, variables: Sequence[Variable], set_aside: Mapping[str, str]) -> str:
    import tomlkit

    def comment(text: str) -> Any:
        return tomlkit.comment(printable(text))

    document = tomlkit.document()
    for line in [*GUIDE.splitlines(), "", *(f"Not a variable: {name}, being {why}" for name, why in set_aside.items())]:
        document.add(comment(line))
    document.add(tomlkit.nl())
    document.update(_settings(spec.replace(columns={})) | {"scale": _whole(msgspec.structs.asdict(spec.scale))})
    columns = tomlkit.table(is_super_table=True)
    for name in (name for name in spec.columns if name in set_aside):
        columns[name] = _settings(spec.columns[name])
    for variable in sorted(variables, key=lambda variable: -(variable.iv or 0)):
        table = tomlkit.table()
        table.add(comment(f"IV {variable.iv:.4f}, {iv_band(variable.iv)}"))
        for bin_ in (bin_ for bin_ in variable.bins if bin_.count):
            table.add(comment(f"{bin_.count:>12,.0f}  {bin_.bads / bin_.count:6.1%} bad  {bin_.label[:80]}"))
        table.update(_settings(frozen_column(variable, spec)))
        columns[variable.name] = table
    document["columns"] = columns
    return tomlkit.dumps(document)


def _settings(struct: msgspec.Struct) -> dict[str, Any]:
    """What differs from the defaults."""
    return {key: _whole(value) for key, value in msgspec.to_builtins(struct).items() if value != {}}


def _whole(value: Any) -> Any:
    """25, not 25.0."""
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
