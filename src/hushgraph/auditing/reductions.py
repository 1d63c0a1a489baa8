"""The summation reduction, and our protocols' errors on the graphs of both lower bounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hushgraph.auditing.attackers import choices_from
from hushgraph.auditing.gray_box import query_graph
from hushgraph.errors import InputError, check_whole
from hushgraph.evaluation.scores import Row, rms
from hushgraph.evaluation.trials import evaluate
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.triangles.statistics import triangles
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed

MAX_PARTIES = 4096
SIZES = (16, 32, 64, 128, 256, 512)


def summation_graph(bits: ArrayLike) -> Graph:
    """Join n nodes to all of 2n others, and the i-th two of those if bit i is 1.

    The graph has n·Σx triangles.
    """
    held = np.asarray(bits)
    if held.ndim != 1 or not 1 <= len(held) <= MAX_PARTIES or not np.isin(held, (0, 1)).all():
        raise InputError(f"bits must be a list of 1 to {MAX_PARTIES:,} values, each 0 or 1.")
    n = len(held)
    hubs, others = np.divmod(np.arange(2 * n * n), 2 * n)
    firsts = n + 2 * np.flatnonzero(held)
    return Graph.from_pairs(3 * n, np.append(hubs, firsts), np.append(n + others, firsts + 1))


def sum_by_triangles(bits: ArrayLike, count: Callable[[Graph], float]) -> float:
    """Sum n parties' bits with any triangle protocol, in any number of rounds, at 1/n of its error.

    Privacy
    -------
    That of the protocol. Party i plays the two nodes of its pair, whose tie is its bit, and all
    other ties are public. Summing in the local model has error Ω(√n/ε), so counting has Ω(n^1.5/ε).
    """
    graph = summation_graph(bits)
    return count(graph) / (graph.size // 3)


def measure_summation(
    epsilon: Amount = 1.0, sizes: Sequence[int] = SIZES, trials: int = 40, seed: int = 0
) -> list[Row]:
    """The error of sums through our two-round protocol, beside √n/ε and randomized response's."""
    _check(sizes, trials)
    direct = RandomizedResponse.at(exact_epsilon(epsilon)).variance
    choices, noise = choices_from(seed), InsecureSeed(seed)

    def count(graph: Graph) -> float:
        return triangles(graph, epsilon=epsilon, model="local", rounds=2, insecure_seed=noise).value

    rows = []
    for n in sizes:
        errors = [
            sum_by_triangles(x, count) - x.sum() for x in choices.integers(2, size=(trials, n))
        ]
        rows.append(
            {
                "n": n,
                "mean_error": float(np.mean(errors)),
                "rmse": rms(errors),
                "direct_rmse": math.sqrt(n * direct),
                "lower_bound": math.sqrt(n) / float(epsilon),
            }
        )
    return rows


def measure_bounds(
    epsilon: Amount = 1.0, sizes: Sequence[int] = SIZES, trials: int = 40, seed: int = 0
) -> list[Row]:
    """Each local protocol's error on each hard graph of 3n nodes, beside n² and n^1.5/ε."""
    _check(sizes, trials)
    amount, choices = float(exact_epsilon(epsilon)), choices_from(seed)
    return [
        {
            "graph": name,
            "protocol": row["protocol"],
            "n": n,
            "epsilon": amount,
            "rmse": row["rmse"],
            "one_round_bound": n**2,
            "any_round_bound": n**1.5 / amount,
        }
        for n in sizes
        for name, graph in _hard_graphs(n, choices)
        for row in evaluate(
            graph,
            protocols=["one-round", "two-rounds"],
            epsilons=[amount],
            trials=trials,
            seed=seed,
        )
    ]


def _hard_graphs(n: int, choices: np.random.Generator) -> Iterator[tuple[str, Graph]]:
    ties = query_graph(choices.random((n, n)) < 0.5, *choices.random((2, n)) < 0.5)
    yield "query", Graph.from_pairs(3 * n, *np.nonzero(ties))
    yield "summation", summation_graph(choices.integers(2, size=n))


def _check(sizes: Sequence[int], trials: int) -> None:
    check_whole("trials", trials, 2, 100_000)
    for size in sizes:
        check_whole("size", size, 2, MAX_PARTIES)
