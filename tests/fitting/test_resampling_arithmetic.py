import numpy as np
import pytest
from imblearn.metrics.pairwise import ValueDifferenceMetric
from imblearn.over_sampling import BorderlineSMOTE
from scipy.stats import kstest
from sklearn.neighbors import NearestNeighbors

from sqlscore.stats import borderline, neighbours, synthesis, twins
from sqlscore.stats.boosting import Ranked, boost


@pytest.fixture
def random():
    return np.random.default_rng(0)


def line(*values):
    return np.array(values, dtype=np.float32)[:, None]


def test_neighbours_are_those_of_scikit_learn(random):
    points, everyone = random.normal(size=(700, 6)).astype(np.float32), np.arange(700)
    expected = NearestNeighbors(n_neighbors=5).fit(points).kneighbors(return_distance=False)
    assert (neighbours.nearest(points, everyone, everyone, 5) == expected).all()


def test_a_search_in_blocks_finds_near_rows_whatever_the_threads(random, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_PAIRS", 1000)
    points, everyone = random.random((6000, 2), dtype=np.float32), np.arange(6000)
    one, four = (neighbours.nearest(points, everyone, everyone, 3, threads) for threads in (1, 4))
    assert (one == four).all()
    assert (one != everyone[:, None]).all()
    assert np.linalg.norm(points - points[one[:, 0]], axis=1).mean() < 0.02


@pytest.mark.parametrize(("each", "taken"), [(1, [2, 3]), (1.5, [2, 3, 4]), (2, [2, 3, 4, 6]), (9, [2, 3, 4, 5, 6])])
def test_a_seeker_passes_over_rows_that_are_taken(each, taken):
    points = line(0, 1, 0.4, -2, 5, -6, 7)
    assert neighbours.claim(points, np.arange(2), np.arange(2, 7), each).tolist() == taken


def test_neighbours_drawn_among_twins_are_as_near_distinct_and_never_the_seeker(random):
    points, everyone = random.poisson(2, (300, 2)).astype(np.float32), np.arange(300)
    found = neighbours.nearest(points, everyone, everyone, 6)
    drawn = twins.among_twins(points, everyone, found, random)
    assert (points[drawn] == points[found]).all() and (drawn != found).any()
    assert all(len({seeker, *own}) == 7 for seeker, own in enumerate(drawn))


def test_fisher_score_by_hand():
    values, bad = np.array([1.0, 3, 4, 8]), np.array([True, True, False, False])
    assert synthesis.fisher_score(values, bad, np.ones(4)) == pytest.approx((2 - 6) ** 2 / (1 + 4))


def test_value_difference_by_hand_and_by_imbalanced_learn():
    goods, bads = np.array([9, 5, 1]), np.array([1, 5, 3])
    positions = synthesis.value_positions(goods, bads)
    assert positions[1] - positions[0] == pytest.approx(abs(0.1 - 0.5) + abs(0.9 - 0.5))
    levels = np.repeat([0, 1, 2, 0, 1, 2], [*goods, *bads])[:, None]
    metric = ValueDifferenceMetric().fit(levels, np.repeat([0, 1], [goods.sum(), bads.sum()]))
    assert np.subtract.outer(positions, positions) ** 2 == pytest.approx(metric.pairwise(np.arange(3)[:, None]))


def test_the_vote_goes_to_the_majority_and_a_tie_either_way(random):
    ballots = np.array([[7, 1, 1, 2, 1], [3, 4, 3, 9, 4]])
    majority, tie = synthesis.vote(ballots, np.repeat([0, 1], 2000), random).reshape(2, -1)
    assert set(majority) == {1}
    assert set(tie) == {3, 4}
    assert (tie == 3).mean() == pytest.approx(0.5, abs=0.04)


def test_a_safe_bad_and_a_noisy_one_seed_nothing():
    bad = np.arange(11) < 6
    circles = np.array([np.roll(range(6), -one) for one in range(6)])
    around = np.array(
        [[*own[1 : 6 - goods], *range(6, 6 + goods)] for own, goods in zip(circles, [1, 3, 5, 0, 0, 0], strict=True)]
    )
    seeds, partners, steps = borderline.draw("borderline-2", bad, circles, around, 3000, seed=0)
    assert (set(seeds), set(partners)) == ({1}, {0, 2, 3, 4, 5, 6})
    assert steps[partners == 6].max() < 0.5 and kstest(steps[partners < 6], "uniform").pvalue > 0.01


@pytest.mark.parametrize("bads", [16, 120, 128])
def test_borderline_rows_are_those_of_imbalanced_learn_on_the_values_themselves(random, bads):
    bad = random.permutation(600) < bads
    points, rows = (random.normal(size=(600, 3)) + 2 * bad[:, None]).astype(np.float32), np.flatnonzero(bad)
    peer = BorderlineSMOTE(sampling_strategy={1: bads + 500}, m_neighbors=10, random_state=7)
    expected = peer.fit_resample(points, bad * 1)[0][600:]
    circles = np.c_[rows, neighbours.nearest(points, rows, rows, 5)]
    around = neighbours.nearest(points, rows, np.arange(600), 10)
    seeds, partners, steps = borderline.draw("borderline-1", bad, circles, around, 500, seed=7)
    start = points[rows[seeds]]
    assert start + steps[:, None] * (points[partners] - start) == pytest.approx(expected, abs=1e-5)
    assert set(rows[seeds]) == set(peer.in_danger_indices[1])


def test_mwmote_weights_by_hand():
    # The one good is 1 and 3 from the bads: closeness 1 and 1/3, each times its share of their sum.
    weights = synthesis.border_weights(line(1, 3, 0), np.arange(2), np.array([2]), k=2)
    assert weights == pytest.approx([1 * 0.75, 0.25 / 3, 0])


def test_mwmote_partners_stay_within_a_cluster(random):
    labels = synthesis.clusters(line(0, 1, 2, 50, 51, 52))
    assert set(synthesis.fellows(labels, np.zeros(99, int), random)) == {0, 1, 2}
    assert set(synthesis.fellows(labels, np.full(99, 4), random)) == {3, 4, 5}


def test_a_stump_that_errs_on_a_fifth_votes_the_log_of_four(random):
    goods, bads = (Ranked([np.repeat([0, 1], counts)], np.ones(10_000)) for counts in ([2000, 8000], [8000, 2000]))
    assert boost(goods, bads, bads, [2], [], random)[0] == pytest.approx([np.log(4), -np.log(4)], abs=1e-3)
