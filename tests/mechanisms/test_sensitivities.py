"""Each privacy argument's conditions, on all neighbouring small graphs, and each split of ε."""

from fractions import Fraction

import numpy as np
import pytest
from graphs import all_matrices, from_matrix, neighbouring_indices

import hushgraph as hg
from hushgraph.kernels.cores import h_indices
from hushgraph.kernels.sparse import Adjacency, lower_neighbours, neighbours
from hushgraph.mechanisms.cores.client import levels_a_group
from hushgraph.mechanisms.cycles.client import statistic_and_bound
from hushgraph.mechanisms.cycles.statistics import exact_four_cycles, path_bound
from hushgraph.mechanisms.degrees.central import stars_and_bound
from hushgraph.mechanisms.degrees.statistics import exact_stars
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise

SIZE = 5
GRAPHS = [from_matrix(matrix) for matrix in all_matrices(SIZE)]
WITHOUT, WITH = np.array(neighbouring_indices(SIZE)).T


def assert_smooth(values, bounds, unit):
    values, bounds = np.array(values), np.array(bounds)
    moves, least = np.abs(values[WITH] - values[WITHOUT]), np.minimum(bounds[WITH], bounds[WITHOUT])
    assert (moves <= least + 1e-9).all()
    assert np.isclose(moves, least)[moves > 0].any()
    assert 0 < np.abs(bounds[WITH] - bounds[WITHOUT]).max() <= unit + 1e-9


@pytest.mark.parametrize(("k", "cap"), [(2, 2), (2, 4), (3, 2), (3, 3), (3, 4), (4, 3), (4, 4)])
def test_stars(k, cap):
    from math import comb

    counts, bounds = zip(*(stars_and_bound(graph, k, cap) for graph in GRAPHS), strict=True)
    assert_smooth(counts, bounds, 2 * comb(cap - 1, k - 2))
    for graph, count in zip(GRAPHS, counts, strict=True):
        assert graph.degrees.max() > cap or count == exact_stars(graph, k)


def test_central_four_cycles():
    assert_smooth(list(map(exact_four_cycles, GRAPHS)), list(map(path_bound, GRAPHS)), SIZE - 2)


@pytest.mark.parametrize("seed", range(4))
def test_cycle_counts_whatever_the_rows_hold(seed):
    rows = np.zeros((SIZE, 8), dtype=np.uint64)
    rows[:, 0] = np.random.default_rng(seed).integers(2 ** (SIZE if seed else 63), size=SIZE)
    response = RandomizedResponse.at(Fraction(1))
    lists = (lower_neighbours(np.arange(SIZE), graph.low, graph.high) for graph in GRAPHS)
    values, bounds, units = zip(
        *(statistic_and_bound(owned, rows, response) for owned in lists), strict=True
    )
    assert len(set(units)) == 1
    assert_smooth(values, bounds, units[0])
    both = np.array([values, bounds])
    assert (both[:, WITH] != both[:, WITHOUT]).any(axis=0).sum(axis=1).max() == 1


def test_the_sums_behind_a_cycle_bound_are_exact():
    """Any rounding in them would depend on the order of their terms."""
    rng, size = np.random.default_rng(0), 512
    rows = rng.integers(2**64, size=(size, 8), dtype=np.uint64)
    starts = np.cumsum([0, *range(size)])
    response = RandomizedResponse.at(Fraction(1))
    forward, shuffled = (
        statistic_and_bound(
            Adjacency(starts, np.hstack(list(map(order, range(size))))), rows, response
        )[1]
        for order in (np.arange, rng.permutation)
    )
    assert np.array_equal(forward, shuffled)


@pytest.mark.parametrize("values", [[9] * 5, [-3, 0, 1, 2, 3], [2, 2, 1, 4, 2**31 - 1]])
def test_h_indices_whatever_is_announced(values):
    values = np.array(values)
    indices = np.array([h_indices(*neighbours(SIZE, g.low, g.high), values) for g in GRAPHS])
    plain = [(all_matrices(SIZE) @ (values >= h) >= h) * h for h in range(SIZE)]
    assert (indices == np.max(plain, axis=0)).all()
    moves = np.abs(indices[WITH] - indices[WITHOUT])
    assert (moves.max(), moves.sum(axis=1).max()) == (1, 2)


def test_tails_move_by_two_in_all():
    tails = np.array([hg.degree_distribution(graph, epsilon=1e6).tails for graph in GRAPHS])
    assert np.abs(tails[WITH] - tails[WITHOUT]).sum(axis=1).max() == 2


@pytest.fixture
def draws(monkeypatch):
    """The ε that each draw of noise would cost at a sensitivity of 1, in order."""
    costs = []

    def record(owner, method, cost):
        original = getattr(owner, method)

        def recording(self, *arguments):
            costs.append(cost(self))
            return original(self, *arguments)

        monkeypatch.setattr(owner, method, recording)

    record(DiscreteLaplace, "sample", lambda noise: 1 / noise.scale)
    record(SmoothNoise, "release", lambda noise: noise.epsilon)
    record(RandomizedResponse, "flips", lambda r: np.log(float(1 / r.flip_probability - 1)))
    return costs


@pytest.mark.parametrize(
    ("name", "options", "sensitivities"),
    [
        ("edges", {}, [1]),
        ("edges", {"model": "local"}, [1]),
        ("degrees", {}, [2]),
        ("degree_distribution", {}, [2]),
        ("degree_distribution", {"model": "local"}, [2]),
        ("stars", {}, [1, 1]),
        ("stars", {"k": 8}, [1, 2]),
        ("stars", {"model": "local"}, [2]),
        ("transitivity", {}, [1, 1, 1, 1]),
        ("transitivity", {"model": "local", "rounds": 1}, [1, 2]),
        ("transitivity", {"model": "local", "rounds": 2}, [1, 1, 255, 2]),
        ("summary", {}, [1, 2, 1, 1, 1, 1]),
        ("summary", {"model": "local"}, [1, 1, 255, 2]),
        ("four_cycles", {}, [198, 1]),
        ("four_cycles", {"model": "local", "rounds": 1}, [1]),
        ("four_cycles", {"model": "local", "rounds": 2}, [1, 1]),
        ("core_numbers", {"model": "local"}, [2, 2]),
        ("core_numbers", {"epsilon": 12}, [2, 2, 2, 2]),
        ("densest_subgraph", {}, [2, 2, 1, 1]),
        ("densest_subgraph", {"model": "local"}, [2, 2, 2, 1]),
    ],
)
def test_the_shares_add_up(name, options, sensitivities, draws):
    options = {"epsilon": 1.5, "insecure_seed": hg.InsecureSeed(0), **options}
    getattr(hg, name)(hg.lookalike(200, 4, 0.2), **options)
    spent = sum(cost * moved for cost, moved in zip(draws, sensitivities, strict=True))
    if 255 in sensitivities:
        # Two rounds leave the earlier end's 2% unspent.
        spent += (draws[0] + draws[1] + 255 * draws[2]) * 2 / 98
    assert spent == pytest.approx(options["epsilon"], rel=1e-12)


def test_levels_stay_within_their_rounds(draws):
    hg.core_numbers(hg.lookalike(50, 8, 0.2), epsilon=10**6, method="levels")
    rounds = levels_a_group(50) ** 2
    assert 20 < len(draws) <= rounds
    assert set(draws) == {Fraction(10**6, 2 * rounds)}
