import threading

import pytest
from threadpoolctl import threadpool_info

from multialt.parallel import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_any_thread_can_take_the_limit_and_any_can_lift_it():
    with one_blas_thread():
        pass
    before, inside, leave, seen = blas_threads(), threading.Event(), threading.Event(), []
    if before == {1}:
        pytest.skip("BLAS has one thread anyway")

    def other():
        with one_blas_thread():
            seen.append(blas_threads())
            inside.set()
            leave.wait()

    thread = threading.Thread(target=other)
    thread.start()
    inside.wait()
    with one_blas_thread():
        leave.set()
        thread.join()
        seen.append(blas_threads())
    assert seen == [{1}, {1}]
    assert blas_threads() == before
