"""`evaluate`: repeated runs over protocols and values of ε."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.checks import check_whole
from hushgraph.errors import InputError
from hushgraph.evaluation.protocols import SUMMARY_PARTS, Protocol, find_statistic, two_rounds
from hushgraph.evaluation.scores import Row
from hushgraph.graph.model import Graph, check_graph
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.tasks import with_progress

OwnProtocol = Callable[[Graph, float], Any]

MAX_TRIALS = 1_000_000


def evaluate(
    graph: Graph,
    statistic: str = "triangles",
    *,
    protocols: Iterable[str] | Mapping[str, str | OwnProtocol] | None = None,
    epsilons: Iterable[float] = (0.5, 1.0, 2.0),
    max_downloads: Iterable[int] = (),
    k: int | None = None,
    trials: int = 20,
    seed: int = 0,
) -> list[Row]:
    """Measure the error of protocols on a public or generated graph. Not for publication.

    Parameters
    ----------
    statistic
        The name of a statistic's function. ``k`` is the size of "stars".
    protocols
        Names of built-in protocols, by default all but "central-summary" and "local-summary", which
        take the statistic from `summary`. In a mapping, each key is the name to show,
        and each value a built-in name or your own ``function(graph, epsilon)``, which returns a
        number or an `Estimate`, or for other statistics the values or the nodes.
    max_downloads
        Also run the two-round triangle count under each of these bounds.

    Returns
    -------
    One row for each protocol and ε, ready for a data frame. ``coverage`` is the share of 95%
    intervals that held the truth, and ``width`` the median standard error over the RMSE. The bytes
    are the most for one node, and ``seconds`` is the median of a run. What is unknown is None.
    Statistics that are not one number have scores of their own; see `evaluation.scores`.
    """
    check_graph(graph)
    if not graph.size:
        raise InputError("The graph has no nodes, so there is nothing to measure. Give another.")
    if statistic == "summary":
        models = _choose(
            find_statistic("edges").protocols,
            ("central", "local") if protocols is None else protocols,
        )
        shared = {"epsilons": list(epsilons), "max_downloads": max_downloads, "k": k}
        return _by_part(graph, list(models), **shared, trials=trials, seed=seed)
    target = find_statistic(statistic, k)
    check_whole("trials", trials, 1, MAX_TRIALS)
    chosen = _choose(
        {**target.protocols, **target.extras},
        target.protocols.keys() if protocols is None else protocols,
    )
    for bound in max_downloads:
        if statistic != "triangles":
            raise InputError("Download bounds can be evaluated for triangles only.")
        chosen[f"two-rounds ≤{bound:,} B"] = two_rounds(bound)
    cells = list(itertools.product(chosen, [float(exact_epsilon(value)) for value in epsilons]))
    traffic = [_traffic(chosen[name], graph.size, epsilon) for name, epsilon in cells]
    truth = target.exact(graph)

    def timed(name: str, epsilon: float, noise: InsecureSeed) -> tuple[Any, float]:
        started = time.perf_counter()
        result = chosen[name].run(graph, epsilon=epsilon, insecure_seed=noise)
        return result, time.perf_counter() - started

    noise = InsecureSeed(seed)
    runs = (timed(*cell, noise) for cell in cells for _ in range(trials))
    runs_with_bar = with_progress(runs, len(cells) * trials, "Evaluating")
    rows = []
    for (name, epsilon), sizes in zip(cells, traffic, strict=True):
        results, seconds = zip(*itertools.islice(runs_with_bar, trials), strict=True)
        row = {"protocol": name, "epsilon": epsilon, **target.score(results, truth), **sizes}
        rows.append({**row, "seconds": float(np.median(seconds))})
    return rows


def _by_part(graph: Graph, models: Sequence[str], **options: Any) -> list[Row]:
    """Evaluate each part of the summary, in the columns of a count."""
    rows = []
    for part in SUMMARY_PARTS:
        protocols = {f"{model}: {part}": f"{model}-summary" for model in models}
        rows += evaluate(graph, part, protocols=protocols, **options)
    return [{key: row.get(key) for key in rows[0]} for row in rows]


def _traffic(protocol: Protocol, size: int, epsilon: float) -> Row:
    sent, received = protocol.traffic(size, epsilon) if protocol.traffic else (None, None)
    return {"bytes_sent": sent, "bytes_received": received}


def _choose(
    built_in: Mapping[str, Protocol], wanted: Iterable[str] | Mapping[str, str | OwnProtocol]
) -> dict[str, Protocol]:
    def resolve(choice: str | OwnProtocol) -> Protocol:
        if callable(choice):
            return Protocol(lambda graph, epsilon, insecure_seed: choice(graph, epsilon))
        if choice not in built_in:
            raise InputError(f"There is no protocol {choice!r}. Choose from {', '.join(built_in)}.")
        return built_in[choice]

    if isinstance(wanted, Mapping):
        return {name: resolve(choice) for name, choice in wanted.items()}
    choices = [wanted] if isinstance(wanted, str) else wanted
    return {getattr(choice, "__name__", choice): resolve(choice) for choice in choices}
