"""The list of release methods, and `release_cuts`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts import expander, exponential, hashed, jl, mwem, pairs, sparsified
from hushgraph.mechanisms.cuts.request import BYTES_A_TIE, CutRequest, Drawing, checked_max_weight
from hushgraph.mechanisms.plans import Plan, Request
from hushgraph.mechanisms.releasing import Budget, release
from hushgraph.mechanisms.statistic import with_shared_help
from hushgraph.privacy.guarantee import Amount, Cost, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import TIE, Protect, Unit
from hushgraph.results.releases.base import Release
from hushgraph.results.releases.sets import Labels, node_sets
from hushgraph.system.cluster import Cluster

# Up to these sizes `auto` stores every pair, in about 25 MB.
MOST_NODES_FOR_BITS = 20_000
MOST_NODES_FOR_NUMBERS = 5_000


@dataclass(frozen=True)
class Method:
    """One way to make a release. Its privacy argument is in the docstring of ``plan``."""

    plan: Callable[[CutRequest], Drawing]
    weights: Literal["never", "optional", "required"]
    needs_delta: bool = False
    options: tuple[str, ...] = ()
    unbiased: bool = True


METHODS = {
    "degrees-rr": Method(pairs.plan_with_degrees, "never"),
    "hashed-rr": Method(hashed.plan_hashed, "never"),
    "rr": Method(pairs.plan_plain, "never"),
    "degrees-laplace": Method(pairs.plan_with_degrees, "required"),
    "hashed-laplace": Method(hashed.plan_hashed, "required"),
    "laplace": Method(pairs.plan_plain, "required"),
    "gaussian": Method(pairs.plan_gaussian, "optional", needs_delta=True),
    "jl": Method(jl.plan_jl, "optional", True, ("rows",)),
    "jl-fast": Method(jl.plan_fast, "optional", True, ("rows", "rate")),
    "jl-expander": Method(expander.plan_expander, "optional", True, ("rows",)),
    "jl-sparsified": Method(
        sparsified.plan_sparsified, "optional", True, ("rows", "rate", "sparsifier")
    ),
    "mwem": Method(mwem.plan_mwem, "never", options=("workload", "rounds"), unbiased=False),
    "exponential": Method(exponential.plan_exponential, "never", unbiased=False),
}


@with_shared_help
def release_cuts(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    delta: Amount = 0.0,
    method: str = "auto",
    max_weight: float | None = None,
    rows: int | None = None,
    rate: float | None = None,
    sparsifier: Literal["local", "global"] | None = None,
    workload: Iterable[Labels] | None = None,
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Release:
    """Make one private summary that answers any number of cut questions.

    If the questions are known now, `group_table` and `answer_cuts` are far more accurate.

    Parameters
    ----------
    $graph $epsilon
    protect
        Only "tie". A release answers the cut of one person, which is their number of ties.
    delta
        For `gaussian` and the `jl` family. The other methods are pure, and don't spend it.
    method
        "auto" is pure, and chosen from n, ε and ``max_weight`` alone. The others are rr,
        degrees-rr, hashed-rr, laplace, degrees-laplace, hashed-laplace, gaussian, jl, jl-fast,
        jl-expander, jl-sparsified, mwem and exponential.
    $max_weight
    rows, rate, sparsifier
        For the `jl` family: the number of projections, the lowest share of them that a tie is
        kept in, and whether `jl-sparsified` sets rates by degrees or by effective resistances.
    workload, rounds
        For `mwem`: the sets that it is fitted to, and how many of them it measures.
    $cluster $ledger $insecure_seed

    Returns
    -------
    A `Release`. Ask it with ``cut``, ``cuts``, ``inside`` or ``table``, and keep it with ``save``.

    Privacy
    -------
    ``epsilon`` for any one tie, or for one pair's weight, and ``delta`` for the methods that need
    it. The default adds noise to each degree, and to each pair or to buckets of pairs. All answers
    are computed from the release, and so cost nothing more. It names every node, and shows about
    how many ties each has.

    References
    ----------
    Blocki, Blum, Datta and Sheffet, "The Johnson-Lindenstrauss Transform Itself Preserves
        Differential Privacy" (2012).
    Upadhyay, "Random Projections, Graph Sparsification, and Differential Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.release_cuts(graph, epsilon=100).cut([1, 2]).value)
    2
    """
    max_weight = checked_max_weight(graph, max_weight)
    return release("a release", _PLANS, why_only_ties=_WHY_ONLY_TIES, **locals())


def _plan(
    request: Request,
    method: str = "auto",
    rows: int | None = None,
    rate: float | None = None,
    sparsifier: str | None = None,
    workload: Iterable[Labels] | None = None,
    rounds: int | None = None,
) -> Plan[Release]:
    if request.size < 2:
        raise InputError(f"A release needs 2 nodes or more, not {request.size}. Check the roster.")
    sets = None if workload is None else node_sets(request.roster, workload)
    amounts = request.epsilon, request.delta, request.max_weight
    asked = CutRequest(request.size, *amounts, rows, rate, sparsifier, sets, rounds)
    name = choose_method(asked) if method == "auto" else method
    chosen = _checked_method(name, asked)
    drawing = chosen.plan(asked)

    def run(graph: Graph, job: Job) -> Release:
        kind, parameters, arrays = drawing.draw(graph, job)
        return kind(graph.roster, job.privacy, name, parameters, arrays)

    def stored(graph: Graph) -> float:
        return drawing.sizes(graph.edge_count)[0] + 16 * graph.size  # up to two numbers a node

    def memory(graph: Graph) -> float:
        # The large array is drawn in blocks, and then joined.
        scratch = drawing.sizes(graph.edge_count)[1]
        return 2.2 * stored(graph) + scratch + BYTES_A_TIE * graph.edge_count

    cost = Cost(request.epsilon, request.delta * chosen.needs_delta)
    unit, title = Unit(max_weight=request.max_weight), f"release ({name})"
    return Plan(cost, run, unit, memory=memory, stored=stored, trial=drawing.trial, title=title)


def choose_method(request: CutRequest) -> str:
    """The method of `auto`: the most accurate pure one whose file is of a handy size."""
    weighted = request.max_weight is not None
    noise = "laplace" if weighted else "rr"
    if request.size > (MOST_NODES_FOR_NUMBERS if weighted else MOST_NODES_FOR_BITS):
        return f"hashed-{noise}"
    unit = pairs.pair_unit(request)
    share = pairs.degree_share(request.size, request.epsilon, unit, optional=True)
    return f"degrees-{noise}" if share else noise


def _checked_method(name: str, request: CutRequest) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from auto, {', '.join(METHODS)}.")
    method = METHODS[name]
    if method.needs_delta and not request.delta:
        raise InputError(
            f"The method {name!r} needs a delta above 0. Try 1e-6, or 'auto', which needs none."
        )
    if method.weights == "never" and request.max_weight is not None:
        raise InputError(f"The method {name!r} takes no weights. Use 'auto', or drop max_weight.")
    if method.weights == "required" and request.max_weight is None:
        raise InputError(f"The method {name!r} is for weights. Give max_weight, or use 'auto'.")
    for option in ("rows", "rate", "sparsifier", "workload", "rounds"):
        if getattr(request, option) is not None and option not in method.options:
            takers = ", ".join(key for key, other in METHODS.items() if option in other.options)
            raise InputError(f"{option} is not an option of {name!r}. Drop it, or use {takers}.")
    return method


_PLANS = {(TIE, Model.CENTRAL): _plan}
_WHY_ONLY_TIES = (
    "A release answers every cut, and the cut of one person is their number of ties. Name the "
    "groups beforehand, and use `table` (group_table or answer_cuts in Python)."
)
