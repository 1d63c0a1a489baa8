"""The climb answers its questions exactly, and they have the sensitivity that its noise is for."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from graphs import biclique, dense_blocks
from people import all_graphs, widest_move

from hushgraph import InsecureSeed, lookalike
from hushgraph.mechanisms.person.capped import TOLERANCE, CappedTies, CappedTriangles
from hushgraph.mechanisms.person.climb import Ladder, choose_cap


def ties(graph):
    return CappedTies(graph.size, graph.low, graph.high)


def questions(count, rungs):
    values = [count.at(1 << rung) for rung in range(rungs)]
    return [
        max((values[later] - value) / (2**later + 2**rung) for later in range(rung, rungs))
        for rung, value in enumerate(values)
    ], [value / 2**rung for rung, value in enumerate(values)]


@pytest.mark.parametrize("make", [ties, CappedTriangles])
@pytest.mark.parametrize("graph", [lookalike(200, 8, 0.4), dense_blocks(2, 12), biclique(3, 40)])
def test_cheap_bounds_never_change_an_answer(make, graph):
    count, hair = make(graph), Fraction(1, 10**12)
    for rung, (over, signal) in enumerate(zip(*questions(count, 11), strict=True)):
        for shift in (-3, -hair, 0, 3):
            assert Ladder(count, 1).few_over(rung, over + shift) == (shift >= 0)
            assert Ladder(count, 1).signal_within(rung, signal + shift) == (shift >= 0)


def test_one_person_moves_each_question_by_one_and_the_tolerance():
    asked = np.array([questions(ties(graph), 4) for graph in all_graphs(5)], dtype=float)
    moves = [widest_move(column, 5) for column in asked.reshape(len(asked), -1).T]
    assert 1 <= max(moves) <= 1 + TOLERANCE


@pytest.mark.statistical
def test_the_rungs_have_the_chances_that_the_argument_gives():
    """False alarms: under 1 in 10,000."""
    count, epsilon, runs, seed = ties(biclique(12, 60)), Fraction(1), 3000, InsecureSeed(0)
    caps = Counter(
        choose_cap(count, epsilon, seed.next_stream(), headroom=1, most=128) for _ in range(runs)
    )
    over, signal = np.array(questions(count, 8), dtype=float)[:, :7]
    generator, scale = np.random.default_rng(0), float(1 + TOLERANCE)
    shared = generator.exponential(2 * scale, (200_000, 1))
    own = generator.exponential(4 * scale, (200_000, 7))
    stops = np.minimum(over, signal - 5) - own <= 2 + 0.4 * np.arange(7) - shared
    rungs = np.where(stops.any(axis=1), stops.argmax(axis=1), 7)
    for rung, chance in enumerate(np.bincount(rungs) / len(rungs)):
        assert abs(caps[2**rung] - runs * chance) < 4.6 * math.sqrt(runs * chance) + 2
