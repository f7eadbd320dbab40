"""Fit several methods and resamplers, and compare them on the same held-out rows."""

import os
from collections import defaultdict
from typing import Any, get_args

import msgspec

from sqlscore.comparing.trials import Trial, figures, side, try_card
from sqlscore.errors import DataError, SpecError, log
from sqlscore.fitting.decisions import NoVariableError
from sqlscore.fitting.fit import fit_scores
from sqlscore.fitting.histograms.profile import Profile, profile
from sqlscore.fitting.resampling import rebalanced
from sqlscore.fitting.resampling.balance import Classes, classes_in, count_classes
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.model.card import Card
from sqlscore.model.options import Access
from sqlscore.model.parsing import parse_options
from sqlscore.model.parts import Rows
from sqlscore.model.spec import ENSEMBLES, Comparing, Resample, Spec, SpecSource
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import draw, hold_out
from sqlscore.validation.result import Finding, Result

METHODS = ("logit", "woe")
RESAMPLERS = ("over", "under", "both", "smote")
Lineup = dict[str, list[Spec]]  # for each resampler, "none" first, the spec of each method that can use it


def compare(data: Any, target: str | None = None, *, spec: SpecSource = None, **options: Any) -> Result:
    """Fit each method with and without each resampler, and test every fit on the same rows, which are never resampled.

    `data`, `target` and `spec` are as in `fit`, and so are the options, except for these:

    - `method`: the methods to compare; by default logit and woe.
    - `resample`: the resamplers, by name or as imbalanced-learn samplers; by default over, under, both and smote.
      Each method is also fitted with no resampling, which is its baseline.
    - `folds`: cross-validate with this many folds, in place of one hold-out.
    - `threshold`: the pd from which a row is predicted bad; by default the training bad rate.
    - `beta`: how many times recall outweighs precision in F-beta.
    - `svm`: add an RBF support vector machine as a baseline.
    - `paper_order`: add the inflated AUC that resampling before the split would claim.

    The result has a row for each method and resampler, with the AUC and its 95% interval, the error rates at the
    threshold, and DeLong's paired test against the baseline. `to_frame()` gives them as a table. No card is kept:
    call `fit` with the options that you choose.
    """
    wanted, _, _ = parse_options(options, Comparing, Spec, Access, spec=spec)
    of_fit = {name: value for name, value in options.items() if name not in Comparing.__struct_fields__}
    trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    grid: Rows = []
    with open_sample(data, spec, of_fit | {"target": target}) as (sample, settings):
        lineup, splits = _lineup(wanted, settings), _splits(sample, wanted, settings)
        tested = [_tested(split) for split in splits]
        for fold, split in enumerate(splits, 1):
            real, held = profile([side(split, held=False)], settings), side(split, held=True)
            trained = classes_in(real)
            threshold = wanted.threshold or settings.central_tendency or 1 / (1 + trained.ratio)
            for key, trial in _try_all(real, held, lineup, threshold).items():
                trials[key].append(trial)
            if wanted.svm:
                from sqlscore.comparing.svm import try_svm

                trial, cells = try_svm(real, held, settings)
                trials["svm", "none"].append(trial)
                grid += [({"fold": fold} if wanted.folds else {}) | cell for cell in cells]
        methods = [method for method, resample in trials if resample == "none"]
        keys = sorted(trials, key=lambda key: methods.index(key[0]))
        rows = [{"method": key[0], "resample": key[1]} | figures(trials[key], wanted.beta) for key in keys]
        if wanted.paper_order:
            claims = _paper_order(sample, lineup, settings)
            rows = [row | {"inflated_auc": claims.get((row["method"], row["resample"]))} for row in rows]

    goods, bads = sum(fold.goods for fold in tested), sum(fold.bads for fold in tested)
    where = f"{wanted.folds} folds" if wanted.folds else "hold-out"
    named = {"data": os.fspath(data)} if isinstance(data, str | os.PathLike) else {}
    resamplers = {"resample": tuple(map(str, wanted.resample))} if wanted.resample else {}
    return Result(
        kind="compare",
        verdict=_verdict(rows),
        findings=_findings(rows, trained, settings, sample),
        tables={"comparison": rows} | ({"svm_grid": grid} if grid else {}),
        figures={
            "sample": where,
            "rows": sum(fold.good_rows + fold.bad_rows for fold in tested),
            "bad_rate": bads / (goods + bads),
        },
        settings=named | msgspec.to_builtins(settings) | msgspec.to_builtins(wanted) | resamplers,
    )


def _lineup(wanted: Comparing, spec: Spec) -> Lineup:
    """The fits to make. Without options that name them, the default methods and resamplers, and the spec's."""
    methods: Any = dict.fromkeys(wanted.method or (*METHODS, spec.method))
    resamplers: Any = dict.fromkeys(("none", *(wanted.resample or (*RESAMPLERS, spec.resample))))
    lineup = {
        str(name): [spec.replace(method=m, resample=name) for m in methods if m == "woe" or name not in ENSEMBLES]
        for name in resamplers
    }
    for name in (name for name in wanted.resample if not lineup[str(name)]):
        raise SpecError(f"{name} works on WOE bins, so it needs method woe. Add --method woe.")
    return lineup


@step("Drawing the splits")
def _splits(sample: Sample, wanted: Comparing, spec: Spec) -> list[Sample]:
    if not wanted.folds:
        if not (spec.holdout or spec.holdout_from or spec.holdout_column):
            raise SpecError("compare needs rows to test on. Give --holdout above 0, or --folds.")
        return [hold_out(sample, spec)]
    if spec.holdout_from or spec.holdout_column:
        raise SpecError("folds are drawn at random, so holdout_from and holdout_column do not apply. Give only one.")
    return draw(sample, spec, [(fold / wanted.folds, (fold + 1) / wanted.folds) for fold in range(wanted.folds)])


def _tested(split: Sample) -> Classes:
    classes = count_classes([side(split, held=True)] if split.held else [])
    if not (classes.goods and classes.bads):
        raise DataError("A hold-out lacks goods or bads, so it has no AUC. Hold out more rows, or use fewer folds.")
    return classes


def _try_all(real: Profile, held: Sample, lineup: Lineup, threshold: float) -> dict[tuple[str, str], Trial]:
    """A trial for each method and resampler. The rows are resampled once for all methods."""
    cards: dict[tuple[str, str], Card | None] = {}
    for resampler, specs in lineup.items():
        if specs:
            resampled = rebalanced(real, specs[0])
            cards |= {(str(spec.method), resampler): _card(real, spec, resampled) for spec in specs}
    return {
        (method, resampler): try_card(held, card, cards[method, "none"], resampler == "none", threshold)
        for (method, resampler), card in cards.items()
    }


def _card(real: Profile, spec: Spec, resampled: Profile) -> Card | None:
    """The fitted card, or None if no variable passes the screens."""
    log.info("Comparing %s with resampling %s", spec.method, spec.resample)
    try:
        return fit_scores(real, spec, resampled)
    except NoVariableError:
        return None


def _paper_order(sample: Sample, lineup: Lineup, spec: Spec) -> dict[tuple[str, str], float | None]:
    from sqlscore.comparing.paper_order import PaperOrder

    order, claims = PaperOrder(sample, spec), {}
    for resample in (name for name in lineup if name not in ("none", *ENSEMBLES)):
        leaky, plain = order.split(lineup[resample][0], spec.holdout or Spec().holdout)
        for method in (fit.method for fit in lineup[resample]):
            card = _card(leaky, plain.replace(method=method), leaky)
            claims[str(method), resample] = card.samples["hold-out"].auc if card else 0.5
    return claims


def _verdict(rows: Rows) -> str:
    best = max(rows, key=lambda row: row["auc"])
    first = f"The highest AUC is {best['auc']:.4f}, for {_name(best)}."
    if helped := [_name(row) for row in rows if row["effect"] == "better"]:
        return f"{first} Resampling helps by more than noise in: {'; '.join(helped)}."
    return first + " No resampler helps by more than noise." * any(row["effect"] for row in rows)


def _findings(rows: Rows, trained: Classes, spec: Spec, sample: Sample) -> list[Finding]:
    ambers = [Finding("amber", f"{_name(row)} kept no variable.") for row in rows if not row["variables"]]
    if harmed := [f"{_name(row)} ({row['auc_change']:+.4f})" for row in rows if row["effect"] == "worse"]:
        ambers.append(Finding("amber", f"Resampling lowers the AUC by more than noise in: {'; '.join(harmed)}."))
    if trained.ratio <= spec.ratio and all(row["resample"] in get_args(Resample) for row in rows):
        message = f"Nothing was resampled: there are only {trained.ratio:.3g} goods a bad."
        ambers.append(Finding("amber", message, "Lower --ratio."))
    if "inflated_auc" in rows[0]:
        message = "inflated_auc comes from resampling before the split, which leaks. Never quote it as a result."
        ambers.append(Finding("amber", message))
    return [*ambers, *(Finding("green", note.message, note.remedy) for note in sample.notes)]


def _name(row: dict[str, Any]) -> str:
    return f"{row['method']} with {'no resampling' if row['resample'] == 'none' else row['resample']}"
