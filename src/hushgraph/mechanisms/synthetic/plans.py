"""`synthesize`, and its plans for a tie and for a person."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import checked_max_weight
from hushgraph.mechanisms.person.plans import plan_triangles
from hushgraph.mechanisms.person.tables import require_enough_people
from hushgraph.mechanisms.plans import Plan, Request
from hushgraph.mechanisms.releasing import Budget, release
from hushgraph.mechanisms.statistic import with_shared_help
from hushgraph.mechanisms.synthetic.fitting import most_ties
from hushgraph.mechanisms.synthetic.measurements import Measurements
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.mechanisms.synthetic.people import TABLE_SHARE, measure_people
from hushgraph.mechanisms.synthetic.result import SyntheticGraph, first_graph
from hushgraph.privacy.guarantee import Amount, Cost, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import PERSON, TIE, Protect, Unit
from hushgraph.results.releases.sets import Groups, partition

_BYTES_A_NODE, _BYTES_A_TIE, _BYTES_A_CELL = 300, 130, 120
_WORKING_BYTES = 2 << 20
_GRID_BYTES_A_TIE, _MOST_GRID_BYTES = 12_000, 16 << 20  # for fitting the degrees and the weights
# With fewer people than this over ε, their degrees are mostly noise.
_PEOPLE_NEEDED = 1000


@with_shared_help
def synthesize(
    graph: Graph,
    *,
    epsilon: Amount,
    groups: Groups | None = None,
    max_weight: float | None = None,
    protect: Protect = "tie",
    max_degree: int | None = None,
    keep_labels: bool = False,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> SyntheticGraph:
    """Make up a simple graph that resembles this one, and can be handed over.

    It keeps the degrees, the large communities or the mixing between groups, the triangles, the
    average clustering and the assortativity. Those are measured with noise, and a random graph is
    then drawn to fit them.

    Parameters
    ----------
    $graph $epsilon
    groups
        Maps labels to public groups. The graph then keeps the ties between each two groups, and
        each node carries its group. Otherwise most of ε goes to finding communities.
    max_weight
        Give the ties weights like the true ones, each clipped to this public bound.
    protect
        "tie" protects any one tie. "person" protects all the ties of any one person. That needs
        thousands of people and few groups, and keeps only the degrees, triangles and mixing.
    $max_degree
    keep_labels
        Keep the real labels, in the order of ``graph.nodes``. It is as private, but a reader may
        take a drawn tie for a fact. Otherwise the nodes are s1, s2 and so on, in a random order.
    $ledger $insecure_seed

    Returns
    -------
    A `SyntheticGraph`, with ``save``, ``to_networkx`` and ``to_scipy``. Print it to see what to
    trust. ``sample()`` draws another at no cost.

    Privacy
    -------
    Pure ``epsilon`` for any one tie, for one pair's weight, or for one person, over this graph and
    all its samples. The measurements share ε, and the drawing sees nothing else. The nodes and the
    groups must be public. Made-up labels add nothing: a hub in a small group can be recognized.

    References
    ----------
    Yuan, Zhang, Du, Chen, Cheng and Sun, "PrivGraph: Differentially Private Graph Data Publication
    by Exploiting Community Information" (2023).

    Examples
    --------
    >>> import hushgraph as hg
    >>> made = hg.synthesize(hg.lookalike(300, 10, 0.3), epsilon=1)
    >>> made.nodes[:3], made.sample().to_scipy().shape
    (('s1', 's2', 's3'), (300, 300))
    """
    max_weight = checked_max_weight(graph, max_weight)
    return release("synthetic graph", _PLANNERS, **locals())


def most_drawn_ties(graph: Graph, epsilon: Amount, protect: str) -> int:
    """A bound on the ties of a synthetic graph, to make room by. It is not for publication."""
    # A person's ties are capped at no more than a few times the highest degree.
    scale = 1 if protect == "tie" else 4 * int(graph.degrees.max(initial=0)) + 100
    return most_ties(graph.size, graph.edge_count, 150 * scale / float(epsilon))


def _plan_for_ties(
    request: Request, groups: Groups | None = None, keep_labels: bool = False
) -> Plan[SyntheticGraph]:
    measuring = partial(measure, max_weight=request.max_weight)
    return _plan(request, Unit(max_weight=request.max_weight), groups, keep_labels, measuring)


def _plan_for_people(
    request: Request,
    groups: Groups | None = None,
    keep_labels: bool = False,
    max_degree: int | None = None,
) -> Plan[SyntheticGraph]:
    if request.max_weight is not None:
        raise InputError(
            "With each person protected, a synthetic graph has no weights. Leave max_weight out, "
            "or protect each tie instead. Nothing was spent."
        )
    if request.size * request.epsilon < _PEOPLE_NEEDED:
        raise InputError(
            f"With each person protected, a synthetic graph of {request.size:,} people would be "
            f"mostly noise at ε={float(request.epsilon):g}. The people times ε must reach "
            f"{_PEOPLE_NEEDED:,}. Raise epsilon, or protect each tie instead. Nothing was spent."
        )

    measuring = partial(measure_people, max_degree=max_degree)
    # The triangles have the most kernels, and take the most memory: more at a lower ε.
    rest = request if groups is None else request.share(1 - TABLE_SHARE)
    counting = plan_triangles(rest, max_degree)
    return _plan(request, PERSON, groups, keep_labels, measuring, counting)


def _plan(
    request: Request,
    unit: Unit,
    groups: Groups | None,
    keep_labels: bool,
    measuring: Callable[[Graph, Fraction, Job, Ints | None], Measurements],
    counting: Plan[Any] | None = None,
) -> Plan[SyntheticGraph]:
    if not request.size:
        raise InputError("The graph has no nodes, so there is nothing to make.")
    names, blocks = (None, None) if groups is None else partition(request.roster, groups)
    count = 32 if blocks is None else int(blocks.max()) + 1  # people in no group form a block
    if unit == PERSON and blocks is not None:
        require_enough_people(request.size, count, request.epsilon, TABLE_SHARE)
    labels = request.roster.labels if keep_labels else None

    def run(graph: Graph, job: Job) -> SyntheticGraph:
        return first_graph(measuring(graph, request.epsilon, job, blocks), labels, names, job.noise)

    def memory(graph: Graph) -> float:
        ties = most_drawn_ties(graph, request.epsilon, unit.protect)
        drawing = _BYTES_A_NODE * graph.size + _BYTES_A_TIE * ties + _BYTES_A_CELL * count**2
        grids = min(_GRID_BYTES_A_TIE * graph.edge_count, _MOST_GRID_BYTES)
        return _WORKING_BYTES + grids + max(drawing, counting.memory(graph) if counting else 0)

    def trial(stand_in: Graph, job: Job) -> None:
        """With so little noise there are surely ties to draw, and every kernel runs."""
        ring = Graph.from_pairs(9, np.arange(18) % 9, (np.arange(18) + np.arange(18) // 9 + 1) % 9)
        first_graph(measure(ring, Fraction(1000), job), None, None, job.noise)
        if counting and counting.trial:
            counting.trial(stand_in, job)

    return Plan(Cost(request.epsilon), run, unit, memory=memory, trial=trial)


_PLANNERS = {(TIE, Model.CENTRAL): _plan_for_ties, (PERSON, Model.CENTRAL): _plan_for_people}
