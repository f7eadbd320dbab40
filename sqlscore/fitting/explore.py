"""The bins alone: as WOE tables to read, or as a spec to edit."""

from contextlib import suppress
from typing import Any

from sqlscore.errors import log
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import half_row
from sqlscore.fitting.decisions import NoVariableError
from sqlscore.fitting.fit import UNDERSAMPLERS, fit_profile
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.histograms.weighting import by_effective_rows
from sqlscore.fitting.resampling import rebalanced
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.fitting.scaling.performance import binned_on
from sqlscore.fitting.spec_writer import spec_text
from sqlscore.lazy import pd
from sqlscore.model.parts import Rows, iv_band, tidy
from sqlscore.model.spec import SpecSource
from sqlscore.samples.batching import COLUMNS_PER_QUERY, in_batches
from sqlscore.samples.split import hold_out


def bin(data: Any, target: str | None = None, *, spec: SpecSource = None, **options: Any) -> "pd.DataFrame":
    """Every usable column's bins over all rows, with raw WOE and IV computed in SQL."""

    with open_sample(data, spec, options | {"target": target}) as (sample, settings):
        counted = profile([sample], settings)
        decisions, variables = (
            counted.decisions,
            binned(by_effective_rows(counted) if settings.goes_by_evidence else counted, settings),
        )
        if not variables:
            raise decisions.nothing_left()
        half, rows = half_row(counted.histograms[variables[0].name].total[None]), []
        for batch in in_batches(variables, COLUMNS_PER_QUERY):
            found = {(int(j), int(k)): rest for j, k, *rest in sample.ask("fit/woe_table", variables=batch, half=half)}
            for index, variable in enumerate(batch):
                figures = [(one, found.get((index, number))) for number, one in enumerate(variable.bins)]
                rows += _table(variable.name, [(one.label, own) for one, own in figures if own or one.kind != "unseen"])
    for finding in decisions.findings:
        log.warning(finding)
    return pd.DataFrame(rows).drop(columns=[] if settings.weight else ["rows"])


def _table(name: str, figures: list[tuple[str, Any]]) -> Rows:
    total = sum(own[4] for _, own in figures if own)
    table = []
    for label, own in figures:
        rows, goods, bads, woe, iv = own or (0, 0, 0, 0.0, 0.0)
        row = {"variable": name, "bin": label, "count": tidy(goods + bads), "goods": tidy(goods), "bads": tidy(bads)}
        row |= {"bad_rate": bads / (goods + bads) if own else None, "woe": woe, "iv": iv}
        table.append(row | {"total_iv": total, "iv_band": iv_band(total), "rows": int(rows)})
    return table


def init(data: Any, target: str | None = None, *, spec: SpecSource = None, **options: Any) -> str:
    """The text of a spec that holds the bins which `fit` finds with these options. Unedited, it gives the same card."""
    with open_sample(data, spec, options | {"target": target}) as (sample, settings):
        counted = profile([hold_out(sample, settings)], settings)
        if settings.resample in UNDERSAMPLERS:  # the fit may raise the ratio
            with suppress(NoVariableError):
                settings = fit_profile(counted, settings).spec
        resampled = rebalanced(counted, settings)
        if settings.goes_by_evidence and settings.resample == "none":
            resampled = by_effective_rows(counted)
    settings = settings.replace(binned_on=settings.binned_on or binned_on(counted.samples[0], settings))
    return spec_text(settings, binned(resampled, settings), resampled.decisions.reasons)
