"""Questions that are known beforehand, answered with noise on the answers alone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.cuts.mechanisms.grid import Grid, checked_max_weight, summed
from hushgraph.cuts.mechanisms.request import BYTES_A_TIE
from hushgraph.cuts.mechanisms.workload import compile_cuts, memberships, most_crossed, true_cuts
from hushgraph.cuts.releases.base import Answer, Cells
from hushgraph.cuts.releases.rounding import rounded_answer, rounded_cells
from hushgraph.cuts.releases.sets import Groups, Labels, node_sets, partition
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph, check_graph
from hushgraph.privacy.calibration import gaussian_variance
from hushgraph.privacy.guarantee import Amount, exact_delta, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace
from hushgraph.privacy.spending import Budget, Needs, spend
from hushgraph.results.table import GroupTable


def group_table(
    graph: Graph,
    groups: Groups,
    *,
    epsilon: Amount,
    max_weight: float | None = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> GroupTable:
    """Count the ties between each two groups, and inside each, privately and without bias.

    ``groups`` maps labels to groups, and must be public. People in no group are left out. With
    ``max_weight`` the cells are sums of weights, each pair's clipped to it.

    Privacy
    -------
    Pure ε. Groups are disjoint, so a pair lies in one unordered cell at most, and moves it by up to
    ``top`` steps. Each unordered cell gets one discrete Laplace draw of scale top/ε, which both of
    its places in the matrix show.
    """
    check_graph(graph)
    exact = exact_epsilon(epsilon)
    grid = Grid.of(checked_max_weight(graph, max_weight), exact, _steps(graph.size))
    names, group_of = partition(graph.roster, groups)
    noise = DiscreteLaplace(grid.top / exact)
    privacy, source = spend(
        "group table",
        epsilon=exact,
        model="central",
        nodes=graph.node_source,
        max_weight=grid.max_weight,
        ledger=ledger,
        insecure_seed=insecure_seed,
        needs=Needs(table_bytes(graph, len(names))),
    )
    side = len(names) + 1  # the last group is that of the people in none
    first, second = group_of[graph.low], group_of[graph.high]
    places = np.minimum(first, second) * side + np.maximum(first, second)
    cells = summed(side * side, places, grid.steps(graph, source)).reshape(side, side)[:-1, :-1]
    upper = np.triu_indices(len(names))
    values = np.empty(cells.shape)
    noisy = cells[upper] + noise.sample(len(upper[0]), source.child("cells"))
    values[upper] = values.T[upper] = noisy * grid.step
    errors = np.full(cells.shape, grid.step * math.sqrt(noise.variance))
    table = Cells(values, errors, partial(_width, noise, grid.step))
    if grid.max_weight is not None:
        sizes = np.bincount(group_of, minlength=side)[:-1].astype(float)
        table = rounded_cells(table, sizes, grid.step)
    return GroupTable(names, table.values, table.std_errors, privacy, None, table.half_width)


def table_bytes(graph: Graph, groups: int) -> int:
    """The most memory that `group_table` takes."""
    return BYTES_A_TIE * graph.edge_count + 100 * (groups + 1) ** 2


def answer_cuts(
    graph: Graph,
    sets: Iterable[Labels],
    *,
    epsilon: Amount,
    delta: Amount = 0.0,
    max_weight: float | None = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> list[Estimate]:
    """Count the ties that leave each of the public sets, privately and without bias.

    A ``delta`` is spent only if it lowers the error, which it does where many sets overlap.

    Privacy
    -------
    Let c be the most sets that any one pair of nodes crosses, which follows from the sets alone. A
    pair then moves up to c answers by up to ``top`` steps each. Either each answer gets discrete
    Laplace noise of scale c·top/ε, for pure ε, or discrete Gaussian noise for L2 sensitivity
    √c·top, for (ε, δ). The one with less variance is taken, which is again a public choice.
    """
    check_graph(graph)
    exact, slack = exact_epsilon(epsilon), exact_delta(delta)
    grid = Grid.of(checked_max_weight(graph, max_weight), exact, _steps(graph.size))
    if not (found := node_sets(graph.roster, sets)):
        raise InputError("There are no sets to answer. Give a list such as [['ada', 'bo']].")
    rows = memberships(graph.size, found)
    noise = _least_noise(exact, slack, grid.top, max(most_crossed(rows), 1))
    privacy, source = spend(
        f"{len(found)} cuts",
        epsilon=exact,
        delta=slack if isinstance(noise, DiscreteGaussian) else Fraction(0),
        model="central",
        nodes=graph.node_source,
        max_weight=grid.max_weight,
        ledger=ledger,
        insecure_seed=insecure_seed,
        needs=Needs(BYTES_A_TIE * graph.edge_count, trial=lambda *_: compile_cuts(rows)),
    )
    cuts = true_cuts(graph, rows, grid.steps(graph, source))[: len(found)]
    values = (cuts + noise.sample(len(found), source.child("cuts"))) * grid.step
    error = grid.step * math.sqrt(noise.variance)
    width = partial(_width, noise, grid.step) if isinstance(noise, DiscreteLaplace) else None

    def estimate(value: float, pairs: int) -> Estimate:
        answer = Answer(value, error, width) if pairs else Answer(0.0, 0.0)
        if grid.max_weight is not None:
            answer = rounded_answer(answer, pairs, grid.step)
        return Estimate(answer.value, answer.std_error, privacy, None, answer.half_width)

    return [
        estimate(value, len(nodes) * (graph.size - len(nodes)))
        for nodes, value in zip(found, values.tolist(), strict=True)
    ]


def _steps(size: int) -> int:
    """One draw covers up to size²/2 pairs, whose roundings must stay small beside it."""
    return max(2**16, 4 * size)


def _least_noise(
    epsilon: Fraction, delta: Fraction, top: int, crossed: int
) -> DiscreteLaplace | DiscreteGaussian:
    laplace = DiscreteLaplace(crossed * top / epsilon)
    if delta and (variance := gaussian_variance(epsilon, delta, top, crossed)) < laplace.variance:
        return DiscreteGaussian(variance)
    return laplace


def _width(noise: DiscreteLaplace, step: float, *cell_and_level: float) -> float:
    return step * noise.half_width(cell_and_level[-1])
