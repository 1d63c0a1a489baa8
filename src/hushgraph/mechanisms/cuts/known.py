"""Cuts of sets that are known beforehand, answered with noise on the answers alone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import BYTES_A_TIE, checked_max_weight, fine_unit
from hushgraph.mechanisms.cuts.workload import memberships, most_crossed, true_cuts
from hushgraph.mechanisms.plans import Plan, Request
from hushgraph.mechanisms.releasing import Budget, Planners, release
from hushgraph.mechanisms.statistic import with_shared_help
from hushgraph.privacy.calibration import quietest_noise
from hushgraph.privacy.guarantee import Amount, Cost, Guarantee, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace
from hushgraph.privacy.units import PERSON, TIE, Protect
from hushgraph.results.estimate import Estimate
from hushgraph.results.releases.base import Answer
from hushgraph.results.releases.rounding import rounded_answer
from hushgraph.results.releases.sets import Labels, node_sets


@with_shared_help
def answer_cuts(
    graph: Graph,
    sets: Iterable[Labels],
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    delta: Amount = 0.0,
    max_weight: float | None = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> list[Estimate]:
    """Count the ties that leave each of the public sets, privately and without bias.

    Parameters
    ----------
    $graph
    sets
        Lists of labels, which may overlap. They must be public.
    $epsilon $protect $max_degree
    delta
        It is spent only if it lowers the error, which it does where many sets overlap.
    $max_weight $ledger $insecure_seed

    Returns
    -------
    One `Estimate` for each set. Their guarantee covers all of them together.

    Privacy
    -------
    Let c be the most sets that any one pair of nodes crosses, which follows from the sets alone,
    and w be 1 or ``max_weight``. A pair then moves up to c answers by up to w each. Either each
    answer gets discrete Laplace noise of scale c·w/ε, for pure ε, or discrete Gaussian noise for L2
    sensitivity √c·w, for (ε, δ). The one with less variance is taken, which is again a public
    choice.

    With ``protect="person"`` each cut is a capped count. One person may move every answer by the
    cap, and the noise, again Laplace or Gaussian, allows for that.

    References
    ----------
    Ghosh, Roughgarden and Sundararajan, "Universally Utility-Maximizing Privacy Mechanisms" (2009).
    Canonne, Kamath and Steinke, "The Discrete Gaussian for Differential Privacy" (2020).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> [answer.value for answer in hg.answer_cuts(graph, [[1], [3]], epsilon=100)]
    [2.0, 3.0]
    """
    max_weight = checked_max_weight(graph, max_weight)
    return release("cuts", _CUT_PLANS, **locals())


def _plan_cuts(request: Request, sets: Iterable[Labels] = ()) -> Plan[list[Estimate]]:
    found = _some_sets(request, sets)
    rows, unit = memberships(request.size, found), fine_unit(request)
    noise = quietest_noise(request.epsilon, request.delta, unit.top, max(most_crossed(rows), 1))
    cost = Cost(request.epsilon, request.delta * isinstance(noise, DiscreteGaussian))
    error = unit.step * math.sqrt(noise.variance)
    width = partial(_width, noise, unit.step) if isinstance(noise, DiscreteLaplace) else None

    def estimate(value: float, nodes: Ints, privacy: Guarantee) -> Estimate:
        pairs = len(nodes) * (request.size - len(nodes))
        answer = Answer(value, error, width) if pairs else Answer(0.0, 0.0)
        if unit.max_weight is not None:
            answer = rounded_answer(answer, pairs, unit.step)
        return Estimate(answer.value, answer.std_error, privacy, None, answer.half_width)

    def run(graph: Graph, job: Job) -> list[Estimate]:
        steps = unit.steps(graph.weights, graph.edge_count, job.noise)
        cuts = true_cuts(graph, rows, steps)[: len(found)] + noise.sample(len(found), job.noise)
        values = (cuts * unit.step).tolist()
        return [estimate(*answer, job.privacy) for answer in zip(values, found, strict=True)]

    title = f"{len(found)} cuts"
    return Plan(cost, run, unit, memory=lambda graph: BYTES_A_TIE * graph.edge_count, title=title)


def _plan_capped_cuts(
    request: Request, sets: Iterable[Labels] = (), max_degree: int | None = None
) -> Plan[list[Estimate]]:
    from hushgraph.mechanisms.person import plans as for_people  # cuts of ties need no kernel

    return for_people.plan_cuts(request, _some_sets(request, sets), max_degree)


def _some_sets(request: Request, sets: Iterable[Labels]) -> list[Ints]:
    if not (found := node_sets(request.roster, sets)):
        raise InputError("There are no sets to answer. Give a list such as [['ada', 'bo']].")
    return found


def _width(noise: DiscreteLaplace, step: float, level: float) -> float:
    return step * noise.half_width(level)


_CUT_PLANS: Planners = {
    (TIE, Model.CENTRAL): _plan_cuts,
    (PERSON, Model.CENTRAL): _plan_capped_cuts,
}
