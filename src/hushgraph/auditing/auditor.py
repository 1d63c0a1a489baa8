"""`audit`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hushgraph.auditing.empirical import MAX_TRIALS, MIN_TRIALS, Audit, audit_pair
from hushgraph.auditing.pair_search import SPACES, search_pairs
from hushgraph.errors import InputError, check_confidence, check_whole
from hushgraph.evaluation.own_protocols import (
    OneRoundProtocol,
    as_protocol,
    is_protocol,
    load_object,
    reports_of,
)
from hushgraph.graph.model import Graph, check_graph
from hushgraph.privacy.guarantee import Amount, exact_delta
from hushgraph.privacy.units import Protect, check_protect

_MOST_NODES = 10_000


def audit(
    run: Any,
    graph_a: Any = ...,
    graph_b: Any = ...,
    trials: int = 20_000,
    delta: Amount = 0.0,
    *,
    confidence: float = 0.99,
    sizes: Iterable[int] | None = None,
    protect: Protect = "tie",
) -> Audit:
    """Bound from below the ε of a randomized function, by telling two inputs apart.

    A quarter of the runs proposes scores, and a quarter picks one score, threshold and direction.
    Only that one test meets the other half, so however many were tried, two Clopper–Pearson limits
    on its rates give ε ≥ ln((low − δ)/high) at the stated confidence.

    Parameters
    ----------
    run
        Called with one of the two inputs, as given. It returns all that an observer sees: numbers,
        text, estimates, or lists, arrays and dicts of them. Its runs must be independent.
        Or a local protocol, as for `reconstruct`, of which all reports and the estimate are seen.
    graph_a, graph_b
        Neighbouring inputs, of any type. Leave both out to search small graphs for the pair that
        leaks most, which becomes the result's ``pair``. In a search an exception is an output.
    trials
        The runs on each. The bound can't exceed about ln(trials/10). A search calls the function
        up to 17 times as often in all.
    delta
        The δ that is claimed.
    confidence
        The probability that the bound is no more than the true ε.
    sizes
        The numbers of nodes to search: by default 3, 4, 5, 6 and 40, or for a person 3, 4, 5, 40
        and 200.
    protect
        What the graphs of a search differ in: one "tie", or any ties of one "person".

    Returns
    -------
    An `Audit`, with ``epsilon_lower_bound``, the ``test`` that gave it, and ``refutes(epsilon)``.

    Privacy
    -------
    None. It runs the function thousands of times, so give it made-up inputs. It can show that a
    claim is false, but never that it is true.

    References
    ----------
    Jagielski, Ullman and Oprea, "Auditing Differentially Private Machine Learning" (2020).

    Examples
    --------
    >>> from hushgraph import audit
    >>> audit(lambda secret: secret, 0, 1, trials=1000).refutes(4)
    True
    >>> audit(lambda graph: graph.edge_count == 3, trials=200, sizes=[3]).pair[1].edge_count
    3
    """
    run = observer(run)
    check_whole("trials", trials, MIN_TRIALS, MAX_TRIALS)
    check_confidence(confidence)
    check_protect(protect)
    slack = float(exact_delta(delta))
    if graph_a is ... and graph_b is ...:
        space = SPACES[protect]
        space = space if sizes is None else space._replace(sizes=_checked_sizes(sizes))
        return search_pairs(run, space, trials, slack, confidence)
    if graph_a is ... or graph_b is ... or sizes is not None:
        raise InputError("Give two neighbouring inputs and no sizes, or no input, for a search.")
    return audit_pair(run, (graph_a, graph_b), trials, slack, confidence)


def observer(own: Any, epsilon: float | None = None, name: str = "run") -> Callable[[Any], object]:
    """A function of one graph, from a protocol or a function. Either gets ε if it needs it."""
    if is_protocol(own := load_object(own)):
        return partial(_transcript, as_protocol(own, epsilon))
    if not callable(own):
        raise InputError(
            f"{name} must be a function of one graph or a protocol, not a {type(own).__name__}."
        )
    wanted = inspect.signature(own).parameters.get("epsilon") if inspect.isfunction(own) else None
    if epsilon is not None and wanted and wanted.default is wanted.empty:
        return partial(own, epsilon=epsilon)
    return own


def _transcript(protocol: OneRoundProtocol, graph: Graph) -> dict[str, Any]:
    check_graph(graph)
    reports = reports_of(protocol, graph)
    return {"reports": reports, "estimate": protocol.estimate(reports)}


def _checked_sizes(sizes: Iterable[int]) -> list[int]:
    if not isinstance(sizes, Iterable) or not (listed := list(sizes)):
        raise InputError(f"sizes must list numbers of nodes, not {sizes!r}. Try [4, 5].")
    for size in listed:
        check_whole("size", size, 2, _MOST_NODES)
    return sorted(set(map(int, listed)))
