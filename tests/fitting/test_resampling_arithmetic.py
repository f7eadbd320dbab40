import numpy as np
import pytest
from imblearn.metrics.pairwise import ValueDifferenceMetric
from sklearn.neighbors import NearestNeighbors

from sqlscore.stats import duplicates, neighbours, synthesis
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


def test_a_search_in_blocks_finds_near_rows(random, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_PAIRS", 1000)
    points, everyone = random.random((6000, 2), dtype=np.float32), np.arange(6000)
    nearest = neighbours.nearest(points, everyone, everyone, 3)
    assert (nearest != everyone[:, None]).all()
    assert np.linalg.norm(points - points[nearest[:, 0]], axis=1).mean() < 0.02


@pytest.mark.parametrize(("each", "taken"), [(1, [2, 3]), (1.5, [2, 3, 4]), (2, [2, 3, 4, 6]), (9, [2, 3, 4, 5, 6])])
def test_a_query_point_passes_over_rows_that_are_taken(each, taken):
    points = line(0, 1, 0.4, -2, 5, -6, 7)
    assert neighbours.claim(points, np.arange(2), np.arange(2, 7), each).tolist() == taken


def test_neighbours_drawn_among_duplicates_are_as_near_distinct_and_never_the_query_point(random):
    points, everyone = random.poisson(2, (300, 2)).astype(np.float32), np.arange(300)
    found = neighbours.nearest(points, everyone, everyone, 6)
    drawn = duplicates.among_duplicates(points, everyone, found, random)
    assert (points[drawn] == points[found]).all() and (drawn != found).any()
    assert all(len({query, *rows}) == 7 for query, rows in enumerate(drawn))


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


def test_mwmote_weights_by_hand():
    # The one good is 1 and 3 from the bads: closeness 1 and 1/3, each times its share of their sum.
    weights = synthesis.border_weights(line(1, 3, 0), np.arange(2), np.array([2]), k=2)
    assert weights == pytest.approx([1 * 0.75, 0.25 / 3, 0])


def test_mwmote_partners_stay_within_a_cluster(random):
    labels = synthesis.clusters(line(0, 1, 2, 50, 51, 52))
    assert set(synthesis.cluster_members(labels, np.zeros(99, int), random)) == {0, 1, 2}
    assert set(synthesis.cluster_members(labels, np.full(99, 4), random)) == {3, 4, 5}


def test_a_stump_that_errs_on_a_fifth_votes_the_log_of_four(random):
    goods, bads = (Ranked([np.repeat([0, 1], counts)], np.ones(10_000)) for counts in ([2000, 8000], [8000, 2000]))
    assert boost(goods, bads, bads, [2], [], random)[0] == pytest.approx([np.log(4), -np.log(4)], abs=1e-3)
