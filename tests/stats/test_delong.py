import math

import numpy as np
import pandas as pd
import pytest

from sqlscore.stats.delong import auc_band, auc_interval, paired_test


def test_the_variance_of_asah_grades_is_procs():
    goods, bads = np.array([4, 8, 3, 20, 37.0]), np.array([18, 8, 1, 12, 2.0])
    auc, error, low, high = auc_interval(goods, bads)
    assert error**2 == pytest.approx(0.00146991470882363, rel=1e-12)
    assert (low, high) == pytest.approx((auc - 1.959964 * error, auc + 1.959964 * error))


def test_the_unit_of_weights_changes_no_interval():
    goods, bads = np.array([4, 8, 30.0]), np.array([18, 8, 1.0])
    assert auc_interval(goods * 1000, bads * 1000, (42, 27)) == pytest.approx(auc_interval(goods, bads))


def test_one_bad_gives_an_auc_and_no_interval():
    auc, *rest = auc_interval(np.array([1, 3.0]), np.array([1, 0.0]))
    assert auc == 0.875
    assert all(map(math.isnan, rest))


def test_one_class_gives_no_auc():
    assert all(map(math.isnan, auc_interval(np.array([1, 3.0]), np.zeros(2))))


def test_the_paired_test_equals_its_definition_on_rows():
    random = np.random.default_rng(1)
    bad = random.random(300) < 0.3
    first, second = (np.round(random.normal(size=300) * 2 - gap * bad) for gap in (2, 1))
    wins = [(np.sign(score[~bad][:, None] - score[bad]) + 1) / 2 for score in (first, second)]
    gaps = wins[0] - wins[1]
    variance = gaps.mean(axis=0).var(ddof=1) / bad.sum() + gaps.mean(axis=1).var(ddof=1) / (~bad).sum()
    difference, z, _ = paired_test(first, second, 1.0 - bad, 1.0 * bad)
    assert (difference, z) == pytest.approx((gaps.mean(), gaps.mean() / math.sqrt(variance)))
    assert paired_test(first, first * 2, 1.0 - bad, 1.0 * bad) == (0, 0, 1)


def test_duration_beats_amount_in_german_credit(public_data):
    data = pd.read_csv(public_data / "german.csv")
    bad = (data.creditability == "bad").to_numpy(float)
    difference, z, _ = paired_test(-data.duration_in_month.to_numpy(), -data.credit_amount.to_numpy(), 1 - bad, bad)
    assert (difference, z) == pytest.approx((0.6285929 - 0.5548571, 4.2029439), abs=2e-7)


def test_a_band_holds_its_lower_end():
    assert [*map(auc_band, (0.3, 0.599, 0.6, 0.7, 0.8, 0.9))] == ["fail", "fail", "poor", "fair", "good", "excellent"]
