"""Run the folds: in threads here, or on a Dask cluster."""

import operator
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import joblib

from multialt.config.settings import Config
from multialt.ensemble.scorers import Progress
from multialt.errors import ConfigError, MultialtError, PluginError, import_extra
from multialt.parallel import worker_count

Task = Callable[[], Any]
_PATIENCE = 10
_POLL_SECONDS = 0.5
_RETURN_SECONDS = 30  # a nanny restarts its worker in a few
_EXAMPLE = "tcp://127.0.0.1:8786"
_LOOK_AT_LOGS = (
    "The workers' logs may say why: often it is too little memory, or an alternative that crashes. "
    "Put that right and start the workers again, or leave out --scheduler."
)


class ClusterError(MultialtError):
    """A cluster could not finish the work."""


@dataclass(frozen=True)
class Workers:
    """`jobs` threads, by default one for each core; or else the Dask cluster whose `scheduler` is given."""

    jobs: int | None = None
    scheduler: str | None = None

    def threads_each(self, tasks: int) -> int:
        """The threads that one task may use, where there are more cores than tasks."""
        return 1 if self.scheduler else max(1, worker_count(self.jobs) // tasks)

    def run(self, tasks: Sequence[Task], config: Config, progress: Progress | None) -> list[Any]:
        """Return the tasks' results, in order.

        A task carries its own data, since Dask cannot recompute what was scattered to a worker that is lost.
        """
        report = progress or (lambda done, total: None)
        if self.scheduler is None:
            return _run_here(tasks, worker_count(self.jobs), report)
        with _connect(self.scheduler) as client:
            _check_workers(client, self.scheduler, config)
            with _explaining_losses(self.scheduler):
                return _run_on_cluster(tasks, client, report)


def _run_here(tasks: Sequence[Task], threads: int, progress: Progress) -> list[Any]:
    results = []
    progress(0, len(tasks))
    with joblib.parallel_config("threading", n_jobs=min(threads, len(tasks))):
        parallel = joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="all")
        for result in parallel(joblib.delayed(task)() for task in tasks):
            results.append(result)
            progress(len(results), len(tasks))
    return results


def _run_on_cluster(tasks: Sequence[Task], client: Any, progress: Progress) -> list[Any]:
    """joblib's Dask backend is of no use here: it is never told of a task that the scheduler gave up."""
    progress(0, len(tasks))
    executor = client.get_executor(pure=False)
    submitted = [executor.submit(operator.call, task) for task in tasks]
    pending = set(submitted)
    worker_seen = time.monotonic()
    while pending:
        done, pending = futures.wait(pending, _POLL_SECONDS, futures.FIRST_COMPLETED)
        for future in done:
            future.result()  # the first failure ends the run
        progress(len(tasks) - len(pending), len(tasks))
        if done or client.nthreads():
            worker_seen = time.monotonic()
        elif time.monotonic() - worker_seen > _RETURN_SECONDS:
            raise ClusterError(
                f"Every worker was lost, and none returned within {_RETURN_SECONDS} seconds. {_LOOK_AT_LOGS}"
            )
    return [future.result() for future in submitted]


@contextmanager
def _explaining_losses(address: str) -> Iterator[None]:
    distributed = import_extra("distributed", "cluster")
    try:
        yield
    except distributed.KilledWorker as error:
        raise ClusterError(
            f"A fold was given up: {error.allowed_failures + 1} workers died while running it, the last "
            f"being {error.last_worker.address}. {_LOOK_AT_LOGS}"
        ) from error
    except (futures.CancelledError, OSError) as error:
        raise ClusterError(
            f"The scheduler at {address} was lost, or cancelled the work. Check that 'dask scheduler' still "
            "runs there, and run the command again."
        ) from error


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", "cluster")
    if not re.search(r"\w]?:\d+$", address):
        raise ConfigError(f"'{address}' is no scheduler's address. Give its host and port, as in {_EXAMPLE}.")
    try:
        return distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address, such as "
            f"{_EXAMPLE}, and that 'dask scheduler' runs there; or leave out --scheduler."
        ) from error


def _check_workers(client: Any, address: str, config: Config) -> None:
    """Stop, before any patient's data is sent, unless every worker can build the model."""
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise ConfigError(
            f"The scheduler at {address} has no workers. Start some with 'dask worker'."
        ) from None
    ours = metadata.version("multialt")
    for worker, answer in client.run(_version_if_able, config.to_dict(), on_error="return").items():
        if answer != ours:
            problem = answer if isinstance(answer, Exception) else f"it has multialt {answer}."
            raise PluginError(
                f"The worker {worker} cannot build this model: {problem} "
                f"Install multialt {ours} and the same plugins on every worker."
            )


def _version_if_able(settings: dict[str, Any]) -> str:
    Config.from_dict(settings)
    return metadata.version("multialt")
