"""Turn the ``cluster=`` argument into the workers that `run_tasks` uses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeAlias

from hushgraph.errors import InputError
from hushgraph.tasks import remote_workers

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "Client | str | None"


@contextmanager
def on_cluster(cluster: Cluster) -> Iterator[None]:
    """Run all tasks inside on a Dask client, or at a scheduler's address. None changes nothing.

    Enter it before spending, so that a cluster that can't be used costs nothing.
    """
    if cluster is None:
        yield
        return
    try:
        from hushgraph.cluster.workers import DaskWorkers, connect
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install hushgraph with its extra 'cluster'."
        ) from None
    with ExitStack() as stack:
        client = stack.enter_context(connect(cluster)) if isinstance(cluster, str) else cluster
        stack.callback(remote_workers.reset, remote_workers.set(DaskWorkers(client)))
        yield
