"""smoteboost: boosted stumps on bins, with new bads in every round. The votes add up to a table a variable."""

import numpy as np

from sqlscore.fitting.in_memory import InMemory
from sqlscore.fitting.methods import Training
from sqlscore.fitting.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows, fetch
from sqlscore.fitting.resampling.smote import synthetic
from sqlscore.fitting.terms import Term
from sqlscore.stats.boosting import Ranked, boost


def boosted(terms: list[Term], real: Profile, classes: Classes, training: Training) -> list[Term]:
    """The terms with their votes, as log-odds of good. The votes never contradict the order of the bins' WOE."""
    spec = training.spec
    rows = fetch(real, spec.resample, classes.good_rows + classes.bad_rows, spec.seed)
    ranks = [np.unique(term.values.round(9), return_inverse=True)[1] for term in terms]

    def ranked(some: Rows) -> Ranked:
        blocks = list(InMemory(some.sample(), terms).each(lambda block: block.codes))
        codes = (np.concatenate([block[term.name] for block in blocks]) for term in terms)
        return Ranked([own[code] for own, code in zip(ranks, codes, strict=True)], some.weight)

    groups = (ranked(rows[~rows.bad]), ranked(rows[rows.bad]))
    new = ranked(synthetic(rows[rows.bad], classes, spec, training.screening))
    forced = [index for index, term in enumerate(terms) if spec.column(term.name).force]
    votes = boost(*groups, new, [own.max() + 1 for own in ranks], forced, np.random.default_rng(spec.seed))
    return [Term(term.name, term.variable, -vote[own]) for term, vote, own in zip(terms, votes, ranks, strict=True)]
