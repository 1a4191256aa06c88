"""Use the cores without oversubscribing them, and without letting their number change a result."""

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


_N_JOBS: ContextVar[int | None] = ContextVar("n_jobs", default=None)


class ProcessWide:
    """A setting of the whole process that threads share: the first to enter makes it, and the last undoes it.

    It decorates a context manager, and is entered as that would be.
    """

    def __init__(self, setting: Callable[[], AbstractContextManager[None]]) -> None:
        self._setting = setting
        self._lock = threading.Lock()
        self._users = 0
        self._undoing = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._undoing.enter_context(self._setting())
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._undoing.close()


@ProcessWide
@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run BLAS on one thread: its sums then have one order, and our own threads have the cores."""
    limit = _controller().limit(limits=1, user_api="blas")
    _let_go()
    yield
    limit.restore_original_limits()
    _let_go()


@functools.cache
def worker_count(n_jobs: int | None) -> int:
    """The number of workers: `n_jobs` as in scikit-learn, but all cores for None."""
    cores = int(joblib.cpu_count())
    return cores if n_jobs is None else max(1, n_jobs if n_jobs >= 0 else cores + 1 + n_jobs)


@contextmanager
def using_threads(n_jobs: int | None) -> Iterator[None]:
    """Limit the threads that `in_threads` starts from this one, as `worker_count` counts them."""
    token = _N_JOBS.set(n_jobs)
    try:
        yield
    finally:
        _N_JOBS.reset(token)


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], worthwhile: bool = True
) -> Iterator[Result]:
    """Yield `work(item)` in order. NumPy lets go of the interpreter's lock, so threads run side by side."""
    workers = min(worker_count(_N_JOBS.get()), len(items))
    with one_blas_thread():
        if workers <= 1 or not worthwhile:
            yield from map(work, items)
            return
        pool = ThreadPoolExecutor(workers)  # joblib polls its workers every 10 ms, which a small fit feels
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _let_go() -> None:
    """threadpoolctl ignores every thread but the last to set a limit, until that one leaves a `with`."""
    with _controller().limit():
        pass


@functools.cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy brings its own BLAS, which must be loaded to be found)

    return ThreadpoolController()
