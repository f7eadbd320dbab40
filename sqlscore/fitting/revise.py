"""Changing a fitted card: new coefficients on its bins, or a new level of pd."""

import math
from typing import Any

import msgspec

from sqlscore.errors import DataError, ModelError, listed, log
from sqlscore.fitting.decisions import ForcedError
from sqlscore.fitting.fit import fit_card
from sqlscore.fitting.scaling.calibration import with_central_tendency
from sqlscore.fitting.scaling.ratings import with_ratings
from sqlscore.fitting.spec_writer import frozen_column
from sqlscore.model.bins import Variable
from sqlscore.model.card import Card
from sqlscore.model.cautions import announced, with_cautions
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.findings import finding
from sqlscore.model.options import Reading
from sqlscore.model.parsing import load_spec
from sqlscore.model.spec import ColumnSpec, Spec, SpecSource
from sqlscore.model.storage import Model, load


def refit(model: Model, data: Any, **options: Any) -> Card:
    """Return a card with new WOE, coefficients and points from `data`, on the variables and bins of `model`.

    `model` is a card or its file. The options overrule those that it was fitted with.
    """
    card = load(model)
    if any(variable.curve for variable in card.variables):
        raise ModelError("This card's variables are raw, so it has no bins to freeze. Fit it again with its spec.")
    refuse_overwriting(options.get("log_sql"), model)
    columns = {variable.name: _frozen(variable, card.spec) for variable in card.variables}
    # How the old file was written, and which of its columns were left out, says nothing of the new file.
    unread = {name: getattr(Reading(), name) for name in Reading.__struct_fields__}
    spec = card.spec.replace(columns=columns, exclude=(), force=(), only=tuple(columns), max_variables=None, **unread)
    spec = spec.replace(binned_on=card.binned_on, noise_shares=card.noise_shares, keep_signs=True)
    try:
        refitted = fit_card(data, spec, options, options.pop("rejects", None))
    except ForcedError as error:
        name, reason = error.cause
        raise DataError(f"In this data, {name!r} is {reason}. Check the data, or fit a card without it.") from None
    if "train, accepts only" in card.samples and "train, accepts only" not in refitted.samples:
        lost = "The old card was fitted with inferred rejects, and this one on accepts alone, so its pd may be lower."
        refitted = refitted.replace(findings=(*refitted.findings, finding("inferred-rejects", lost)))
    marks = {variable.name: variable.hand_set for variable in card.variables}
    variables = tuple(variable.replace(hand_set=marks.get(variable.name, False)) for variable in refitted.variables)
    return announced(refitted.replace(variables=variables))


def _frozen(variable: Variable, spec: Spec) -> ColumnSpec:
    """A column spec that gives these bins again.

    It fixes the special codes and missing values too, since a rule such as `riskiest` could differ on new data.
    """
    if any(bin_.kind == "range" and bin_.values for bin_ in variable.bins):
        raise ModelError(
            f"Variable {variable.name!r} joins a code to a range, which a fit cannot. Give it its own bin."
        )
    column, host = frozen_column(variable, spec.replace(method="woe")), variable.bins[variable.missing_index]
    special = [bin_.values for bin_ in variable.bins if bin_.kind == "special" and bin_.values]
    special += [(value,) for value in variable.bins[-1].values]
    if host.kind == "range":
        column = column.replace(missing=1e308 if host.high is None else math.nextafter(host.high, -math.inf))
    elif host.kind in ("group", "special") and host.values:
        column = column.replace(missing=host.values[0])
    return column.replace(special=tuple(special), closed=column.groups is not None, force=True)


def calibrate(model: Model, central_tendency: float | None = None, *, spec: SpecSource = None) -> Card:
    """Return the card with its mean pd moved to `central_tendency`, or with the `[ratings]` of `spec`.

    Its points stay. It needs no data, since it works from the training counts in the card.
    """
    card = load(model)
    if card.calibration is None or "train" not in card.samples:
        raise ModelError("This card has no pd or no training counts to calibrate. Import it with a scale and --data.")
    given = load_spec(spec, {"central_tendency": central_tendency})
    changes = {key: getattr(given, key) for key in ("central_tendency", "ratings") if key in msgspec.to_builtins(given)}
    idle = [
        key
        for key in msgspec.to_builtins(given)
        if key not in changes and getattr(given, key) != getattr(card.spec, key)
    ]
    if idle:
        log.warning("The points stay, so the spec's changes to %s are not applied. Fit again for those.", listed(idle))
    if not changes:
        raise ModelError("There is nothing to change. Give --central-tendency, or a spec with [ratings].")
    card = with_central_tendency(card.replace(spec=card.spec.replace(**changes)))
    return announced(with_cautions(with_ratings(card)))
