import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from graphs import (
    all_matrices,
    clique,
    contacts_of,
    empty,
    from_matrix,
    noisy_bits,
    pack,
    plain_triangles,
    random_matrix,
)

import hushgraph as hg
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.pair_bits import randomize_pairs
from hushgraph.mechanisms.triangles import one_round_estimator as one_round
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness

RESPONSE = RandomizedResponse.at(Fraction(1))


def count(graph, epsilon=1.0, **options):
    return hg.triangles(graph, epsilon=epsilon, model="local", rounds=1, **options)


def unpack(noisy):
    rows = noisy.full_rows(np.arange(noisy.size)).view(np.uint8)
    return np.unpackbits(rows, axis=1, bitorder="little")[:, : noisy.size]


def test_the_estimate_is_the_sum_over_triples():
    matrix = random_matrix(12, 0.4)
    debiased = (matrix - float(RESPONSE.flip_probability)) / float(RESPONSE.gain)
    triples = itertools.combinations(range(12), 3)
    expected = sum(debiased[i, j] * debiased[j, k] * debiased[i, k] for i, j, k in triples)
    assert one_round.estimate_triangles(pack(matrix), RESPONSE) == pytest.approx(expected)


def test_over_every_outcome_the_estimate_is_unbiased_with_the_stated_variance():
    outcomes = all_matrices(5)
    truth = outcomes[0b1011101111]
    flips = (outcomes != truth).sum(axis=(1, 2)) / 2
    flip, variance = float(RESPONSE.flip_probability), RESPONSE.variance
    chances = flip**flips * (1 - flip) ** (10 - flips)
    values = np.array([one_round.estimate_triangles(pack(seen), RESPONSE) for seen in outcomes])
    squares = (np.triu(truth @ truth, 1) ** 2).sum()
    formula = variance * squares + variance**2 * truth.sum() / 2 * 3 + variance**3 * 10
    assert chances @ values == pytest.approx(plain_triangles(truth))
    assert chances @ (values - plain_triangles(truth)) ** 2 == pytest.approx(formula)
    estimates = [
        one_round._squared_common_neighbours(pack(seen), RESPONSE, np.ones(5)) for seen in outcomes
    ]
    assert chances @ estimates == pytest.approx(squares)


def test_one_tie_changes_one_bit_of_the_transcript():
    matrix = random_matrix(600, 0.1)
    changed = matrix.copy()
    changed[3, 590] = changed[590, 3] = 1 - matrix[3, 590]
    first, second = (
        noisy_bits(contacts_of(from_matrix(ties)), Randomness(b"same")).bands
        for ties in (matrix, changed)
    )
    pairs = zip(first, second, strict=True)
    assert sum(np.bitwise_count(a.words ^ b.words).sum() for a, b in pairs) == 1


def test_no_two_bands_share_their_flips():
    bands = noisy_bits(contacts_of(empty(1536)), Randomness(b"")).bands
    assert len({int(band.words[0, 1]) for band in bands[1:]}) == 2


def test_devices_one_at_a_time_report_their_own_rows():
    matrix = random_matrix(530, 0.2)
    graph = from_matrix(matrix)
    owned = lower_neighbours(np.arange(530), graph.low, graph.high)
    truthful = RandomizedResponse.at(Fraction(50))
    rows = [
        randomize_pairs(node, owned.block(node, node + 1), truthful, Randomness(b"")).row_bytes(
            node
        )
        for node in range(530)
    ]
    assert [len(row) for row in rows] == [math.ceil(node / 8) for node in range(530)]
    assert np.array_equal(unpack(NoisyGraph.from_rows(rows)), matrix)


def test_a_count_above_32_bits_is_right():
    estimate = count(clique(3100), epsilon=50)
    assert math.comb(3100, 3) > 2**32
    assert estimate.value == pytest.approx(math.comb(3100, 3), abs=0.01)


@pytest.mark.parametrize("size", [0, 1, 2])
def test_too_few_nodes_for_a_triangle_give_exactly_none(size):
    estimate = count(empty(size))
    assert (estimate.value, estimate.std_error) == (0, 0)


def test_the_result_does_not_depend_on_the_threads(monkeypatch):
    graph, results = hg.lookalike(1500, 10, 0.3), []
    for threads in "13":
        monkeypatch.setenv("HUSHGRAPH_THREADS", threads)
        results.append(count(graph, insecure_seed=hg.InsecureSeed(4)))
    assert results[0] == results[1]


def test_noise_is_fresh_unless_seeded_and_a_seeded_result_says_so():
    graph = clique(200)
    assert count(graph).value != count(graph).value
    assert count(graph).privacy == hg.Guarantee(1.0, 0.0, "local", "public")
    assert "NOT PRIVATE" in str(count(graph, insecure_seed=hg.InsecureSeed(0)))


def test_a_graph_too_large_for_memory_is_refused_with_the_size_that_fits():
    nobody = np.array([], dtype=np.int32)
    with pytest.raises(hg.InputError, match=r"20,000,000 nodes needs .* would fit [\d,]+ nodes"):
        count(hg.Graph.from_pairs(20_000_000, nobody, nobody))
