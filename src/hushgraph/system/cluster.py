"""Run the blocks of a job on dask.distributed. Its workers see true ties and keys."""

from __future__ import annotations

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, TypeAlias

from hushgraph.errors import InputError
from hushgraph.system.workers import THREADS, Result, Task, Workers, with_progress

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "Client | str | None"

_CONNECT_SECONDS = 10
_RETRIES = 2


@contextmanager
def workers_of(cluster: Cluster) -> Iterator[Workers]:
    """The workers of a Dask client or of a scheduler's address, or for None our own threads."""
    if cluster is None:
        yield THREADS
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install hushgraph with its extra 'cluster'."
        ) from None
    if isinstance(cluster, Client):
        yield DaskWorkers(cluster)
        return
    if not isinstance(cluster, str):
        raise InputError("cluster must be a Dask Client, or a scheduler's address as text.")
    try:
        if not cluster.strip():
            raise ValueError("the address is empty")
        client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Can't reach a Dask scheduler at {cluster!r}: {error}. "
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        yield DaskWorkers(client)


class DaskWorkers(Workers):
    """The workers of one client, checked to run this version of hushgraph.

    Privacy
    -------
    Dask runs a task again when its worker dies, and may run it twice at once. Noise travels only
    as `Draws`, so all runs of a task draw the same noise, and it is spent once. Even if unlike
    machines round a float differently, only one run's result is ever used.
    """

    is_remote = True

    def __init__(self, client: Client) -> None:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            versions = client.run(version, "hushgraph", on_error="return")
        except (OSError, RuntimeError, AttributeError) as error:
            raise InputError(
                f"The cluster is closed or has no workers ({error}). Start some with `dask worker`."
            ) from None
        ours = _version()
        for worker, theirs in versions.items():
            if theirs != ours and not isinstance(theirs, OSError):
                raise InputError(f"The worker at {worker} lacks hushgraph {ours}. Install it.")
        # The scheduler unpickles each task, and so imports hushgraph too.
        try:
            theirs = client.run_on_scheduler(_version)
        except Exception:  # whatever it raised is raised again here
            theirs = None
        if theirs != ours:
            raise InputError(f"The Dask scheduler lacks hushgraph {ours}. Install it there too.")
        self._client, self._has_failed = client, False
        super().__init__(max(sum(client.nthreads().values()), 1))

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Run the tasks on the cluster or, once that has failed, in this process."""
        if not self._has_failed:
            try:
                return self._run_remotely(work, tasks, label)
            except Exception as error:
                # The result is paid for. Only copies of the tasks ran, so the noise is the same.
                self._has_failed = True
                logging.getLogger("hushgraph").warning(
                    "Warning: the cluster failed (%s), so the job goes on in this process.",
                    type(error).__name__,
                )
        return THREADS.run(work, tasks, label)

    def _run_remotely(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Send ``work`` to each worker once, and deal the tasks out in turn."""
        from distributed import as_completed

        client = self._client
        seats = [worker for worker, threads in client.nthreads().items() for _ in range(threads)]
        # Random names: Dask's own are hashes of the arguments, which its dashboard and logs show.
        name = f"{label.replace(' ', '_')}-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            # Scattered data would die with its worker. This way the scheduler keeps a copy.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(pickle.loads, pickle.dumps(work, 5), key=f"{name}-work")
            futures = [
                client.submit(
                    _run,
                    shared,
                    pickle.dumps(task, 5),
                    key=f"{name}-{index}",
                    workers=[seats[index % len(seats)]] if seats else None,
                    allow_other_workers=bool(seats),
                    retries=_RETRIES,
                )
                for index, task in enumerate(tasks)
            ]
        try:
            finished = as_completed(futures, loop=client.loop)
            results = {
                future.key: future.result() for future in with_progress(finished, len(tasks), label)
            }
            return [results[future.key] for future in futures]
        finally:
            client.cancel([shared, *futures])


def _version() -> str:
    return version("hushgraph")


def _run(work: Callable[[Any], Result], task: bytes) -> Result:
    return work(pickle.loads(task))
