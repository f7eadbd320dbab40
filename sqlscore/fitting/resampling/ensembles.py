"""Many models, each on rebalanced rows, added up to one card. All share the bins and variables of the plain fit."""

from functools import partial

import numpy as np

from sqlscore.errors import log
from sqlscore.fitting.estimation.design import Design
from sqlscore.fitting.estimation.regression import SEPARATION_RIDGE
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.methods import woe
from sqlscore.fitting.resampling.balance import Classes, classes_in, count_classes, is_short_of_bads
from sqlscore.fitting.resampling.hashed import HashSampler, expressions, narrowed
from sqlscore.fitting.scaling.points import scaled_points
from sqlscore.model.bins import Variable
from sqlscore.model.card import INTERCEPT, Estimate
from sqlscore.model.spec import Spec
from sqlscore.samples.sample import Sample
from sqlscore.samples.score_counts import count_scores
from sqlscore.samples.split import salt
from sqlscore.samples.terms import Term
from sqlscore.stats.logit import newton

MEMBERS = 4  # as in Liu et al.


def fit(training: Training) -> Fitted:
    """Fit the plain WOE card, then replace its coefficients by the ensemble's. Variables with a wrong sign go."""
    spec, decisions = training.spec, training.decisions
    plain, classes = woe.fit(training), classes_in(training.real)
    if not is_short_of_bads(classes, spec, decisions):
        return plain
    message = f"The points add up the models of {spec.resample}, so they have no p-values. pd is from real rows."
    decisions.add_finding("resampling", message)
    terms = woe.woe_terms(plain.variables, training)
    real = training.real.replace(plans={term.name: training.plans[term.name] for term in terms})
    if spec.resample == "smoteboost":
        from sqlscore.fitting.resampling.smoteboost import boosted

        terms = boosted(terms, real, classes, training)
        beta, reason = np.r_[0, -np.ones(len(terms))], "no round of boosting chose it"
    else:
        start = np.array([estimate.coefficient for estimate in plain.estimates])
        beta, reason = _mean_logit(terms, start, real, classes, spec), "wrong sign in the mean of the ensemble's logits"

    kept = []
    for place, term in enumerate(terms, 1):
        has_right_sign = beta[place] < 0 and term.values.any()
        if has_right_sign or spec.column(term.name).force:
            kept.append(place)
        else:
            decisions.drop(term.name, reason)
    if not kept:
        raise decisions.nothing_left()
    terms, beta = [terms[place - 1] for place in kept], beta[[0, *kept]]
    names = [(INTERCEPT, None), *((term.name, term.name) for term in terms)]
    estimates = (Estimate(term=t, variable=v, coefficient=b) for (t, v), b in zip(names, beta.tolist(), strict=True))
    return Fitted(scaled_points(terms, beta, spec), tuple(estimates))


def _mean_logit(terms: list[Term], start: np.ndarray, real: Profile, classes: Classes, spec: Spec) -> np.ndarray:
    """Each member is a logit on the bads and its own draw of goods. A cascade drops the easiest rows after each."""
    plans, members = list(real.plans.values()), []
    shrink = (spec.ratio / classes.ratio) ** (1 / (MEMBERS - 1))
    penalty = max(spec.setting("ridge"), SEPARATION_RIDGE) * np.array([0, *(term.penalty for term in terms)])
    start = np.r_[-np.log(spec.ratio), start[1:]]
    samplers = [HashSampler.of(sample, plans, spec) for sample in real.samples]
    for member in range(MEMBERS):
        log.info("Fitting member %d of %d", member + 1, MEMBERS)
        factors = (min(1, spec.ratio / classes.ratio), 1.0)
        drawn = [sampler.draw(factors, salt(spec.seed, f"member {member}")) for sampler in samplers]
        members.append(newton(partial(Design.of(drawn, terms).sums, terms), start, penalty, 1e-4).beta)
        if spec.resample == "balance-cascade" and member + 1 < MEMBERS:
            variables = scaled_points(terms, np.mean(members, axis=0), spec)
            pool = _hardest([sampler.sample for sampler in samplers], variables, shrink)
            classes = count_classes(pool)
            if not classes.bads:
                break
            samplers = [HashSampler.of(sample, plans, spec) for sample in pool]
    return np.mean(members, axis=0)


def _hardest(samples: list[Sample], variables: list[Variable], share: float) -> list[Sample]:
    """The rows that score no better than this share of the goods.

    Liu et al. keep every bad. Here bads above the cut go too: with no goods at their scores, they would reverse the
    signs of the next logit.
    """
    counts = count_scores(samples, variables)["train"]
    cumulative_goods = np.cumsum(counts.goods)
    cut = counts.totals[np.searchsorted(cumulative_goods, share * cumulative_goods[-1])]
    return [narrowed(sample, expressions(sample).scores_at_most(sample, variables, cut)) for sample in samples]
