"""Errors and intervals with each person protected. False alarms: under 1 in 1,000 for each test."""

from fractions import Fraction

import numpy as np
import pytest

import hushgraph as hg
from hushgraph.mechanisms.person.capped import CappedTies, CappedTriangles
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles

pytestmark = pytest.mark.statistical


def test_counts_are_near_the_truth_and_intervals_cover_the_capped_count():
    graph, seed = hg.lookalike(3000, 8, 0.3), hg.InsecureSeed(0)
    for release, count, goal in (
        (capped_edges, CappedTies(graph.size, graph.low, graph.high), 0.025),
        (capped_triangles, CappedTriangles(graph), 0.09),
    ):
        results = [release(graph, Fraction(1), seed.next_stream(), None) for _ in range(150)]
        assert np.median([abs(result.value / count.total - 1) for result in results]) < goal
        scores = [(r.value - count.at(r.cap)) / (r.interval()[1] - r.value) for r in results]
        assert np.mean(np.abs(scores) <= 1) > 0.88
