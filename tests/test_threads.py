from threading import Event, get_ident
from time import sleep

import pytest

from sqlscore.threads import mapped


def test_results_keep_their_order_and_a_job_starts_no_threads_of_its_own():
    def job(number):
        return number, set(mapped(lambda _: get_ident(), range(5), 4)) == {get_ident()}

    assert mapped(job, range(9), 3) == [(number, True) for number in range(9)]


@pytest.mark.parametrize("order", [(True, False), (False, True)])
@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_when_one_job_fails_the_others_stop_at_their_next_step(error, order):
    started, steps = Event(), []

    def step(number):
        started.set()
        steps.append(number)
        sleep(0.01)

    def job(fails):
        if fails:
            started.wait()
            raise error
        mapped(step, range(2000), 2)

    with pytest.raises(error):
        mapped(job, order, 2)
    assert 0 < len(steps) < 2000
