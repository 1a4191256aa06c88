"""Run the folds through joblib: in threads here, or on a Dask cluster."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import joblib

from multialt.config.settings import Config
from multialt.ensemble.scorers import Progress
from multialt.errors import ConfigError, PluginError, import_extra
from multialt.parallel import worker_count

_PATIENCE = 10
_EXAMPLE = "tcp://127.0.0.1:8786"


@dataclass(frozen=True)
class Workers:
    """`jobs` threads, by default one for each core; or else the Dask cluster whose `scheduler` is given."""

    jobs: int | None = None
    scheduler: str | None = None

    def threads_each(self, tasks: int) -> int:
        """The threads that one task may use, where there are more cores than tasks."""
        return 1 if self.scheduler else max(1, worker_count(self.jobs) // tasks)

    def run(self, tasks: Sequence[Callable[[], Any]], config: Config, progress: Progress | None) -> list[Any]:
        """Return the tasks' results, in order.

        A task carries its own data. joblib would scatter an argument, and Dask cannot recompute what was
        scattered to a worker that is lost.
        """
        results = []
        with self._backend(config, len(tasks)):
            if progress is not None:
                progress(0, len(tasks))
            for result in joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="all")(
                joblib.delayed(task)() for task in tasks
            ):
                results.append(result)
                if progress is not None:
                    progress(len(results), len(tasks))
        return results

    @contextmanager
    def _backend(self, config: Config, tasks: int) -> Iterator[None]:
        if self.scheduler is None:
            with joblib.parallel_config("threading", n_jobs=min(worker_count(self.jobs), tasks)):
                yield
            return
        with _connect(self.scheduler) as client:
            _check_workers(client, self.scheduler, config)
            with joblib.parallel_config("dask", n_jobs=-1, client=client):
                yield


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
