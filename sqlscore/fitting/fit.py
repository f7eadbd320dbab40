"""The steps of a fit, in order."""

from importlib import import_module
from typing import Any

from msgspec.structs import astuple

from sqlscore.errors import log
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import raw_iv, recounted
from sqlscore.fitting.decisions import NoVariableError
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.histograms.distribution import with_distribution
from sqlscore.fitting.histograms.noise import judge_noise
from sqlscore.fitting.histograms.profile import Profile, profile
from sqlscore.fitting.histograms.special_codes import find_undeclared_codes
from sqlscore.fitting.histograms.weighting import by_effective_rows
from sqlscore.fitting.resampling import rebalanced
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.fitting.scaling.calibration import with_central_tendency, with_fitted_pd
from sqlscore.fitting.scaling.performance import with_honest_samples, with_performance
from sqlscore.fitting.scaling.ratings import with_ratings
from sqlscore.fitting.scaling.references import with_references
from sqlscore.fitting.screening.alone import screen_alone
from sqlscore.fitting.screening.drift import report_drift
from sqlscore.model.card import Calibration, Card
from sqlscore.model.cautions import announced, with_cautions
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.spec import ENSEMBLES, Spec, SpecSource
from sqlscore.samples.score_counts import count_scores
from sqlscore.samples.split import hold_out

UNDERSAMPLERS = ("under", "fisher-under")
MORE_GOODS = 4  # how many times as many goods the next try keeps


def fit(data: Any, target: str | None = None, *, spec: SpecSource = None, rejects: Any = None, **options: Any) -> Card:
    """Fit a scorecard on a file, a frame, or a table in `db`. The options are the spec file's keys, and overrule it."""
    return announced(fit_card(data, spec, options | {"target": target}, rejects))


def fit_card(data: Any, spec: SpecSource, options: dict[str, Any], rejects: Any = None) -> Card:
    log.info("Reading the data")
    refuse_overwriting(options.get("log_sql"), rejects)
    with open_sample(data, spec, options) as (sample, settings):
        samples = [hold_out(sample, settings)]
        if rejects is not None:
            from sqlscore.fitting.rejects import with_rejects

            samples = with_rejects(samples[0], rejects, settings, lambda *given: fit_profile(profile(*given), given[1]))
        log.info("Counting values in %s rows", f"{sample.rows:,}")
        counted = profile(samples, settings)
        for message in _idle_options(settings, rejects is not None):
            counted.decisions.find("unused-option", message)
        return with_cautions(fit_profile(counted, settings))


def _idle_options(spec: Spec, has_rejects: bool) -> list[str]:
    """Notes on options that were set without the one that puts them to work."""
    lacking = {
        "rejects": () if has_rejects else ("inference", "uplift", "reject_share"),
        "resampling": ("ratio", "neighbours") if spec.resample == "none" else (),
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
            resampled.decisions.find(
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
    """A card's points, pd and performance. `is_final` adds drift, and the real rows' counts in resampled bins."""
    decisions = resampled.decisions.copy()
    noise = judge_noise(real, spec, decisions)
    if spec.goes_by_evidence and spec.resample == "none":
        resampled = by_effective_rows(real)
    resampled = resampled.replace(decisions=decisions)
    log.info("Binning %d columns", len(real.plans))
    variables = screen_alone(
        binned(resampled, spec), real.samples[0], spec, decisions, resampled.is_resampled, noise, resampled.class_scales
    )
    training = Training(*astuple(resampled), real=real, variables=variables, spec=spec, noise=noise)
    method = "resampling.ensembles" if spec.resample in ENSEMBLES else f"methods.{spec.method}"
    fitted: Fitted = import_module(f"sqlscore.fitting.{method}").fit(training)
    find_undeclared_codes({one.name: real.histograms[one.name] for one in fitted.variables}, spec, decisions)
    if spec.date and is_final:
        report_drift(fitted.variables, real.samples[0], spec, decisions)

    log.info("Scoring and rating")
    variables = fitted.variables
    if is_final and (resampled.is_resampled or resampled.is_reweighted):
        variables = [one.replace(iv=raw_iv(one)) for one in recounted(real.samples, variables)]
    card = Card(
        variables=tuple(with_distribution(one, real.histograms[one.name]) for one in variables),
        decimals=fitted.decimals,
        bounds=fitted.bounds,
        calibration=Calibration.of(spec.scale),
        spec=spec,
        outcomes=real.samples[0].outcomes,
        estimates=fitted.estimates,
        screening=decisions.verdicts(real.samples[0].source.columns, {one.name for one in variables}, spec),
        correlation=decisions.correlation,
        indicators=fitted.indicators,
        accuracy=fitted.accuracy,
        common_values=real.common_values,
        noise_shares=noise.shares,
        findings=tuple(decisions.findings),
    )
    card = with_performance(card, count_scores(real.samples, variables, fitted.bounds))
    card = with_honest_samples(card, real.samples)
    if spec.resample != "none" or fitted.bounds:
        card = with_fitted_pd(card)
    return with_central_tendency(card)
