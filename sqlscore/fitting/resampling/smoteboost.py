"""smoteboost: boosted stumps on bins, with new bads in every round. The votes add up to points for each bin."""

import numpy as np

from sqlscore.fitting.estimation.training import Training
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.smote import synthetic
from sqlscore.fitting.resampling.transfer import as_sample, fetch
from sqlscore.samples.terms import Term
from sqlscore.stats.boosting import Ranked, boost
from sqlscore.stats.ranking import ranked


def boosted(terms: list[Term], real: Profile, classes: Classes, training: Training) -> list[Term]:
    """The terms with their votes, as log-odds of good. The votes never contradict the order of the bins' WOE."""
    spec = training.spec
    rows = fetch(real, str(spec.resample), classes.good_rows + classes.bad_rows, spec.seed)
    bin_ranks = [ranked(term.values.round(9))[1] for term in terms]

    def in_ranks(group: Rows) -> Ranked:
        numbers = as_sample(group).numbers("resample/bin_numbers", variables=[term.variable for term in terms])
        return Ranked([ranks[bins] for ranks, bins in zip(bin_ranks, numbers.astype(int).T, strict=True)], group.weight)

    goods, bads = rows[~rows.bad], rows[rows.bad]
    new = synthetic(bads, classes, spec, training.decisions)
    sizes = [ranks.max() + 1 for ranks in bin_ranks]
    forced = [index for index, term in enumerate(terms) if spec.column(term.name).force]
    votes = boost(in_ranks(goods), in_ranks(bads), in_ranks(new), sizes, forced, np.random.default_rng(spec.seed))
    return [
        Term(term.name, term.variable, -vote[ranks]) for term, vote, ranks in zip(terms, votes, bin_ranks, strict=True)
    ]
