from threading import Barrier, get_ident

import pytest

from mlrule_gui.engine.threads import ThreadPool


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("items", [0, 1, 50])
def test_results_come_in_order(threads, items):
    with ThreadPool(threads) as pool:
        assert pool.map(str, iter(range(items))) == list(map(str, range(items)))


def test_jobs_that_run_at_once_have_different_thread_numbers():
    all_running = Barrier(3, timeout=30)

    def job(_, thread):
        all_running.wait()
        return thread, get_ident()

    with ThreadPool(3) as pool:
        threads = dict(pool.map_with_thread(job, range(3)))
    assert sorted(threads) == [0, 1, 2] and threads[0] == get_ident()


def test_an_error_on_another_thread_reaches_the_caller():
    both_running = Barrier(2, timeout=30)

    def job(_, thread):
        both_running.wait()
        return 1 / (1 - thread)

    with ThreadPool(2) as pool, pytest.raises(ZeroDivisionError):
        pool.map_with_thread(job, range(2))
