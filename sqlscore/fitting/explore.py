"""The bins alone: as WOE tables to read, or as a spec to edit."""

from contextlib import suppress
from typing import Any

from sqlscore.errors import log
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import half_row
from sqlscore.fitting.decisions import NoVariableError
from sqlscore.fitting.fit import UNDERSAMPLERS, fit_profile
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.histograms.weighting import for_binning
from sqlscore.fitting.resampling import rebalanced
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.fitting.scaling.performance import binned_on
from sqlscore.fitting.spec_writer import spec_text
from sqlscore.lazy import pd
from sqlscore.model.bins import Variable
from sqlscore.model.parts import Rows, iv_band, tidy
from sqlscore.model.spec import SpecSource
from sqlscore.progress import step
from sqlscore.samples.batching import COLUMNS_PER_QUERY, in_batches
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import hold_out


def bin(data: Any, target: str | None = None, *, spec: SpecSource = None, **options: Any) -> "pd.DataFrame":
    """Bin every usable column over all rows, with no hold-out, and return a row for each bin.

    The counts, WOE and IV are computed in SQL, with no shrinkage. The arguments are those of `fit`.
    """
    with open_sample(data, spec, options | {"target": target}) as (sample, settings):
        counted = profile([sample], settings)
        variables = binned(for_binning(counted, counted, settings.replace(resample="none")), settings)
        if not variables:
            raise counted.decisions.nothing_left()
        rows = _woe_tables(sample, variables, half_row(counted.histograms[variables[0].name].total[None]))
    for finding in counted.decisions.findings:
        log.warning(finding)
    return pd.DataFrame(rows).drop(columns=[] if settings.weight else ["rows"])


@step("Computing WOE and IV")
def _woe_tables(sample: Sample, variables: list[Variable], half: float) -> Rows:
    rows = []
    for batch in in_batches(variables, COLUMNS_PER_QUERY):
        figures: list[dict[int, Any]] = [{} for _ in batch]
        for place, number, *values in sample.ask("fit/woe_table", variables=batch, half=half):
            figures[int(place)][int(number)] = values
        for variable, by_bin in zip(batch, figures, strict=True):
            rows += _woe_table(variable, by_bin)
    return rows


def _woe_table(variable: Variable, by_bin: dict[int, Any]) -> Rows:
    """`by_bin` holds the rows, goods, bads, WOE and IV of each bin that has rows."""
    total_iv, table = sum(iv for *_, iv in by_bin.values()), []
    for number, bin_ in enumerate(variable.bins):
        if bin_.kind == "unseen" and number not in by_bin:
            continue
        rows, goods, bads, woe, iv = by_bin.get(number, (0, 0, 0, 0.0, 0.0))
        row = {"variable": variable.name, "bin": bin_.label, "count": tidy(goods + bads)}
        row |= {"goods": tidy(goods), "bads": tidy(bads), "bad_rate": bads / (goods + bads) if rows else None}
        table.append(
            row | {"woe": woe, "iv": iv, "total_iv": total_iv, "iv_band": iv_band(total_iv), "rows": int(rows)}
        )
    return table


def init(data: Any, target: str | None = None, *, spec: SpecSource = None, **options: Any) -> str:
    """Return the text of a spec, in TOML, that holds the bins which `fit` finds with these arguments.

    Edit its cuts and groups, then give it to `fit` as `spec`. Unedited, it gives the same card.
    """
    with open_sample(data, spec, options | {"target": target}) as (sample, settings):
        counted = profile([hold_out(sample, settings)], settings)
        if settings.resample in UNDERSAMPLERS:  # the fit may raise the ratio
            with suppress(NoVariableError):
                settings = fit_profile(counted, settings).spec
        resampled = for_binning(counted, rebalanced(counted, settings), settings)
    settings = settings.replace(binned_on=settings.binned_on or binned_on(counted.samples[0], settings))
    return spec_text(settings, binned(resampled, settings), resampled.decisions.reasons)
