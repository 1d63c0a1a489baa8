"""Errors and intervals with each person protected. False alarms: under 1 in 1,000 for each test."""

import dataclasses
import math
from functools import partial

import numpy as np
import pytest
from people import plain_capped, ties_of

import hushgraph as hg
from hushgraph.evaluation.lookalike import lookalike_with_communities

pytestmark = pytest.mark.statistical

SMALL = hg.lookalike(120, 8, 0.4)


@pytest.mark.parametrize(
    ("statistic", "goal"),
    [("edges", 0.025), ("triangles", 0.09), ("stars", 0.2), ("transitivity", 0.35)],
)
def test_a_chosen_cap_gives_a_small_error_and_an_interval_for_the_capped_value(statistic, goal):
    graph = hg.lookalike(3000, 8, 0.3)
    (row,) = hg.evaluate(graph, statistic, protect="person", epsilons=[1], trials=60)
    assert row["median_error"] < goal
    assert row["coverage"] > 0.8


@pytest.mark.parametrize(
    ("function", "sensitivity"),
    [(hg.edges, 5 * 129 / 128), (hg.triangles, 10 * 129 / 128), (hg.stars, 2 * 5 * 4)],
)
def test_a_given_cap_leaves_all_of_epsilon_to_the_answer(function, sensitivity):
    ring = hg.as_graph(
        [(a, (a + step) % 30) for a in range(30) for step in (1, 2)], nodes=range(30)
    )
    seed, truth = hg.InsecureSeed(0), function(ring, epsilon=1e9).value
    results = [
        function(ring, epsilon=2, protect="person", max_degree=5, insecure_seed=seed)
        for _ in range(1000)
    ]
    errors, deviation = np.array([r.value - truth for r in results]), math.sqrt(2) * sensitivity / 2
    assert results[0].std_error == pytest.approx(deviation, rel=1e-3)
    assert errors.std() == pytest.approx(deviation, rel=0.15)
    assert abs(errors.mean()) < 4 * deviation / math.sqrt(1000)


def test_the_degree_distribution_is_near_the_true_one():
    graph, seed = hg.lookalike(10_000, 6, 0.2), hg.InsecureSeed(0)
    truth, distances = np.cumsum(np.bincount(graph.degrees, minlength=graph.size)), []
    for _ in range(9):
        found = hg.degree_distribution(graph, epsilon=1, protect="person", insecure_seed=seed)
        assert found.values.sum() == graph.size
        assert found.at_least(found.cap + 1).value == 0
        distances.append(np.abs(np.cumsum(found.values) - truth[: len(found.values)]).max())
    assert np.median(distances) < 0.05 * graph.size


def test_a_table_of_4_groups_among_20_000_people_is_within_5_percent():
    graph, seed = hg.lookalike(20_000, 14, 0.2), hg.InsecureSeed(0)
    groups = {node: node % 4 for node in graph.nodes}
    truth = hg.group_table(graph, groups, epsilon=1e9).values
    errors = [
        hg.group_table(graph, groups, epsilon=1, protect="person", insecure_seed=seed).values
        - truth
        for _ in range(11)
    ]
    assert np.median([np.triu(np.abs(error)).sum() for error in errors]) < 0.05 * graph.edge_count


def test_dense_groups_are_not_cut_down_to_the_size_of_sparse_links():
    graph, communities = lookalike_with_communities(3000, 45, 0.45, seed=0)
    table = partial(
        hg.group_table, graph, dict(enumerate(communities % 5)), insecure_seed=hg.InsecureSeed(0)
    )
    inside = [np.trace(table(epsilon=1, protect="person").values) for _ in range(9)]
    assert np.median(inside) > 0.85 * np.trace(table(epsilon=1e9).values)


@pytest.mark.parametrize("max_weight", [None, 2.5])
def test_cells_and_cuts_cover_the_capped_sums_of_their_own_ties(max_weight):
    weights = np.random.default_rng(0).exponential(2, SMALL.edge_count)
    graph, sides = dataclasses.replace(SMALL, weights=weights), ties_of(SMALL) % 4
    clipped = np.minimum(weights, max_weight) if max_weight else np.ones(len(weights))
    options = {"epsilon": 300, "protect": "person", "max_degree": 2, "max_weight": max_weight}
    options["insecure_seed"] = hg.InsecureSeed(0)
    table = hg.group_table(graph, {n: n % 4 for n in graph.nodes if n % 4 < 3}, **options)
    asked = [(cell, (np.sort(sides) == [a, b]).all(axis=1)) for a, b, cell in table.cells()]
    cuts = hg.answer_cuts(graph, [range(side, 120, 4) for side in range(2)], **options)
    asked += [(cut, (sides == side).sum(axis=1) == 1) for side, cut in enumerate(cuts)]
    for answer, own in asked:
        assert answer.cap == 2 * (max_weight or 1)
        low, high = answer.interval(1 - 1e-5)
        capped = plain_capped(graph.size, ties_of(graph)[own], answer.cap, clipped[own])
        assert low <= capped <= high < min(low + 0.4 * answer.cap, clipped[own].sum())
