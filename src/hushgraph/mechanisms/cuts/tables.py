"""The ties between groups that are known beforehand, with noise on the cells alone."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import BYTES_A_TIE, checked_max_weight, fine_unit, summed
from hushgraph.mechanisms.plans import Plan, Request, compose
from hushgraph.mechanisms.releasing import Budget, Planners, release
from hushgraph.mechanisms.statistic import with_shared_help
from hushgraph.privacy.guarantee import Amount, Cost, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import DiscreteLaplace, two_draws_error, two_draws_half_width
from hushgraph.privacy.units import PERSON, TIE, Protect, Unit
from hushgraph.results.estimate import Estimate
from hushgraph.results.releases.base import Cells
from hushgraph.results.releases.rounding import rounded_cells
from hushgraph.results.releases.sets import Groups, Partition, partition
from hushgraph.results.shares import Share, Term
from hushgraph.results.table import GroupTable

_RECIPROCITY_SHARE = Fraction(1, 5)
_BYTES_A_CELL = 100


@with_shared_help
def group_table(
    graph: Graph,
    groups: Groups,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    max_weight: float | None = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> GroupTable:
    """Count the ties between each two groups, and inside each, privately and without bias.

    Parameters
    ----------
    $graph
    groups
        Maps labels to groups, and must be public. People in no group are left out.
    $epsilon $protect $max_degree $max_weight $ledger $insecure_seed

    Returns
    -------
    A `GroupTable`. ``table[a, b]`` is one cell as an `Estimate`, and ``values`` the whole matrix.
    ``per_person()`` and ``over_expected()`` allow for the groups' sizes. If the graph was read with
    ``directed=True``, ``table[a, b]`` runs from a to b, and the table has a ``reciprocity``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie, or for one pair's weight. Groups are disjoint, so a pair lies
    in one unordered cell at most, and moves it by up to 1 or ``max_weight``. Each unordered cell
    gets one discrete Laplace draw for that, which both of its places in the matrix show.

    With direction the unit is still one pair, both ways at once, and ``max_weight`` clips each way.
    Four fifths of ε go to the cells, and the rest to the reciprocity.

    Or pure ``epsilon`` for any one person. Each cell is then a capped count with its own cap, and a
    person moves only their group's row, whose cells share ε. A table that would be all noise is
    refused, with the number of groups that would work.

    References
    ----------
    Ghosh, Roughgarden and Sundararajan, "Universally Utility-Maximizing Privacy Mechanisms" (2009).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.group_table(graph, {1: "a", 2: "a", 3: "b", 4: "b"}, epsilon=100)["a", "b"].value
    2.0
    """
    max_weight = checked_max_weight(graph, max_weight)
    directed = graph.directed
    return release("group table", _TABLE_PLANS, **locals())


def plan_table(request: Request, parts: Partition, directed: bool) -> Plan[GroupTable]:
    """Plan `group_table` for any one pair."""
    unit, share = fine_unit(request), 1 - cells_share(directed)
    epsilon, draw = request.epsilon * (1 - share), _directed_cells if directed else _cells
    noise = unit.sum_noise(epsilon, places=1 + directed)

    def run(graph: Graph, job: Job) -> GroupTable:
        cells = draw(graph, parts, unit, noise, job)
        if unit.max_weight is not None:
            cells = rounded_cells(cells, parts.sizes.astype(float), unit.step, directed)
        about = cells.values, cells.std_errors, job.privacy, None, cells.half_width
        return GroupTable(parts.names, *about, sizes=parts.sizes, directed=directed)

    def memory(graph: Graph) -> float:
        return (BYTES_A_TIE * graph.edge_count + _BYTES_A_CELL * len(parts.names) ** 2) * (
            1 + directed
        )

    # It compiles nothing, so there is nothing to try.
    plan = Plan(Cost(epsilon), run, unit, memory=memory, trial=lambda *_: None)
    if not directed:
        return plan
    count = partial(_reciprocity, parts, TIE.sum_noise(request.epsilon * share, places=2))
    return compose(_joined, plan, Plan(Cost(request.epsilon * share), count, trial=plan.trial))


def plan_capped_table(
    request: Request,
    parts: Partition,
    directed: bool,
    max_degree: int | None,
    share: Fraction = Fraction(1),
    caps: Floats | None = None,
) -> Plan[GroupTable]:
    """Plan `group_table` for any one person, at a share of ε, and with any earlier table's caps."""
    from hushgraph.mechanisms.person import plans as for_people  # a table of ties needs no kernel

    for_cells = share * cells_share(directed)
    plan = for_people.plan_table(request, parts, max_degree, for_cells, directed, caps)
    if not directed:
        return plan
    edges = for_people.plan_edges(request.share((share - for_cells) / 2), max_degree)

    def count(directions: int) -> Plan[Estimate]:
        """Whether a pair is kept follows from that pair alone, so neighbours stay neighbours."""

        def run(graph: Graph, job: Job) -> Estimate:
            kept = _directions_among(graph, parts) == directions
            return edges.run(Graph(graph.roster, graph.low[kept], graph.high[kept], "roster"), job)

        return replace(edges, run=run)

    def reciprocity(one_way: Estimate, mutual: Estimate) -> Estimate:
        note = "It is the ratio of two capped counts, so the true one may be higher or lower."
        return Share.of(Term(mutual, 2, 2), Term(one_way, 0, 1), note=note)

    return compose(_joined, plan, compose(reciprocity, count(1), count(2)))


def cells_share(directed: bool) -> Fraction:
    """The share of a table's ε that the reciprocity leaves."""
    return 1 - _RECIPROCITY_SHARE * directed


def cell_error(epsilon: Fraction, directed: bool) -> float:
    """The standard error of the ties between two groups, where any one tie is protected."""
    noise = TIE.sum_noise(epsilon * cells_share(directed), places=1 + directed)
    return two_draws_error(noise) / 2 if directed else math.sqrt(noise.variance)


def _cells(graph: Graph, parts: Partition, unit: Unit, noise: DiscreteLaplace, job: Job) -> Cells:
    steps = unit.steps(graph.weights, graph.edge_count, job.noise)
    values = _noisy_sums(graph, parts, steps, noise, job).astype(float) * unit.step
    errors = np.full(values.shape, unit.step * math.sqrt(noise.variance))
    return Cells(values, errors, partial(_width, noise, unit.step, False))


def _directed_cells(
    graph: Graph, parts: Partition, unit: Unit, noise: DiscreteLaplace, job: Job
) -> Cells:
    """Release the sum and the difference of each two cells that mirror each other.

    Privacy
    -------
    One pair lies in one such couple. If it moves the two cells by x and y, of up to ``unit.top``
    each, it moves their sum and their difference by |x + y| + |x − y| = 2·max(|x|, |y|) together.
    So the noise that each cell would need serves for these, and leaves a cell half the variance.
    The two directions are rounded independently, as in `Unit.steps`.
    """
    up, down = (unit.arc_steps(way, job.noise) for way in graph.up_and_down(parts.group_of))
    sums = _noisy_sums(graph, parts, up + down, noise, job)
    gaps = np.triu(_noisy_sums(graph, parts, up - down, noise, job), 1)
    values = (sums + gaps - gaps.T + np.diag(sums.diagonal())) * (unit.step / 2)
    errors = np.full(values.shape, unit.step * two_draws_error(noise) / 2)
    np.fill_diagonal(errors, unit.step * math.sqrt(noise.variance))
    return Cells(values, errors, partial(_width, noise, unit.step, True))


def _noisy_sums(
    graph: Graph, parts: Partition, steps: Ints, noise: DiscreteLaplace, job: Job
) -> Ints:
    """Add up the steps by unordered cell, with one draw for both of a cell's places."""
    first, second = parts.group_of[graph.low], parts.group_of[graph.high]
    side = len(parts.names) + 1  # the last group is that of the people in none
    places = np.minimum(first, second) * side + np.maximum(first, second)
    sums = summed(side * side, places, steps).reshape(side, side)[:-1, :-1]
    upper = np.triu_indices(side - 1)
    noisy = sums[upper] + noise.sample(len(upper[0]), job.noise)
    mirrored = np.empty(sums.shape, noisy.dtype)
    mirrored[upper] = mirrored.T[upper] = noisy
    return mirrored


def _reciprocity(parts: Partition, noise: DiscreteLaplace, graph: Graph, job: Job) -> Estimate:
    """Release the number of arcs, and of those that are not returned.

    Privacy
    -------
    A pair adds (0, 0), (1, 1) or (2, 0) to them. Any two of those lie 2 apart in the L1 norm.
    """
    directions = _directions_among(graph, parts)
    counts = noise.sample(2, job.noise) + np.array([directions.sum(), (directions == 1).sum()])
    arcs, one_way = (
        Estimate(float(count), math.sqrt(noise.variance), job.privacy, None, noise.half_width)
        for count in counts
    )
    return Share.of(Term(arcs, 1, 1), Term(one_way, -1, 0))


def _directions_among(graph: Graph, parts: Partition) -> Ints:
    """In how many directions each tie runs, or 0 if an end is in no group."""
    assert graph.directions is not None
    grouped = np.maximum(parts.group_of[graph.low], parts.group_of[graph.high]) < len(parts.names)
    return np.count_nonzero(~np.isnan(graph.directions), axis=0) * grouped


def _joined(table: GroupTable, reciprocity: Estimate) -> GroupTable:
    return replace(table, reciprocity=reciprocity)


def _width(
    noise: DiscreteLaplace, step: float, directed: bool, row: int, column: int, level: float
) -> float:
    if directed and row != column:
        return step * two_draws_half_width(noise, level) / 2
    return step * noise.half_width(level)


def _plan_groups(request: Request, groups: Groups = (), directed: bool = False) -> Plan[GroupTable]:
    return plan_table(request, partition(request.roster, groups), directed)


def _plan_capped_groups(
    request: Request, groups: Groups = (), directed: bool = False, max_degree: int | None = None
) -> Plan[GroupTable]:
    return plan_capped_table(request, partition(request.roster, groups), directed, max_degree)


_TABLE_PLANS: Planners = {
    (TIE, Model.CENTRAL): _plan_groups,
    (PERSON, Model.CENTRAL): _plan_capped_groups,
}
