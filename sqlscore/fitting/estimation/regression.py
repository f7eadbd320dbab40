"""The logit over a design, and the choice of the terms that stay in it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from sqlscore.errors import SpecError, log
from sqlscore.fitting.estimation.design import Design
from sqlscore.fitting.estimation.training import Training
from sqlscore.fitting.screening.together import screen_together
from sqlscore.model.card import INTERCEPT, Estimate
from sqlscore.samples.terms import Term
from sqlscore.stats.logit import Logit, first_guess, newton, p_value
from sqlscore.stats.moments import correlation, variance_inflation

SPARE_VARIABLES = 6  # kept beyond the cap until the logit itself can choose among them
SEPARATION_RIDGE = 0.1


class Regression:
    """A logit's terms, with their cross-products and coefficients. Dropping a term updates both without a scan."""

    def __init__(self, training: Training, terms: Sequence[Term]) -> None:
        self.terms, self.spec, self.decisions = list(terms), training.spec, training.decisions
        self.design, self.ridge = Design.of(training.samples, terms), self.spec.setting("ridge")
        self.moments = self.design.sums(terms)
        self.logit = Logit(np.zeros(len(terms) + 1), np.eye(len(terms) + 1))

    def is_forced(self, term: Term) -> bool:
        return self.spec.column(term.variable.name).force

    def keep(self, kept: Sequence[int]) -> None:
        if not kept:
            raise self.decisions.nothing_left()
        self.terms = [self.terms[index] for index in kept]
        self.moments, self.logit = self.moments.of(_places(kept)), self.logit.of(_places(kept))

    def screen(self, max_correlation: float, max_vif: float | None) -> None:
        self.keep(screen_together(self.terms, self.moments, self.spec, self.decisions, max_correlation, max_vif))
        self.logit = first_guess(self.moments, self._penalty)

    def estimate(self, rough: bool = False) -> None:
        """Newton's method from the present coefficients. `rough` stops early, to guide selection only."""
        log.info("Estimating %d coefficients", len(self.terms))
        # Stop once a step moves no term by more than this. A large table stops sooner: its passes cost more, and
        # its last step lands closer to the maximum.
        log_odds = min(1e-8 * self.design.rows, 5e-3) * (50 if rough else 1)
        tolerance = log_odds * np.sqrt(self.moments.hessian[0, 0] / self.moments.hessian.diagonal())
        self.logit = newton(partial(self.design.sums, self.terms), self.logit.beta, self._penalty, tolerance)
        unbounded = [
            term.name for term, error in zip(self.terms, self.logit.std_errors[1:], strict=True) if error > 1e3
        ]
        if (unbounded or not self.logit.converged) and self.ridge < SEPARATION_RIDGE:
            unbounded = unbounded or [self.terms[int(np.abs(self.logit.beta[1:]).argmax())].name]
            self.decisions.add_finding(
                "separation",
                f"Separation: {', '.join(unbounded[:5])} can part goods from bads perfectly, so maximum likelihood "
                f"has no answer. A ridge of {SEPARATION_RIDGE} keeps the coefficients finite.",
            )
            self.ridge = SEPARATION_RIDGE
            self.logit = first_guess(self.moments, self._penalty)
            self.estimate(rough)

    def select(self, signed: bool) -> None:
        """Drop weak terms, those beyond the cap and, if `signed`, those with a positive coefficient; then estimate."""
        max_variables = self.spec.setting("max_variables")
        forced = {term.variable.name for term in self.terms if self.is_forced(term)}
        if len(forced) > (self.spec.max_variables or np.inf):
            raise SpecError(f"{len(forced)} columns are forced, more than max_variables = {max_variables}. Raise that.")
        everything = list(range(len(self.terms)))
        if not self.spec.stepwise:
            self.keep(self.eliminate(everything, max_variables + SPARE_VARIABLES, 1.0, signed=False))
        self.estimate(rough=True)
        if self.spec.stepwise:
            self.keep(self._stepwise(max_variables, signed))
        exact = False
        while True:
            kept = self.eliminate(list(range(len(self.terms))), max_variables, self.spec.setting("max_p"), signed)
            if exact and len(kept) == len(self.terms):
                self.record_overlap()
                return
            self.keep(kept)
            self.estimate()
            exact = True

    def record_overlap(self) -> None:
        """Each term's highest correlation with another, and its VIF, among the terms that are left."""
        matrix = correlation(self.moments)
        for term, row, vif in zip(self.terms, matrix - np.eye(len(matrix)), variance_inflation(matrix), strict=True):
            self.decisions.record(term.name, correlation=row[np.abs(row).argmax()], vif=vif)

    def eliminate(self, kept: list[int], max_variables: int, max_p: float, signed: bool) -> list[int]:
        """Backward elimination, one term or variable at a time. It uses the Hessian, so it reads no row."""
        while kept:
            logit = self.logit.of(_places(kept))
            wald = dict(zip(kept, np.round(logit.wald[1:], 6), strict=True))
            strength: dict[str, float] = defaultdict(float)
            for index in kept:
                self.decisions.record(self.terms[index].name, wald=wald[index], p_value=p_value(wald[index]))
                strength[self.terms[index].variable.name] += wald[index]
            free = sorted(
                (index for index in kept[::-1] if not self.is_forced(self.terms[index])), key=wald.__getitem__
            )
            wrong = [index for index in free if signed and logit.beta[1 + kept.index(index)] > 0]
            if wrong:
                beta = logit.beta[1 + kept.index(wrong[-1])]
                dropped, reason = wrong[-1:], f"wrong sign: coefficient {beta:+.3f} beside the other variables"
            elif free and p_value(wald[free[0]]) > max_p:
                dropped, reason = free[:1], f"p-value {p_value(wald[free[0]]):.3f} is over {max_p:g}"
            elif free and len(strength) > max_variables:
                name = min((self.terms[index].variable.name for index in free), key=strength.__getitem__)
                dropped = [index for index in free if self.terms[index].variable.name == name]
                cap = self.spec.setting("max_variables")
                reason = f"Wald {strength[name]:.1f} is too weak for the cap of {cap} variables"
            else:
                break
            for index in dropped:
                self.decisions.drop(self.terms[index].name, reason)
            kept = [index for index in kept if index not in dropped]
        return kept

    def _stepwise(self, max_variables: int, signed: bool) -> list[int]:
        """Add the strongest term that qualifies, drop any that then fail, and go on until nothing new comes of it."""
        kept = [index for index, term in enumerate(self.terms) if self.is_forced(term)]
        tried, max_p = set(), self.spec.setting("max_p")
        while frozenset(kept) not in tried:
            tried.add(frozenset(kept))
            candidates: dict[int, float] = {}
            for index in (index for index in range(len(self.terms)) if index not in kept):
                logit, term = self.logit.of(_places([*kept, index])), self.terms[index]
                wald, room = (
                    round(logit.wald[-1], 6),
                    len({self.terms[place].variable.name for place in [*kept, index]}) <= max_variables,
                )
                self.decisions.record(term.name, wald=wald, p_value=p_value(wald))
                if signed and logit.beta[-1] > 0:
                    cause = f"wrong sign, coefficient {logit.beta[-1]:+.3f}"
                elif p_value(wald) > max_p:
                    cause = f"p-value {p_value(wald):.3f} is over {max_p:g}"
                else:
                    cause = f"Wald {wald:.1f} is too weak for the cap of {max_variables} variables"
                    candidates |= {index: wald} if room else {}
                self.decisions.drop(term.name, f"not taken stepwise: {cause}")
            if candidates:
                kept = self.eliminate(
                    sorted([*kept, max(candidates, key=candidates.__getitem__)]), max_variables, max_p, signed
                )
        return kept

    @property
    def _penalty(self) -> np.ndarray:
        return self.ridge * np.array([0, *(term.penalty for term in self.terms)])


def estimates(terms: Sequence[Term], logit: Logit) -> tuple[Estimate, ...]:
    names = [(INTERCEPT, None), *((term.name, term.variable.name) for term in terms)]
    rows = zip(names, logit.beta.tolist(), logit.std_errors.tolist(), logit.wald.tolist(), strict=True)
    return tuple(
        Estimate(term=term, variable=variable, coefficient=beta, std_error=error, p_value=p_value(wald))
        for (term, variable), beta, error, wald in rows
    )


def _places(kept: Sequence[int]) -> list[int]:
    """Where terms stand in a vector that starts with the intercept."""
    return [0, *(index + 1 for index in kept)]
