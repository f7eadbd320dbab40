"""A fit, step by step. Each step is a package: sampling, histograms, binning, screening, estimation, scaling.

`methods` holds the ways to turn screened variables into points, and `resampling` the ways to rebalance the classes.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from msgspec.structs import astuple

from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import raw_iv, recounted
from sqlscore.fitting.decisions import Decisions, NoVariableError
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.histograms.distribution import with_distribution
from sqlscore.fitting.histograms.noise import Noise, judge_noise
from sqlscore.fitting.histograms.profile import Profile, profile
from sqlscore.fitting.histograms.special_codes import find_undeclared_codes
from sqlscore.fitting.histograms.weighting import for_binning
from sqlscore.fitting.resampling import rebalanced
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.fitting.scaling.calibration import with_central_tendency, with_fitted_pd
from sqlscore.fitting.scaling.performance import with_performance, with_sample_design
from sqlscore.fitting.scaling.ratings import with_ratings
from sqlscore.fitting.scaling.references import with_references
from sqlscore.fitting.screening.alone import screen_alone
from sqlscore.fitting.screening.drift import report_drift
from sqlscore.model.card import Calibration, Card
from sqlscore.model.cautions import announced, with_cautions
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.spec import ENSEMBLES, Spec, SpecSource
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_scores
from sqlscore.samples.split import hold_out

UNDERSAMPLERS = ("under", "fisher-under")
MORE_GOODS = 4  # how many times as many goods the next try keeps


def fit(data: Any, target: str | None = None, *, spec: SpecSource = None, rejects: Any = None, **options: Any) -> Card:
    """Fit a scorecard, and return it as a `Card`.

    `data` is a file, a frame, or a table or query in `db`. `target` names the column of outcomes. `spec` is a spec
    file or a dict of the same keys, which the options overrule. `rejects` holds declined applications, whose outcomes
    are inferred. Findings are logged as warnings and kept in `card.findings`.
    """
    return announced(fit_card(data, spec, options | {"target": target}, rejects))


def fit_card(data: Any, spec: SpecSource, options: dict[str, Any], rejects: Any = None) -> Card:
    refuse_overwriting(options.get("log_sql"), rejects)
    with open_sample(data, spec, options) as (sample, settings):
        samples = [hold_out(sample, settings)]
        if rejects is not None:
            from sqlscore.fitting.rejects import with_rejects

            samples = with_rejects(samples[0], rejects, settings, _fit_samples)
        counted = profile(samples, settings)
        for message in _idle_options(settings, rejects is not None):
            counted.decisions.add_finding("unused-option", message)
        return with_cautions(fit_profile(counted, settings))


def _fit_samples(samples: list[Sample], spec: Spec) -> Card:
    return fit_profile(profile(samples, spec), spec)


def _idle_options(spec: Spec, has_rejects: bool) -> list[str]:
    """A message for each option that has no effect, because the option that it depends on is not set."""
    lacking = {
        "rejects": () if has_rejects else ("inference", "uplift", "reject_share"),
        "resampling": ("ratio", "neighbours") if spec.resample == "none" else (),
        "a resampler that uses them": ("neighbours",) if spec.resample in ("over", "under", "both") else (),
        "the additive method": () if spec.method == "additive" else ("smoothing",),
    }
    return [
        f"{name} has no effect without {needed}."
        for needed, names in lacking.items()
        for name in names
        if getattr(spec, name) != getattr(Spec(), name)
    ]


def fit_profile(real: Profile, spec: Spec) -> Card:
    """A whole card. With few bads, undersampling may leave too little to fit on; it then keeps more goods."""
    asked = spec.ratio
    while True:
        resampled = rebalanced(real, spec)
        if spec.ratio != asked:
            resampled.decisions.add_finding(
                "resampling",
                f"At the ratio of {asked:g}, {spec.resample} left too few rows for any variable to pass the screens, "
                f"so the ratio was raised to {spec.ratio:g}.",
            )
        try:
            card = with_ratings(fit_scores(real, spec, resampled, is_final=True))
            return with_references(card, real.samples)
        except NoVariableError:
            if spec.resample not in UNDERSAMPLERS or not resampled.is_resampled:
                raise
            spec = spec.replace(ratio=spec.ratio * MORE_GOODS)


def fit_scores(real: Profile, spec: Spec, resampled: Profile, is_final: bool = False) -> Card:
    """A card's points, pd and performance, from the histograms of the real rows and of the resampled ones.

    Without a resampler the two are the same. `is_final` adds what a comparison of methods does not need: drift, and
    the real rows' counts in bins that were found on other weights.
    """
    decisions = resampled.decisions.copy()
    noise = judge_noise(real, spec, decisions)
    rows = for_binning(real, resampled, spec).replace(decisions=decisions)
    with step(f"Binning {len(real.plans)} columns"):
        variables = binned(rows, spec)
    with step("Screening"):
        variables = screen_alone(variables, rows, real, spec, noise)
    with step("Estimating"):
        fitted = _method(spec)(Training(*astuple(rows), real=real, variables=variables, spec=spec, noise=noise))
    find_undeclared_codes({v.name: real.histograms[v.name] for v in fitted.variables}, spec, decisions)
    if is_final and spec.date:
        report_drift(fitted.variables, real.samples[0], spec, decisions)
    with step("Scoring and rating"):
        if is_final and (rows.is_resampled or rows.is_reweighted):
            counted = recounted(real.samples, fitted.variables)
            fitted = fitted.replace(variables=[variable.replace(iv=raw_iv(variable)) for variable in counted])
        return _scaled(_card(fitted, real, spec, decisions, noise), real.samples)


def _method(spec: Spec) -> Callable[[Training], Fitted]:
    """Imported when needed, so that a fit loads only the libraries of its own method."""
    module = "resampling.ensembles" if spec.resample in ENSEMBLES else f"methods.{spec.method}"
    return import_module(f"sqlscore.fitting.{module}").fit


def _card(fitted: Fitted, real: Profile, spec: Spec, decisions: Decisions, noise: Noise) -> Card:
    sample = real.samples[0]
    return Card(
        variables=tuple(with_distribution(variable, real.histograms[variable.name]) for variable in fitted.variables),
        decimals=fitted.decimals,
        bounds=fitted.bounds,
        calibration=Calibration.of(spec.scale),
        spec=spec,
        outcomes=sample.outcomes,
        estimates=fitted.estimates,
        screening=decisions.verdicts(sample.source.columns, {variable.name for variable in fitted.variables}, spec),
        correlation=decisions.correlation,
        indicators=fitted.indicators,
        accuracy=fitted.accuracy,
        common_values=real.common_values,
        noise_shares=noise.shares,
        findings=tuple(decisions.findings),
    )


def _scaled(card: Card, samples: list[Sample]) -> Card:
    """The card with its performance and its pd, both from the real rows."""
    card = with_performance(card, count_scores(samples, card.variables, card.bounds))
    card = with_sample_design(card, samples)
    if card.spec.resample != "none" or card.bounds:
        card = with_fitted_pd(card)
    return with_central_tendency(card)
