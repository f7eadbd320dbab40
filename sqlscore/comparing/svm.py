"""Shi et al.'s baseline: an RBF support vector machine, tuned by a grid search within the training rows."""

from itertools import product

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from sqlscore.comparing.trials import Trial, count_class_rows
from sqlscore.errors import DataError
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import classes_in, count_classes
from sqlscore.fitting.resampling.hashed import HashSampler
from sqlscore.fitting.resampling.space import as_points
from sqlscore.fitting.resampling.transfer import fetch
from sqlscore.model.parts import Rows
from sqlscore.model.spec import Spec
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import salt

PENALTIES = np.arange(1, 5.5, 0.5).tolist()
WIDTHS = np.arange(0.5, 3.5, 0.5).tolist()  # σ²; the paper's 0 is undefined
MAX_CLASS_ROWS = 1000  # it learns from about this many rows of each class, since its cost grows with their square
VALIDATION_STEP = 3  # one training row in this many is kept back to choose the parameters


def try_svm(real: Profile, held: Sample, spec: Spec) -> tuple[Trial, Rows]:
    """The trial of the best parameters, and the accuracy of each pair in the grid."""
    classes, tested = classes_in(real), count_classes([held])
    if min(classes.good_rows, classes.bad_rows) < VALIDATION_STEP or not real.plans:
        raise DataError(
            f"The SVM needs a usable column, {VALIDATION_STEP} goods and {VALIDATION_STEP} bads. Leave --svm out."
        )
    goods, bads = min(MAX_CLASS_ROWS, classes.good_rows), min(MAX_CLASS_ROWS, classes.bad_rows)
    sampler = HashSampler.of(real.samples[0], list(real.plans.values()), spec)
    drawn = sampler.draw((goods / classes.good_rows, bads / classes.bad_rows), salt(spec.seed, "svm"))
    train = fetch(real, "The SVM", goods + bads, spec.seed, samples=[drawn])
    test = fetch(real, "Testing the SVM", tested.good_rows + tested.bad_rows, spec.seed, samples=[held])
    scaler = MinMaxScaler(clip=True)
    points = scaler.fit_transform(as_points(train))

    def fitted(rows: np.ndarray, penalty: float, width: float) -> SVC:
        bad, weight = train.bad[rows], train.weight[rows]
        balanced = weight / np.bincount(bad, weight)[bad.astype(int)] * len(bad) / 2
        return SVC(C=penalty, gamma=1 / (2 * width)).fit(points[rows], bad, sample_weight=balanced)

    validation = np.zeros(len(train), dtype=bool)
    for side in (train.bad, ~train.bad):
        validation[np.flatnonzero(side)[1::VALIDATION_STEP]] = True
    accuracies = {
        cell: balanced_accuracy_score(
            train.bad[validation],
            fitted(~validation, *cell).predict(points[validation]),
            sample_weight=train.weight[validation],
        )
        for cell in product(PENALTIES, WIDTHS)
    }
    best = max(accuracies, key=accuracies.__getitem__)
    risk = fitted(np.arange(len(train)), *best).decision_function(scaler.transform(as_points(test)))
    counts = np.column_stack([np.ones(len(test)), test.weight * ~test.bad, test.weight * test.bad])
    grid = [
        {"penalty": cell[0], "sigma_squared": cell[1], "balanced_accuracy": float(accuracy), "chosen": cell == best}
        for cell, accuracy in accuracies.items()
    ]
    return Trial(counts, -risk, risk >= 0, len(real.plans), count_class_rows(held)), grid
