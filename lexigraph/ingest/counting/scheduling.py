"""Running Dask tasks: in this process's threads, or on a cluster."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dask
from dask.callbacks import Callback

from lexigraph.core.errors import NetworkError, import_extra
from lexigraph.core.progress import stage

MERGED_AT_ONCE = 4
SECONDS_TO_CONNECT = 15


def task(function: Callable[..., Any], *arguments: Any) -> Any:
    return dask.delayed(function, pure=False)(*arguments)


def constant(value: Any) -> Any:
    """A value that many tasks need, sent once. The scheduler keeps it, so it survives the loss of a worker."""
    return task(_first, dask.delayed([value], traverse=False, pure=False))


def _first(values: list[Any]) -> Any:
    return values[0]


def merged(merge: Callable[..., Any], parts: list[Any]) -> Any:
    """A tree of tasks, so that no one worker holds every part."""
    while len(parts) > 1:
        parts = [task(merge, *parts[at : at + MERGED_AT_ONCE]) for at in range(0, len(parts), MERGED_AT_ONCE)]
    return parts[0]


class Scheduler:
    """Threads on this machine."""

    is_local = True

    def keep(self, tasks: Sequence[Any], description: str) -> list[Any]:
        """Run tasks, and keep their results where they are, for later tasks."""
        return list(map(constant, self.compute(tasks, description)))

    def compute(self, tasks: Sequence[Any], description: str) -> list[Any]:
        keys = {item.key for item in tasks}
        with stage(description, len(keys)) as advance, Callback(posttask=lambda key, *_: advance(key in keys)):
            return list(dask.compute(*tasks, scheduler="threads", num_workers=os.cpu_count(), optimize_graph=False))


class Cluster(Scheduler):
    is_local = False

    def __init__(self, client: Any) -> None:
        self._client = client

    def keep(self, tasks: Sequence[Any], description: str) -> list[Any]:
        return list(self._client.persist(list(tasks), optimize_graph=False))

    def compute(self, tasks: Sequence[Any], description: str) -> list[Any]:
        from distributed import as_completed

        futures = self._client.compute(list(tasks), optimize_graph=False)
        with stage(description, len(futures)) as advance:
            for _ in as_completed(futures, loop=self._client.loop):
                advance(1)
        return self._client.gather(futures)


@contextmanager
def scheduler_at(address: str | None) -> Iterator[Scheduler]:
    if address is None:
        yield Scheduler()
        return
    distributed = import_extra("distributed", "cluster")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NetworkError(
            f"No Dask scheduler answers at `{address}` ({error}). Start one with `dask scheduler`."
        ) from error
    try:
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            client.wait_for_workers(1, SECONDS_TO_CONNECT)
            client.run(__import__, __name__)
            yield Cluster(client)
    except (OSError, ImportError, distributed.KilledWorker, distributed.CancelledError) as error:
        raise NetworkError(
            f"The cluster at `{address}` could not count the corpus ({error}). It needs workers with enough memory "
            "and the same version of Lexigraph."
        ) from error
