from fractions import Fraction

import numpy as np
import pytest
from synthetic_cases import planted

import hushgraph as hg
from hushgraph.evaluation.synthetic import adjusted_mutual_information
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.kernels.sweep import STEPS_A_TIE, join_clusters
from hushgraph.mechanisms.synthetic.communities import sweep


def test_the_sweep_finds_planted_blocks_and_noise_hides_them():
    graph, blocks = planted()
    order, source = np.argsort(-graph.degrees), hg.InsecureSeed(0).next_stream()
    agreements = [
        adjusted_mutual_information(
            blocks, sweep(graph, order, graph.degrees[order], 8, epsilon, source)
        )
        for epsilon in (Fraction(3), Fraction(1, 100))
    ]
    assert agreements[0] > 0.4
    assert agreements[1] < 0.03


def test_a_tie_raises_one_score_of_its_later_end_and_no_other():
    def scores(low, high):
        bonuses = 1000 * np.eye(3, dtype=np.int64)[[0, 1, 2, 1, 0]]  # these fix the clusters
        earlier = lower_neighbours(np.arange(5, dtype=np.int32), *np.int32([low, high]))
        join_clusters(*earlier, np.full(5, 2.0), 10.0, 0, bonuses, np.zeros(5, int), np.zeros(3))
        return bonuses

    expected = np.zeros((5, 3))
    expected[3, 2] = STEPS_A_TIE
    assert (scores([0, 1, 2], [3, 4, 3]) - scores([0, 1], [3, 4]) == expected).all()


@pytest.mark.statistical
def test_a_tie_changes_the_chance_of_parting_by_e_to_the_epsilon():
    """Within 4.5 standard errors, so with false alarms below 10⁻⁵."""
    pairs, source = 20_000, hg.InsecureSeed(0).next_stream()
    firsts = 2 * np.arange(pairs)
    graph = hg.Graph.from_pairs(2 * pairs, firsts, firsts + 1)
    order = np.arange(2 * pairs)
    # With two clusters, a pair without a tie is parted half the time.
    clusters = sweep(graph, order, np.ones(2 * pairs), 2, Fraction(1), source)
    parted, expected = np.mean(clusters[::2] != clusters[1::2]), 0.5 / np.e
    assert abs(parted - expected) < 4.5 * np.sqrt(expected * (1 - expected) / pairs)
