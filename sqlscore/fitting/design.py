"""A fit's samples under fixed bins, and the sums over them that a solver or a card asks for."""

from collections.abc import Sequence
from functools import reduce
from itertools import count
from operator import add

import numpy as np

from sqlscore.fitting.evidence import with_counts
from sqlscore.fitting.in_memory import InMemory
from sqlscore.fitting.in_sql import InSql
from sqlscore.fitting.rows import Rows
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.streaming import read_blocks
from sqlscore.fitting.terms import Bounds, Scorer, Term, point_terms, variables_of
from sqlscore.model.bins import Variable
from sqlscore.model.card import ScoreCounts
from sqlscore.model.records import Record
from sqlscore.stats.logit import Sums
from sqlscore.stats.ranking import summed
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column

Sides = dict[str, ScoreCounts]  # train, hold-out and so on


class Design(Record, frozen=True):
    samples: Sequence[Sample]
    parts: list[InSql | InMemory]  # one a sample, then any of synthetic rows
    variables: Sequence[Variable]

    @classmethod
    def of(cls, samples: Sequence[Sample], terms: Sequence[Term], synthetic: Rows | None = None) -> "Design":
        """Ready for any of these terms, and for any others on the same bins and curves."""
        parts = [_part(sample, terms) for sample in samples]
        if synthetic:
            made = synthetic.blocks(terms)
            parts.append(InMemory(lambda: made, synthetic.threads))
        return cls(samples, parts, variables_of(terms))

    def over(self, samples: Sequence[Sample], variables: Sequence[Variable]) -> "Design":
        """Ready to score other samples with some of its variables. A sample that it has is not read again."""
        known = dict(zip(map(id, self.samples), self.parts, strict=False))
        return Design(samples, [known.get(id(one)) or _part(one, point_terms(variables)) for one in samples], variables)

    @property
    def rows(self) -> int:
        return sum(one.rows for one in self.variables[0].bins)

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None = None) -> Sums:
        """One pass over the training rows, with weights scaled to add up to their number."""
        return self._scaled([part.sums(terms, beta) for part in self.parts])

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        """The same for the intercept and each bin, where the terms add up to the log-odds; curvature is a diagonal."""
        return self._scaled([part.bin_sums(terms, intercept) for part in self.parts])

    def recount(self, variables: Sequence[Variable]) -> list[Variable]:
        """The variables with the counts of these training rows in their bins."""
        counted = zip(variables, *(part.count_bins(variables) for part in self.parts), strict=True)
        return [with_counts(variable, np.sum(counts, axis=0)) for variable, *counts in counted]

    def count_scores(self, variables: Sequence[Variable], bounds: Bounds = None) -> Sides:
        """The counts of each side that has any weight. Samples after the first hold inferred rejects."""
        tables = [part.count_scores((variables, bounds)) for part in self.parts]
        sides = {"train": _side(tables, held=False), "hold-out": _side(tables, held=True)}
        sides |= {"train, accepts only": _side(tables[:1], held=False)} if len(tables) > 1 else {}
        return {name: counts for name, counts in sides.items() if counts}

    def _scaled(self, sums: list[Sums]) -> Sums:
        return reduce(add, sums) / (sum(one.count for one in self.variables[0].bins) / self.rows)


def count_scores(samples: Sequence[Sample], variables: Sequence[Variable], bounds: Bounds = None) -> Sides:
    return Design.of(samples, point_terms(variables)).count_scores(variables, bounds)


def count_pairs(
    sample: Sample, scorers: Sequence[Scorer], inputs: Sequence[Column], in_sql: bool = False
) -> np.ndarray:
    """Rows of: each scorer's total, rows, goods, bads; totals may recur. `inputs` feed their variables, in turn."""
    # Two cards may read one column, each in its own way, so their variables are told apart by place.
    places = map(str, count())
    scorers = [([one.replace(name=next(places)) for one in own], bounds) for own, bounds in scorers]
    variables = [one for own, _ in scorers for one in own]
    sample = sample.replace(columns={one.name: column for one, column in zip(variables, inputs, strict=True)})
    return (InSql(sample) if in_sql else _part(sample, point_terms(variables))).count_scores(*scorers)[:, 1:]


def _part(sample: Sample, terms: Sequence[Term]) -> InSql | InMemory:
    engine = sample.source.engine
    return InMemory(read_blocks(sample, terms), engine.threads) if isinstance(engine, Duck) else InSql(sample)


def _side(tables: Sequence[np.ndarray], held: bool) -> ScoreCounts | None:
    table = np.concatenate(tables)
    _, totals, *counts = table[table[:, 0] == held].T
    if not np.any(counts[1:]):
        return None
    totals, rows, goods, bads = summed([totals], counts).T
    whole = tuple(totals.astype(np.int64).tolist())
    return ScoreCounts(rows=int(rows.sum()), totals=whole, goods=tuple(goods.tolist()), bads=tuple(bads.tolist()))
