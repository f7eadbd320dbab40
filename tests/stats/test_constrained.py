import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from sqlscore.stats.constrained import best_within_signs, maximise


def scipys(loss, signs):
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    return minimize(loss, np.zeros(len(signs)), bounds=bounds, tol=1e-14).x


@pytest.mark.parametrize("allowed", [[0], [-1, 1], [-1, 0, 1]])
@pytest.mark.parametrize("seed", range(5))
def test_the_best_point_of_a_quadratic_is_scipys(seed, allowed):
    random = np.random.default_rng(seed)
    root, slope, signs = random.normal(size=(20, 8)), random.normal(size=8), random.choice(allowed, 8)
    hessian = root.T @ root
    expected = scipys(lambda x: x @ hessian @ x / 2 - slope @ x, signs)
    assert best_within_signs(hessian, slope, signs) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("guess", [1, 50, 2000])
@pytest.mark.parametrize("seed", range(3))
def test_a_logit_reaches_scipys_maximum_from_a_poor_guess_at_its_hessian(seed, guess):
    random = np.random.default_rng(seed)
    rows, signs, penalty = random.normal(size=(400, 6)), np.array([0, 1, 1, -1, -1, 0]), np.diag(np.arange(6.0))
    bad = random.random(400) < expit(rows @ [1, 1, -1, 1, -1, 0])

    def evaluate(x):
        return np.sum(bad * (rows @ x) - np.logaddexp(0, rows @ x)), rows.T @ (bad - expit(rows @ x))

    found = maximise(evaluate, np.zeros(6), guess * np.eye(6), penalty, signs, 1e-8)
    assert found == pytest.approx(scipys(lambda x: x @ penalty @ x / 2 - evaluate(x)[0], signs), abs=1e-3)
    assert (found * signs >= 0).all()
