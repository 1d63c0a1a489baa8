"""The capped counts are those of the linear program, and one person moves them by the cap."""

import numpy as np
import pytest
from graphs import awkward_graphs, from_matrix, random_matrix
from people import all_graphs, plain_capped, ties_of, triangles_of, widest_move

from hushgraph import lookalike
from hushgraph.mechanisms.person.capped import TOLERANCE, CappedTies, CappedTriangles
from hushgraph.mechanisms.person.degrees import count_stars, count_tails, star_sensitivity
from hushgraph.privacy.randomness import KeyedFunction

GRAPHS = {
    "skewed": lookalike(150, 8, 0.4),
    "dense": from_matrix(random_matrix(25, 0.6)),
    "path": from_matrix(np.eye(201, k=1)),
    "star": awkward_graphs(large=False)["star"],
    "no ties": awkward_graphs(large=False)["no ties"],
}


def ties(graph, weights=None):
    return CappedTies(graph.size, graph.low, graph.high, weights)


def check(count, caps, plain):
    lower, upper = count.bounds(np.array(caps, dtype=float))
    for cap, low, high in zip(caps, lower, upper, strict=True):
        best = plain(cap)
        assert best - float(TOLERANCE) * cap - 1e-6 <= count.at(cap) <= best + 1e-6
        assert low - 1e-6 <= best <= high + 1e-6


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_counts_and_their_cheap_bounds_agree_with_a_plain_program(graph):
    pairs, triples = ties_of(graph), triangles_of(graph)
    check(ties(graph), [1, 2, 5, 13, 200], lambda cap: plain_capped(graph.size, pairs, cap))
    check(
        CappedTriangles(graph), [1, 6, 40, 999], lambda cap: plain_capped(graph.size, triples, cap)
    )
    weights = np.random.default_rng(0).integers(0, 2**17, graph.edge_count)
    check(
        ties(graph, weights),
        [2**16, 2**19],
        lambda cap: plain_capped(graph.size, pairs, cap, weights),
    )


@pytest.fixture(scope="module")
def on_five():
    return all_graphs(5)


@pytest.mark.parametrize("make", [ties, CappedTriangles])
def test_one_person_moves_a_computed_count_by_the_cap_and_its_tolerance(on_five, make):
    counts = list(map(make, on_five))
    for cap in (1, 2, 3):
        assert cap <= widest_move([count.at(cap) for count in counts], 5) <= (1 + TOLERANCE) * cap


def test_one_person_moves_a_weighted_count_by_the_cap_and_its_tolerance(on_five):
    weights = np.random.default_rng(1).integers(1, 1000, (5, 5))
    values = [ties(graph, weights[graph.low, graph.high]).at(900) for graph in on_five]
    assert 900 <= widest_move(values, 5) <= (1 + TOLERANCE) * 900


def test_one_person_moves_the_tails_and_the_stars_by_their_sensitivities(on_five):
    for cap in (1, 2, 3):
        assert cap < widest_move([count_tails(graph, cap) for graph in on_five], 5) <= 2 * cap
    for cap, k in ((2, 2), (3, 2), (3, 3), (4, 2)):
        move = widest_move([count_stars(graph, cap, k) for graph in on_five], 5)
        assert star_sensitivity(cap, k) / 3 < move <= star_sensitivity(cap, k)


def test_the_tails_and_the_stars_keep_their_sensitivities_where_changes_can_spread():
    generator, widest = np.random.default_rng(2), 0
    for trial in range(400):
        matrix, cap = random_matrix(40, generator.uniform(0.03, 0.2), trial), 2 + trial % 3
        person, pair = generator.integers(40), []
        for _ in range(2):
            matrix[person] = matrix[:, person] = generator.random(40) < generator.random()
            pair.append(from_matrix(matrix))
        tails, stars = zip(
            *((count_tails(g, cap), count_stars(g, cap, 2)) for g in pair), strict=True
        )
        widest = max(widest, np.abs(tails[0] - tails[1]).sum() / cap)
        assert abs(stars[0] - stars[1]) <= star_sensitivity(cap, 2)
    assert 1.5 < widest <= 2


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_the_tails_are_those_of_one_pass_over_all_ties_in_the_public_order(graph):
    order = np.argsort(KeyedFunction(bytes(32))(graph.low.astype(np.int64) << 32 | graph.high))
    for cap in (1, 5, 14, 999):
        kept = np.zeros(graph.size, dtype=int)
        for ends in np.column_stack([graph.low, graph.high])[order]:
            kept[ends] += kept[ends].max() < cap
        assert count_tails(graph, cap).tolist() == [(kept > d).sum() for d in range(cap)]


def test_people_without_ties_have_no_part_in_a_count():
    graph = GRAPHS["skewed"]
    padded = type(graph).from_pairs(3 * graph.size, 3 * graph.low + 1, 3 * graph.high + 1)
    assert count_stars(graph, 6, 2) == count_stars(padded, 6, 2)
    assert ties(graph).at(6) == ties(padded).at(6)
