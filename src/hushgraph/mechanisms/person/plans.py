"""The plans that protect a person."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import check_whole
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies, CappedTriangles, triangles_of
from hushgraph.mechanisms.person.climb import lowest_solved
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles
from hushgraph.mechanisms.person.cuts import capped_cuts, cut_noise
from hushgraph.mechanisms.person.degrees import capped_distribution, capped_stars
from hushgraph.mechanisms.person.summary import capped_summary
from hushgraph.mechanisms.person.tables import capped_table, require_enough_people
from hushgraph.mechanisms.plans import Plan, Request
from hushgraph.privacy.guarantee import Cost
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import DiscreteGaussian
from hushgraph.privacy.units import PERSON, Unit
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.releases.sets import Partition
from hushgraph.results.summary import Summary
from hushgraph.results.table import GroupTable

_MOST_DEGREE = 10**12
_FEW_TRIANGLES = 2_000_000  # so few that it is not worth a closer bound
_LEAST_CLIMB_SHARE = Fraction(14, 100)  # that of the triangles in a summary
_BYTES_A_NODE, _BYTES_A_TIE, _BYTES_A_LISTED_TRIANGLE, _BYTES_A_CELL = 120, 140, 90, 2000


def plan_edges(request: Request, max_degree: int | None = None) -> Plan[Estimate]:
    """Plan `capped_edges`."""
    return _plan(capped_edges, request, max_degree, hides_nodes=True)


def plan_triangles(request: Request, max_degree: int | None = None) -> Plan[Estimate]:
    """Plan `capped_triangles`."""
    return _plan(capped_triangles, request, max_degree, hides_nodes=True, triangles=True)


def plan_stars(request: Request, k: int, max_degree: int | None) -> Plan[Estimate]:
    """Plan `capped_stars`."""
    count = partial(capped_stars, k=k)
    return _plan(count, request, max_degree, hides_nodes=True, title=f"{k}-stars")


def plan_distribution(request: Request, max_degree: int | None = None) -> Plan[DegreeDistribution]:
    """Plan `capped_distribution`."""
    return _plan(capped_distribution, request, max_degree)


def plan_summary(request: Request, max_degree: int | None = None) -> Plan[Summary]:
    """Plan `capped_summary`."""
    return _plan(capped_summary, request, max_degree, triangles=True)


def plan_table(
    request: Request,
    parts: Partition,
    max_degree: int | None,
    share: Fraction,
    directed: bool,
    earlier_caps: Floats | None,
) -> Plan[GroupTable]:
    """Plan `capped_table` at a share of ε, unless it would be all noise."""
    (names, group_of), unit = parts, _unit(request)
    require_enough_people(
        int(parts.sizes.sum()), len(names), request.epsilon, share / (1 + directed)
    )
    table = partial(capped_table, names=names, group_of=group_of, unit=unit)
    table = partial(table, directed=directed, earlier_caps=earlier_caps)
    return _plan(table, request.share(share), max_degree, unit=unit, cells=len(names) ** 2)


def plan_cuts(request: Request, sets: list[Ints], max_degree: int | None) -> Plan[list[Estimate]]:
    """Plan `capped_cuts`."""
    _check(max_degree)
    unit = _unit(request)
    noise = cut_noise(request.size, request.epsilon, request.delta, len(sets), max_degree)
    delta = request.delta if isinstance(noise.draws, DiscreteGaussian) else Fraction(0)
    cuts = partial(capped_cuts, sets=sets, unit=unit, noise=noise)
    return _plan(cuts, request, max_degree, delta=delta, unit=unit, title=f"{len(sets)} cuts")


def _plan(
    mechanism: Callable[..., Any],
    request: Request,
    max_degree: int | None,
    *,
    delta: Fraction = Fraction(0),
    unit: Unit = PERSON,
    triangles: bool = False,
    cells: int = 0,
    **fields: Any,
) -> Plan[Any]:
    _check(max_degree)
    bound = None if max_degree is None else int(max_degree)

    def memory(graph: Graph) -> float:
        listed = _most_listed(graph, request.epsilon, bound) if triangles else 0
        usual = _BYTES_A_NODE * graph.size + _BYTES_A_TIE * graph.edge_count
        return usual + _BYTES_A_LISTED_TRIANGLE * listed + _BYTES_A_CELL * cells

    return Plan(
        Cost(request.epsilon, delta),
        lambda graph, job: mechanism(graph, request.epsilon, job, max_degree=bound),
        unit,
        memory=memory,
        trial=partial(_load_kernels, triangles),
        **fields,
    )


def _check(max_degree: object) -> None:
    if max_degree is not None:
        check_whole("max_degree", max_degree, 1, _MOST_DEGREE)


def _unit(request: Request) -> Unit:
    """Steps so fine that rounding weights to them is small beside the solver's tolerance."""
    return Unit.weighted(request.max_weight, Fraction(1), 2**16)._replace(protect=PERSON.protect)


def _most_listed(graph: Graph, epsilon: Fraction, max_degree: int | None) -> int:
    """A bound on the triangles among people over a cap, who are many if the cap is low."""
    triangles, climb = triangles_of(graph, keep=True), epsilon * _LEAST_CLIMB_SHARE
    if triangles.total <= _FEW_TRIANGLES:
        return triangles.total
    cap = math.comb(max_degree, 2) if max_degree else lowest_solved(triangles, climb)
    over = triangles.loads[triangles.loads > cap]
    return min(int(over.sum()) // 3, math.comb(len(over), 3))


def _load_kernels(triangles: bool, _: Graph, job: Job) -> None:
    """Run every kernel on a clique in which all are over the cap, as a real run may or may not."""
    clique = Graph.from_pairs(5, *np.triu_indices(5, 1))
    ties = CappedTies(clique.size, clique.low, clique.high)
    for count in (ties, CappedTriangles(clique)) if triangles else (ties,):
        count.bounds(np.ones(1))
        count.at(1)
    capped_distribution(clique, Fraction(1), job, 2)
