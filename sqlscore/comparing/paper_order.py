"""Nguyen et al.'s order: resample all rows, then split. Copies and blends of training rows leak into the test."""

import numpy as np

from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.profile import Profile, profile
from sqlscore.fitting.resampling import fisher_under, smote
from sqlscore.fitting.resampling.balance import classes_in, profile_over
from sqlscore.fitting.resampling.hashed import class_factors
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.transfer import as_sample, check_size, fetch
from sqlscore.model.spec import Sampler, Spec
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import draw


class PaperOrder:
    """All labelled rows, fetched once, to be resampled and split for each resampler."""

    def __init__(self, sample: Sample, spec: Spec) -> None:
        self.real = profile([sample], spec)
        self.classes = classes_in(self.real)
        self.rows = fetch(self.real, "--paper-order", self.classes.good_rows + self.classes.bad_rows, spec.seed)

    def split(self, spec: Spec, share: float) -> tuple[Profile, Spec]:
        """The resampled rows with a hold-out drawn among them, and the spec of a plain fit on those."""
        plain = spec.replace(resample="none", id=None, date=None, holdout_from=None, holdout_column=None)
        samples = draw(as_sample(self._resampled(spec)), plain, [(0, share)])
        return profile_over(self.real, samples).replace(decisions=Decisions(self.real.plans)), plain

    def _resampled(self, spec: Spec) -> Rows:
        rows = self.rows
        if isinstance(spec.resample, Sampler):
            from sqlscore.fitting.resampling.imbalanced_learn import fit_resample, seeded_sampler

            kept, new = fit_resample(seeded_sampler(spec), rows, spec)
            return kept + new
        if self.classes.ratio <= spec.ratio:
            return rows
        if spec.resample == "fisher-under":
            return fisher_under.chosen(rows, spec.ratio)
        if spec.resample not in ("over", "under", "both"):
            return rows + smote.synthetic(rows, self.classes, spec, Decisions(()))
        goods, bads = class_factors(self.classes, spec)
        copies = np.floor(np.where(rows.bad, bads, goods) + np.random.default_rng(spec.seed).random(len(rows)))
        check_size(self.real, "--paper-order", int(copies.sum()))
        return rows[np.repeat(np.arange(len(rows)), copies.astype(int))]
