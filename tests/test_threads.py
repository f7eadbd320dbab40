import threading
from threading import Barrier, Event, get_ident
from time import sleep

import pytest

import sqlscore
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


def test_ctrl_c_outranks_another_jobs_failure():
    caller, both_begun, failed = get_ident(), Barrier(2), Event()

    def job(_):
        both_begun.wait()
        if get_ident() != caller:
            failed.set()
            raise ValueError
        failed.wait()
        sleep(0.05)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mapped(job, range(2), 2)


def test_no_thread_outlives_a_call_that_fails_while_duckdb_starts():
    before = set(threading.enumerate())
    with pytest.raises(sqlscore.DataError):
        sqlscore.fit("absent.csv", "bad", threads=2)
    assert set(threading.enumerate()) <= before
