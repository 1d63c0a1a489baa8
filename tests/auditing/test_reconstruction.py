import itertools
import math

import numpy as np
import pytest
from graphs import plain_triangles
from scipy import stats

import hushgraph as hg
from hushgraph.auditing import attackers
from hushgraph.auditing.gray_box import ExactProtocol, GrayBox, graph_0, graph_1, query_graph
from hushgraph.auditing.reconstruction import ceiling, chance_of_recovering


def secret_of(size, seed=0):
    return np.random.default_rng(seed).random((size, size)) < 0.5


class Recording(ExactProtocol):
    def __init__(self):
        self.calls = []

    def randomize(self, node, neighbors, n):
        self.calls.append((node, neighbors.tolist()))
        return super().randomize(node, neighbors, n)


def test_a_query_graph_has_n_times_the_submatrix_sum_in_triangles():
    secret = secret_of(3)
    for bits in itertools.product([False, True], repeat=6):
        rows, columns = np.reshape(bits, (2, 3))
        ties = query_graph(secret, rows, columns)
        assert plain_triangles(ties.astype(float)) == 3 * secret[rows][:, columns].sum()
        # Each view in U ∪ V is the node's view of G₀ or of G₁, as its bit says.
        views = np.where(np.array(bits)[:, None], graph_1(secret)[:6], graph_0(secret)[:6])
        assert (ties[:6] == views).all()


def test_three_submatrix_queries_answer_an_outer_product():
    secret = secret_of(5)
    left, right = attackers.random_queries(5, 30, np.random.default_rng(0))
    answers = GrayBox(ExactProtocol(), secret).outer_products(left, right)
    assert answers.tolist() == [a @ secret @ b for a, b in zip(left, right, strict=True)]


def test_the_secret_is_never_read_after_the_two_runs():
    secret, protocol = secret_of(6), Recording()
    hg.reconstruct(protocol, secret, seed=0)
    runs = [
        (v, np.flatnonzero(g(secret)[v]).tolist()) for g in (graph_0, graph_1) for v in range(12)
    ]
    assert protocol.calls[:24] == runs
    assert {node for node, _ in protocol.calls[24:]} == set(range(12, 18))

    # If another secret's reports are stored instead, every later call and the guess follow those.
    class Substituting(Recording):
        def randomize(self, node, neighbors, n):
            if len(self.calls) < 24:
                neighbors = np.array(runs[len(self.calls)][1], dtype=int)
            return super().randomize(node, neighbors, n)

    misled = Substituting()
    assert (hg.reconstruct(misled, ~secret, seed=0).recovered == secret).all()
    assert misled.calls == protocol.calls


def test_an_exact_protocol_gives_up_every_bit():
    result = hg.reconstruct(ExactProtocol(), secret_of(32), epsilon=2, seed=0)
    assert (result.fraction_correct, result.queries) == (1, 8 * 32**2)
    assert result.refuted
    assert "ε=2, δ=0 is refuted" in str(result)


@pytest.mark.parametrize("attacker", ["exhaustive", "least-squares"])
@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_tiny_secrets(attacker, size):
    result = hg.reconstruct(ExactProtocol(), secret_of(size, size), attacker=attacker, seed=0)
    assert result.fraction_correct == 1
    assert not result.refuted


@pytest.mark.parametrize("attacker", ["exhaustive", "least-squares"])
@pytest.mark.parametrize("wild", [1e9, np.nan, np.inf])
def test_a_protocol_that_is_only_mostly_accurate_is_still_broken(attacker, wild):
    calls = itertools.count(1)

    class Erratic(ExactProtocol):
        def estimate(self, reports):
            return super().estimate(reports) if next(calls) % 19 else wild

    assert hg.reconstruct(Erratic(), secret_of(4), attacker=attacker, seed=0).fraction_correct == 1


def test_a_guessable_secret_convicts_no_one():
    class Silent(ExactProtocol):
        def estimate(self, reports):
            return 0

    assert hg.reconstruct(Silent(), np.zeros((8, 8)), seed=0).fraction_correct == 1
    assert not hg.reconstruct(Silent(), np.zeros((8, 8)), epsilon=0.01, seed=0).refuted


def test_the_ceiling_and_the_chance_of_passing_it():
    assert ceiling(1) == pytest.approx(math.e**2 / (1 + math.e**2))
    assert ceiling(1, 0.1) == pytest.approx((math.e**2 + 0.2) / (1 + math.e**2))
    assert ceiling(1e9) == ceiling(1, 0.9) == 1
    for correct in (0, 900, 930, 1024):
        tail = stats.binom.sf(correct - 1, 1024, ceiling(1))
        assert chance_of_recovering(correct, 1024, 1) == pytest.approx(tail)
    # A protocol may show everything with probability δ, in each of the two runs.
    assert 2e-4 < chance_of_recovering(1024, 1024, 1, 1e-4) < 0.01


class Wordy(ExactProtocol):
    def estimate(self, reports):
        return "many"


@pytest.mark.parametrize(
    ("protocol", "secret", "options", "message"),
    [
        (object(), [[1]], {}, "no method randomize"),
        (hg.RandomizedResponseProtocol, [[1]], {}, "Pass an instance"),
        (Wordy(), [[1]], {}, "return a number"),
        (ExactProtocol(), [[1, 0]], {}, "n×n"),
        (ExactProtocol(), [[1], [0, 1]], {}, "square"),
        (ExactProtocol(), [[2]], {}, "only 0s and 1s"),
        (ExactProtocol(), np.eye(300), {}, "1 to 128"),
        (ExactProtocol(), np.eye(5), {"attacker": "exhaustive"}, "up to 4"),
        (ExactProtocol(), [[1]], {"attacker": "best"}, "attacker must be"),
        (ExactProtocol(), [[1]], {"queries": 0}, "queries must be"),
        (ExactProtocol(), [[1]], {"epsilon": -1}, "epsilon must be"),
        (ExactProtocol(), [[1]], {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input(protocol, secret, options, message):
    with pytest.raises(hg.InputError, match=message):
        hg.reconstruct(protocol, secret, **options)
