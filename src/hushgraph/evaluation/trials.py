"""`evaluate`: repeated runs over protocols and values of ε."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.evaluation.protocols import STATISTICS, Protocol, two_rounds
from hushgraph.graph.model import Graph
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.statistics.settings import check_graph
from hushgraph.tasks import with_progress

OwnProtocol = Callable[[Graph, float], Estimate | float]
Row = dict[str, Any]

MAX_TRIALS = 1_000_000


def evaluate(
    graph: Graph,
    statistic: str = "triangles",
    *,
    protocols: Iterable[str] | Mapping[str, str | OwnProtocol] | None = None,
    epsilons: Iterable[float] = (0.5, 1.0, 2.0),
    max_downloads: Iterable[int] = (),
    trials: int = 20,
    seed: int = 0,
) -> list[Row]:
    """Measure the error of protocols on a public or generated graph. Not for publication.

    Parameters
    ----------
    protocols
        Names of built-in protocols, by default all. In a mapping, each key is the name to show,
        and each value a built-in name or your own ``function(graph, epsilon)``, which returns a
        number or an `Estimate`.
    max_downloads
        Also run the two-round triangle count under each of these bounds.

    Returns
    -------
    One row for each protocol and ε, ready for a data frame. ``coverage`` is the share of 95%
    intervals that held the truth, and ``width`` the median standard error over the RMSE. The bytes
    are the most for one node, and ``seconds`` is the median of a run. What is unknown is None.
    """
    check_graph(graph)
    if statistic not in STATISTICS:
        raise InputError(f"Can't evaluate {statistic!r}. Choose from {', '.join(STATISTICS)}.")
    if not isinstance(trials, int) or not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be a whole number from 1 to {MAX_TRIALS:,}, not {trials!r}.")
    chosen = _choose(STATISTICS[statistic].protocols, protocols)
    for bound in max_downloads:
        if statistic != "triangles":
            raise InputError("Download bounds can be evaluated for triangles only.")
        chosen[f"two-rounds ≤{bound:,} B"] = two_rounds(bound)
    cells = list(itertools.product(chosen, [float(exact_epsilon(value)) for value in epsilons]))
    traffic = [_traffic(chosen[name], graph.size, epsilon) for name, epsilon in cells]
    truth = STATISTICS[statistic].exact(graph)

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
        row = {"protocol": name, "epsilon": epsilon, **score(results, truth), **sizes}
        rows.append({**row, "seconds": float(np.median(seconds))})
    return rows


def score(results: Sequence[Estimate | float], truth: float) -> Row:
    """Sum up the errors of repeated results."""
    estimates = [result for result in results if isinstance(result, Estimate)]
    values = [result.value if isinstance(result, Estimate) else result for result in results]
    errors = np.array(values, dtype=np.float64) - truth
    rmse = math.sqrt(np.mean(errors**2))
    covered = [low <= truth <= high for low, high in (result.interval() for result in estimates)]
    std_errors = [result.std_error for result in estimates]
    return {
        "truth": truth,
        "bias": float(errors.mean()),
        "rmse": rmse,
        "relative_rmse": rmse / truth if truth else None,
        "coverage": float(np.mean(covered)) if estimates else None,
        "width": float(np.median(std_errors)) / rmse if estimates and rmse else None,
    }


def _traffic(protocol: Protocol, size: int, epsilon: float) -> Row:
    sent, received = protocol.traffic(size, epsilon) if protocol.traffic else (None, None)
    return {"bytes_sent": sent, "bytes_received": received}


def _choose(
    built_in: Mapping[str, Protocol], wanted: Iterable[str] | Mapping[str, str | OwnProtocol] | None
) -> dict[str, Protocol]:
    def resolve(choice: str | OwnProtocol) -> Protocol:
        if callable(choice):
            return Protocol(lambda graph, epsilon, insecure_seed: choice(graph, epsilon))
        if choice not in built_in:
            raise InputError(f"There is no protocol {choice!r}. Choose from {', '.join(built_in)}.")
        return built_in[choice]

    if isinstance(wanted, Mapping):
        return {name: resolve(choice) for name, choice in wanted.items()}
    choices = built_in if wanted is None else [wanted] if isinstance(wanted, str) else wanted
    return {getattr(choice, "__name__", choice): resolve(choice) for choice in choices}
