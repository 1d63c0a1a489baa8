"""`evaluate`: repeated runs over protocols and values of ε."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError, check_whole
from hushgraph.evaluation.own_protocols import load_object
from hushgraph.evaluation.protocols import (
    SUMMARY_PARTS,
    Contender,
    built_in,
    own_contender,
    variant,
)
from hushgraph.evaluation.scores import SCORES, Row, capped_value, score_capped
from hushgraph.graph.model import Graph, check_graph
from hushgraph.mechanisms.catalog import CATALOG, find_statistic, statistic_name
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import Protect
from hushgraph.system.workers import with_progress

MAX_TRIALS = 1_000_000


def evaluate(
    graph: Graph,
    statistic: str = "triangles",
    *,
    protocols: Iterable[Any] | Mapping[str, Any] | None = None,
    epsilons: Iterable[float] = (0.5, 1.0, 2.0),
    max_downloads: Iterable[int] = (),
    k: int | None = None,
    protect: Protect = "tie",
    max_degree: int | None = None,
    trials: int = 20,
    seed: int = 0,
) -> list[Row]:
    """Measure the error of protocols on a public or generated graph. Not for publication.

    Parameters
    ----------
    graph
        From `read_graph`, `as_graph` or `lookalike`.
    statistic
        The name of a statistic's function, or "summary".
    protocols
        Names of built-in protocols, by default all but "central-summary" and "local-summary", which
        take the statistic from `summary`. In a mapping, each key is the name to show,
        and each value a built-in name or your own protocol, which may be named as "module:object".
        That is a ``function(graph, epsilon)``, or a local protocol as for `reconstruct`. It gives a
        number or an `Estimate`, or for other statistics the values or the nodes. A class is made
        anew for each ε, and an instance runs at its one ``epsilon``.
    epsilons
        The values of ε to try.
    max_downloads
        Also run the two-round triangle count under each of these bounds.
    k
        For "stars", their size.
    protect, max_degree
        As for the statistic's own function. With "person" the errors are still taken against the
        true value, and ``coverage`` against the capped one. Each row gains the median ``cap``, and
        for a number the ``median_error`` as a share of the truth.
    trials, seed
        The runs for each row, and what makes our protocols' noise repeatable.

    Returns
    -------
    One row for each protocol and ε, ready for a data frame. ``coverage`` is the share of 95%
    intervals that held the truth, and ``width`` the median standard error over the RMSE. The bytes
    are the most for one node, and ``seconds`` is the median of a run. What is unknown is None.
    Statistics that are not one number have scores of their own: the ``mean_factor`` of a value for
    each node, the ``distance`` of a distribution, and the ``density_ratio`` of a subgraph.

    Privacy
    -------
    None. The figures come from exact values, so give it only a public or made-up graph.

    References
    ----------
    Imola, Murakami and Chaudhuri, "Communication-Efficient Triangle Counting under Local
        Differential Privacy" (2022).
        That is the baseline "imola-2022".

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> [(row["protocol"], row["rmse"]) for row in hg.evaluate(graph, "edges", epsilons=[100])]
    [('central', 0.0), ('local', 0.0)]
    """
    check_graph(graph)
    if not graph.size:
        raise InputError("The graph has no nodes, so there is nothing to measure. Give another.")
    statistic = statistic_name(statistic, [*CATALOG, "summary"])
    amounts = [float(exact_epsilon(value)) for value in epsilons]
    if k is not None and statistic != "stars":
        raise InputError("k is the size of a star. Evaluate stars, or leave it out.")
    if max_degree is not None and protect != "person":
        raise InputError("max_degree belongs with protect='person'. Set that, or leave it out.")
    if statistic == "summary":
        models = _choose(*built_in("edges", protect), protocols, amounts)
        shared = {
            "epsilons": amounts,
            "max_downloads": max_downloads,
            "protect": protect,
            "max_degree": max_degree,
        }
        return _by_part(graph, list(models), **shared, trials=trials, seed=seed)
    target, options = find_statistic(statistic), {} if k is None else {"k": k}
    check_whole("trials", trials, 1, MAX_TRIALS)
    chosen = _choose(*built_in(statistic, protect, max_degree, **options), protocols, amounts)
    for bound in max_downloads:
        if (statistic, protect) != ("triangles", "tie"):
            raise InputError("Download bounds can be evaluated for triangles only, and for ties.")
        chosen[f"two-rounds ≤{bound:,} B"] = variant(statistic, model="local", max_download=bound)
    cells = [(name, epsilon) for name, own in chosen.items() for epsilon in own.epsilons or amounts]
    traffic = [chosen[name].traffic(graph, epsilon) or (None, None) for name, epsilon in cells]
    truth, score = target.exact(graph, **options), SCORES[target.result]

    def timed(name: str, epsilon: float | None, noise: InsecureSeed) -> tuple[Any, float]:
        started = time.perf_counter()
        result = chosen[name].run(graph, epsilon=epsilon, insecure_seed=noise)
        return result, time.perf_counter() - started

    noise = InsecureSeed(seed)
    runs = (timed(*cell, noise) for cell in cells for _ in range(trials))
    runs_with_bar = with_progress(runs, len(cells) * trials, "Evaluating")
    rows = []
    for (name, epsilon), (sent, received) in zip(cells, traffic, strict=True):
        results, seconds = zip(*itertools.islice(runs_with_bar, trials), strict=True)
        row = {"protocol": name, "epsilon": epsilon, **score(results, truth)}
        if protect == "person":
            row |= score_capped(results, truth, capped_value(graph, statistic, **options))
        else:
            row |= {"bytes_sent": sent, "bytes_received": received}
        rows.append({**row, "seconds": float(np.median(seconds))})
    return rows


def _by_part(graph: Graph, models: Sequence[str], **options: Any) -> list[Row]:
    """Evaluate each part of the summary, in the columns of a count."""
    rows = []
    for part in SUMMARY_PARTS:
        protocols = {f"{model}: {part.replace('_', '-')}": f"{model}-summary" for model in models}
        rows += evaluate(graph, part, protocols=protocols, **options)
    return [{key: row.get(key) for key in rows[0]} for row in rows]


def _choose(
    usual: Mapping[str, Contender],
    others: Mapping[str, Contender],
    wanted: Iterable[Any] | Mapping[str, Any] | None,
    epsilons: Sequence[float],
) -> dict[str, Contender]:
    def resolve(choice: Any) -> Contender:
        if not isinstance(choice, str) or ":" in choice:
            return own_contender(load_object(choice), epsilons)
        if choice not in (known := {**usual, **others}):
            raise InputError(
                f"There is no protocol {choice!r}. Choose from {', '.join(known)}, or name your "
                "own as module:object."
            )
        return known[choice]

    if wanted is None:
        return dict(usual)
    if isinstance(wanted, Mapping):
        return {name: resolve(choice) for name, choice in wanted.items()}
    choices = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    named: dict[str, Any] = {}
    for number, choice in enumerate(choices, 1):
        name = _name(choice)
        named[name if named.get(name, choice) == choice else f"{name} {number}"] = choice
    return _choose(usual, others, named, epsilons)


def _name(choice: object) -> str:
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)
