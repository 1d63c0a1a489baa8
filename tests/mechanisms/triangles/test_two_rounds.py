import itertools
from fractions import Fraction

import numpy as np
import pytest
from graphs import clique, empty, from_matrix, pack, plain_triangles, random_matrix
from hypothesis import given
from hypothesis import strategies as st

import hushgraph as hg
from hushgraph.kernels.sparse import Adjacency, lower_neighbours
from hushgraph.mechanisms.local import pair_bits
from hushgraph.mechanisms.local.pair_bits import DerivedBits
from hushgraph.mechanisms.triangles import client
from hushgraph.mechanisms.triangles.broadcast import Broadcast, PairSample, StoredBits
from hushgraph.mechanisms.triangles.client import (
    TwoRoundParameters,
    randomize_counts,
    statistic_and_bound,
)
from hushgraph.privacy.randomness import Randomness

ONE = Fraction(1)


@pytest.fixture(params=["tight", "loose"])
def bounds(request, monkeypatch):
    if request.param == "loose":
        monkeypatch.setattr(client, "MAX_NODES_FOR_TIGHT_BOUNDS", 0)
    return request.param


def owned_by(matrix):
    graph = from_matrix(matrix)
    return lower_neighbours(np.arange(graph.size), graph.low, graph.high)


def one_list(members):
    return Adjacency(np.array([0, len(members)]), np.array(members, dtype=np.int32))


def stored(noisy):
    return StoredBits(pack(noisy).full_rows(np.arange(len(noisy))))


def all_present(size):
    return np.full(size, 255, dtype=np.uint8)


@given(st.fractions(Fraction(1, 10**6), 1000), st.integers(0, 10**8))
def test_the_shares_add_up_to_epsilon(epsilon, size):
    plan = TwoRoundParameters(size, epsilon)
    shares = [
        plan.bits_epsilon,
        client.EARLIER_END_SHARE * epsilon,
        255 / plan.load_noise.scale,
        plan.count_noise.epsilon,
    ]
    assert sum(shares) == epsilon == sum(part.epsilon for parts in plan.rounds for part in parts)
    assert min(shares) > 0


@pytest.mark.parametrize("max_download", [None, 4000, 700 * 3])
@pytest.mark.parametrize("density", [0.03, 0.7])
def test_values_and_bounds_match_their_definitions(bounds, max_download, density):
    size, generator = 700, np.random.default_rng(0)
    ties, noisy = random_matrix(size, density, 1), random_matrix(size, 0.4, 2)
    plan = TwoRoundParameters(size, ONE, max_download)
    weights = (generator.random(size) < 0.9).astype(np.uint8)
    offsets = generator.integers(1000, size=size)
    values, found = statistic_and_bound(
        0, owned_by(ties), plan, Broadcast(weights, offsets, stored(noisy))
    )

    flip = float(plan.response.flip_probability)
    groups = np.add.outer(np.arange(size) // 8, np.arange(size) // 8)
    for node in [*range(0, size, 23), 1, 2, 63, 64, 65, 511, 512, 513, size - 1]:
        stride = plan.strides(np.array([node]))[0]
        read = ((groups - offsets[node]) % stride == 0) * np.outer(weights, weights)
        terms = (read * (noisy - flip) / (1 - flip) * (1 - np.eye(size)))[:node, :node]
        own = ties[node, :node] * weights[:node]
        assert values[node] == pytest.approx(own @ terms @ own / 2, abs=1e-8)
        if bounds == "tight":
            assert found[node] == pytest.approx(np.abs(own @ terms).max(initial=0), abs=1e-8)
        else:
            assert found[node] == np.bincount(np.flatnonzero(own) // 8 % stride, minlength=1).max()


@pytest.mark.parametrize("max_download", [None, 300])
@pytest.mark.parametrize("lie", ["random", "full", "empty", "some absent"])
def test_on_all_neighbouring_lists_the_bound_is_true_and_smooth(bounds, max_download, lie):
    """The collector may send any noisy graph."""
    candidates = [0, 1, 9, 17, 18, 40, 65, 98]
    noisy = random_matrix(100, {"full": 1, "empty": 0}.get(lie, 0.5))
    weights = all_present(100) * (np.arange(100) % 3 != (0 if lie == "some absent" else 3))
    plan, briefing = (
        TwoRoundParameters(100, ONE, max_download),
        Broadcast(weights, np.array([2]), stored(noisy)),
    )
    results = {
        subset: np.ravel(statistic_and_bound(99, one_list(subset), plan, briefing))
        for length in range(9)
        for subset in itertools.combinations(candidates, length)
    }
    moves = []
    for subset, (value, bound) in results.items():
        for member in subset:
            other_value, other_bound = results[tuple(node for node in subset if node != member)]
            assert abs(value - other_value) <= min(bound, other_bound) + 1e-12
            assert abs(bound - other_bound) <= 1 + 1e-12
            moves.append(abs(value - other_value))
    assert max(moves) > 0


def test_over_all_offsets_the_samples_add_up_to_the_whole_count(bounds):
    ties = random_matrix(200, 0.3)
    plan, members = TwoRoundParameters(200, Fraction(200), 700), np.flatnonzero(ties[199])
    (stride,) = plan.strides(np.array([199]))
    briefings = [Broadcast(all_present(200), np.array([at]), stored(ties)) for at in range(stride)]
    total = sum(
        statistic_and_bound(199, one_list(members), plan, briefing)[0][0] for briefing in briefings
    )
    assert stride > 3
    assert total == pytest.approx(plain_triangles(ties) - plain_triangles(ties[:199, :199]))


@pytest.mark.parametrize("max_download", [None, 9000, 1800])
def test_a_device_reports_from_its_download_what_a_block_does_from_the_whole(bounds, max_download):
    ties, noisy = random_matrix(600, 0.1, 1), random_matrix(600, 0.4, 2)
    plan, owned, collected = TwoRoundParameters(600, ONE, max_download), owned_by(ties), pack(noisy)
    whole = stored(noisy)
    for node in [0, 1, 7, 8, 9, 300, 511, 512, 513, 599]:
        (stride,) = plan.strides(np.array([node]))
        sample = PairSample.of(collected, node, stride, node % stride)
        reports = [
            randomize_counts(
                node,
                owned.block(node, node + 1),
                plan,
                Broadcast(all_present(node), np.array([sample.offset]), pairs),
                Randomness(b""),
            )
            for pairs in (sample, whole)
        ]
        assert np.array_equal(*reports)


@pytest.mark.parametrize("max_download", [None, 900, 901, 1500, 5000, 5900, 6000])
def test_no_download_exceeds_the_bound(max_download):
    plan, noisy = TwoRoundParameters(300, ONE, max_download), pack(random_matrix(300, 0.4))
    sizes = [
        len(PairSample.of(noisy, node, stride, offset).content) + node
        for node, stride in enumerate(plan.strides(np.arange(300)))
        for offset in range(min(stride, 80))
    ]
    download = max(map(plan.rounds[1][0].broadcast_size, range(300)))
    assert 0.5 * download < max(sizes) + 4 <= download
    assert download <= (max_download or 300**2 / 16 + 1.5 * 300)


def test_a_sample_of_the_wrong_size_is_refused_before_it_is_read():
    with pytest.raises(hg.InputError, match="wrong size"):
        PairSample(100, 1, 0, np.zeros(5, dtype=np.uint8))


@pytest.mark.statistical
def test_derived_bits_are_the_ties_flipped_at_the_rate_and_never_redrawn():
    """The bounds are 4 standard errors wide."""
    ties, response = random_matrix(500, 0.5), TwoRoundParameters(500, ONE).response
    derived = DerivedBits(owned_by(ties), response, Randomness(b"").function())
    later, earlier = np.tril_indices(500, -1)
    keys, truth = later << 32 | earlier, ties[later, earlier] > 0
    bits = derived.bits(keys, np.arange(500))
    assert np.array_equal(derived.bits(keys[::-5].copy(), np.ones(len(keys) // 5, int)), bits[::-5])
    for side in (truth, ~truth):
        rate = np.mean(bits[side] != truth[side])
        assert rate == pytest.approx(float(response.flip_probability), abs=0.008)


@pytest.mark.parametrize("cells_at_once", [1, 1000, 10**6])
def test_derived_bits_are_the_same_by_the_list_and_by_the_pair(cells_at_once, monkeypatch):
    ties = random_matrix(900, 0.01)
    for hub in (300, 700, 850, 899):
        ties[hub] = ties[:, hub] = random_matrix(900, 0.6, hub)[hub]
    owned, response = owned_by(ties), TwoRoundParameters(900, ONE).response
    derived = DerivedBits(owned, response, Randomness(b"").function())
    monkeypatch.setattr(pair_bits, "_CELLS_AT_ONCE", cells_at_once)
    later, earlier = np.tril_indices(900, -1)
    noisy = np.zeros((900, 900))
    noisy[later, earlier] = derived.bits(later << 32 | earlier, np.arange(900))
    plain = ((np.tril(ties) @ noisy) * np.tril(ties)).sum(axis=1)
    assert np.array_equal(derived.count_inside(owned), plain)
    assert np.array_equal(derived.count_inside(owned.block(700, 851)), plain[700:851])


@pytest.mark.parametrize("size", [0, 1, 2])
@pytest.mark.parametrize("model", ["central", "local"])
def test_too_few_nodes_for_a_triangle_give_exactly_none(size, model):
    estimate = hg.triangles(empty(size), epsilon=1, model=model)
    assert (estimate.value, estimate.std_error) == (0, 0)


@pytest.mark.parametrize("epsilon", [1e-6, 0.01, 50, 1e12])
@pytest.mark.parametrize("model", ["central", "local"])
def test_extreme_epsilons_give_a_finite_answer_near_the_truth(bounds, epsilon, model):
    seed = hg.InsecureSeed(0)
    options = {"model": model, "rounds": 2 if model == "local" else None}
    estimate = hg.triangles(clique(30), epsilon=epsilon, insecure_seed=seed, **options)
    assert abs(estimate.value - 4060) <= 6 * estimate.std_error + 1e-6 < np.inf
    assert estimate.std_error < 20 or epsilon < 1


def test_the_result_does_not_depend_on_the_threads(bounds, monkeypatch):
    graph, results = hg.lookalike(4000, 150, 0.3), []
    for threads in "13":
        monkeypatch.setenv("HUSHGRAPH_THREADS", threads)
        seed = hg.InsecureSeed(4)
        results.append(hg.triangles(graph, epsilon=1, model="local", rounds=2, insecure_seed=seed))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "shuffle"}, "model must be"),
        ({"model": "local", "rounds": 3}, "1 or 2"),
        ({"rounds": 1}, "local model"),
        ({"max_download": 10**6}, "belongs to the local model"),
        ({"model": "local", "rounds": 1, "max_download": 10**6}, "two local rounds"),
        ({"model": "local", "max_download": 89}, "at least 90 for 30 nodes"),
        ({"model": "local", "max_download": float("nan")}, "whole number"),
        ({"insecure_seed": 7}, "InsecureSeed"),
        ({"ledger": "budget.db"}, "Ledger"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(hg.InputError, match=message):
        hg.triangles(clique(30), epsilon=1, **options)


@pytest.mark.parametrize("members", [[], [5, 98]])
@pytest.mark.parametrize("fault", ["few weights", "wide weights", "position", "stride"])
def test_a_briefing_that_does_not_fit_is_refused_whatever_the_ties(bounds, members, fault):
    noisy = pack(random_matrix(100, 0.5))
    sample = PairSample.of(noisy, 98 if fault == "position" else 99, 1 + (fault == "stride"), 0)
    weights = np.ones(99 - (fault == "few weights"), int if fault == "wide weights" else np.uint8)
    with pytest.raises(hg.InputError, match="not made for this node"):
        statistic_and_bound(
            99,
            one_list(members),
            TwoRoundParameters(100, ONE),
            Broadcast(weights, np.zeros(1, int), sample),
        )
