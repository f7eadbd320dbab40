"""Shi et al.: standardised indicators, a Wald and a correlation screen, Fisher weights and a score from 0 to 100."""

import numpy as np

from sqlscore.errors import SpecError, listed
from sqlscore.fitting.binning.woe import bin_counts
from sqlscore.fitting.estimation.regression import Regression, estimates
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.methods import raw
from sqlscore.fitting.scaling.points import allot, scaled_points
from sqlscore.model.bins import Variable, number_text, value_text
from sqlscore.model.card import Accuracy, Calibration, Indicator
from sqlscore.model.records import Record
from sqlscore.model.spec import ColumnSpec, Spec
from sqlscore.samples.score_counts import count_scores
from sqlscore.samples.terms import Term
from sqlscore.stats.histogram import BADS, GOODS, Histogram, weight
from sqlscore.stats.logit import p_value
from sqlscore.stats.moments import fisher_direction
from sqlscore.stats.ranking import auc
from sqlscore.stats.scores import pds_on
from sqlscore.stats.woe import shrunk_rate

TOP = 100 * 10**raw.DECIMALS
FINE = 10**8  # points to a unit of the weighted sum, while its range is measured


class Standardised(Record, frozen=True):
    term: Term
    how: str
    inferred: bool = True


def fit(training: Training) -> Fitted:
    spec, decisions = training.spec, training.decisions
    standardised = [
        indicator for v in training.variables for indicator in standardise(v, training.histograms[v.name], spec)
    ]
    terms = [indicator.term for indicator in standardised]
    regression = Regression(training, terms)
    regression.screen(max_correlation=1, max_vif=None)
    regression.estimate()
    walds = _wald_screen(regression)
    regression.screen(spec.setting("max_correlation"), spec.max_vif)
    regression.estimate()
    regression.keep(regression.eliminate(list(range(len(regression.terms))), spec.setting("max_variables"), 1, False))
    regression.estimate()
    regression.record_overlap()
    kept = regression.terms
    for name, wald in walds.items():
        decisions.record(name, wald=wald, p_value=p_value(wald))
    raw.explain_drops(terms, kept, decisions)

    direction = fisher_direction(regression.moments)
    weights = dict(zip((term.name for term in kept), (direction / np.abs(direction).sum()).tolist(), strict=True))
    if against := [name for name, share in weights.items() if share < 0]:
        decisions.add_finding("note", f"Negative Fisher weights, against the indicator's direction: {listed(against)}.")
    indicators = tuple(
        Indicator(
            indicator=indicator.term.name,
            variable=indicator.term.variable.name,
            standardisation=indicator.how,
            inferred=indicator.inferred,
            layer=spec.column(indicator.term.variable.name).layer,
            wald=walds.get(indicator.term.name),
            p_value=p_value(walds[indicator.term.name]) if indicator.term.name in walds else None,
            weight=weights.get(indicator.term.name),
            reason="kept" if indicator.term in kept else decisions.reasons[indicator.term.name],
        )
        for indicator in standardised
    )
    return Fitted(
        _points(kept, np.array(list(weights.values())), training),
        tuple(row.replace(weight=weights.get(row.term)) for row in estimates(kept, regression.logit)),
        decimals=raw.DECIMALS,
        bounds=(0, TOP),
        indicators=indicators,
        accuracy=_accuracy(regression, training),
    )


def standardise(variable: Variable, histogram: Histogram, spec: Spec) -> list[Standardised]:
    """A variable's indicators, each from 0 to 1 with 1 the best."""
    wanted = spec.column(variable.name)
    if not raw.has_curve(variable, histogram):
        if wanted.indicator or wanted.ideal:
            raise SpecError(f"Column {variable.name!r} is scored by bin, so it has no direction. Remove its indicator.")
        return [_score_table(variable, wanted, spec.setting("shrinkage") * histogram.row_weight)]
    low, high = raw.clipped_range(histogram, spec.clip)
    rises_with_safety = auc(histogram.counts[:, GOODS] + 1e-9, histogram.counts[:, BADS] + 1e-9) >= 0.5
    how = wanted.indicator or ("interval" if wanted.ideal else "positive" if rises_with_safety else "negative")
    knots = [(low, float(how == "negative")), (high, float(how == "positive"))]
    if wanted.ideal:
        first, last = wanted.ideal
        farthest = max(first - low, high - last)
        ends = (low, high) if farthest <= 0 else sorted({min(low, first), first, last, max(high, last)})
        knots = [(x, 1 - max(first - x, x - last, 0) / max(farthest, 1e-300)) for x in ends]
    text = f"{how} from {number_text(low)} to {number_text(high)}"
    text += f", ideal {' to '.join(map(number_text, wanted.ideal))}" if wanted.ideal else ""
    standardised = [
        Standardised(raw.curve_term(variable, histogram, knots), text, not (wanted.indicator or wanted.ideal))
    ]
    for term in raw.indicator_terms(variable, raw.special_bins(variable)):
        safer = variable.bins[int(term.values.argmax())].woe >= 0
        # Not 1 - values: the curve alone scores the ranges, so every other term must be 0 there.
        signed = term if safer else Term(term.name, variable, -term.values)
        standardised.append(Standardised(signed, "1 if so, else 0" if safer else "-1 if so, else 0"))
    return standardised


def _score_table(variable: Variable, wanted: ColumnSpec, shrinkage: float) -> Standardised:
    """An expert's scores, or else the bins' good rates scaled from 0 to 1."""
    counts = bin_counts(variable)
    goods, bads = counts[:, 1:].sum(axis=0) * shrinkage / weight(counts).sum()
    rates = 1 - shrunk_rate(counts[:, GOODS], counts[:, BADS], (goods, bads))
    seen = rates[weight(counts) > 0]
    scores = (rates - seen.min()) / (np.ptp(seen) or 1)
    if wanted.scores is not None:
        for place, bin_ in enumerate(variable.bins[:-1]):
            names = ["missing"] if bin_.kind == "missing" else list(map(value_text, bin_.values))
            given = {wanted.scores.get(name) for name in names}
            if (None in given or len(given) > 1) and bin_.kind != "missing":
                raise SpecError(f"Column {variable.name!r} needs one score for {listed(names)}. Add it to scores.")
            scores[place] = min(wanted.scores.values()) if None in given else given.pop()
    values = raw.with_neutral(variable, scores)
    table = ", ".join(f"{bin_.label}: {value:.3g}" for bin_, value in zip(variable.bins[:-1], values, strict=False))
    return Standardised(Term(variable.name, variable, values), f"scores {table}", wanted.scores is None)


def _wald_screen(regression: Regression) -> dict[str, float]:
    """Keep the significant indicators of the logit on all of them, forced ones first and then the strongest."""
    terms, max_p = regression.terms, regression.spec.setting("max_p")
    walds = {term.name: round(wald, 6) for term, wald in zip(terms, regression.logit.wald[1:].tolist(), strict=True)}
    kept = []
    for index, term in enumerate(terms):
        if p_value(walds[term.name]) < max_p or regression.is_forced(term):
            kept.append(index)
        else:
            regression.decisions.drop(term.name, f"Wald p-value {p_value(walds[term.name]):.3f} is not under {max_p:g}")
    regression.keep(sorted(kept, key=lambda index: (not regression.is_forced(terms[index]), -walds[terms[index].name])))
    return walds


def _points(terms: list[Term], weights: np.ndarray, training: Training) -> list[Variable]:
    """The weighted sum, scaled so that the real training rows run from 0 to 100."""
    fine = allot(terms, weights * FINE, 0, training.spec)
    ranges = [
        sample.ask("fit/mean_points", variables=fine, bounds=None, band=None)[0][:2] for sample in training.real.samples
    ]
    low, high = min(int(low) for low, _ in ranges), max(int(high) for _, high in ranges)
    stretch = TOP / max(high - low, 1)
    return allot(terms, weights * FINE * stretch, -low * stretch, training.spec)


def _accuracy(regression: Regression, training: Training) -> tuple[Accuracy, ...]:
    """The refitted logit's accuracy on each class, at the paper's threshold of one half and at the bad rate."""
    variables = scaled_points(regression.terms, regression.logit.beta, training.spec, raw.DECIMALS)
    sides = count_scores(training.real.samples, variables)
    line = Calibration.of(training.spec.scale)
    rate = regression.moments.gradient[0] / regression.moments.hessian[0, 0]
    rows = []
    for sample in ("train", "hold-out"):
        if (counts := sides.get(sample)) and sum(counts.goods) and sum(counts.bads):
            pds = pds_on(line, np.array(counts.totals) / 10**raw.DECIMALS)
            for threshold in (0.5, float(rate)):
                bads, goods = (
                    np.average(pds >= threshold, weights=counts.bads),
                    np.average(pds < threshold, weights=counts.goods),
                )
                rows.append(Accuracy(sample=sample, threshold=threshold, bads=float(bads), goods=float(goods)))
    return tuple(rows)
