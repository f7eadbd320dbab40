"""smoteboost: boosted stumps on bins, with new bads in every round. The votes add up to a table a variable."""

import numpy as np

from sqlscore.fitting.estimation.training import Training
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.smote import synthetic
from sqlscore.fitting.resampling.transfer import fetch
from sqlscore.samples.terms import Term
from sqlscore.stats.boosting import Ranked, boost
from sqlscore.stats.ranking import ranked


def boosted(terms: list[Term], real: Profile, classes: Classes, training: Training) -> list[Term]:
    """The terms with their votes, as log-odds of good. The votes never contradict the order of the bins' WOE."""
    spec = training.spec
    rows = fetch(real, spec.resample, classes.good_rows + classes.bad_rows, spec.seed)
    ranks = [ranked(term.values.round(9))[1] for term in terms]

    def in_ranks(some: Rows) -> Ranked:
        return Ranked(
            [own[some.bin_numbers(term.variable)] for own, term in zip(ranks, terms, strict=True)], some.weight
        )

    groups = (in_ranks(rows[~rows.bad]), in_ranks(rows[rows.bad]))
    new = in_ranks(synthetic(rows[rows.bad], classes, spec, training.decisions))
    forced = [index for index, term in enumerate(terms) if spec.column(term.name).force]
    votes = boost(*groups, new, [own.max() + 1 for own in ranks], forced, np.random.default_rng(spec.seed))
    return [Term(term.name, term.variable, -vote[own]) for term, vote, own in zip(terms, votes, ranks, strict=True)]
