import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, get_ident

import numpy as np
import pytest
from graphs import plain_triangles, random_matrix

import hushgraph as hg
from hushgraph.privacy.randomness import Randomness


@pytest.mark.parametrize("size", [1, 3, 70, 520])
def test_without_noise_the_count_is_exact(size):
    matrix, protocol = random_matrix(size, 0.3), hg.RandomizedResponseProtocol(60)
    reports = [protocol.randomize(v, np.flatnonzero(row), size) for v, row in enumerate(matrix)]
    assert protocol.estimate(reports) == pytest.approx(plain_triangles(matrix), abs=1e-6)


def test_only_the_lower_endpoint_reports_a_tie_however_often_it_is_listed():
    protocol = hg.RandomizedResponseProtocol(60)
    assert protocol.randomize(2, [0, 1, 2], 5) == protocol.randomize(2, [], 5)
    assert protocol.randomize(2, [4, 4], 5) == protocol.randomize(2, [4], 5) == b"\1"


def test_no_noise_is_used_twice_and_a_seed_repeats():
    def reports(seed):
        protocol = hg.RandomizedResponseProtocol(1, insecure_seed=seed)
        return [protocol.randomize(0, [], 400) for _ in range(1100)]

    assert len({*reports(None), *reports(None)}) == 2200
    assert reports(hg.InsecureSeed(1)) == reports(hg.InsecureSeed(1))


def test_another_process_draws_other_noise(monkeypatch):
    first, second = (
        hg.RandomizedResponseProtocol(1, insecure_seed=hg.InsecureSeed(1)) for _ in "ab"
    )
    assert first.randomize(0, [], 400) == second.randomize(0, [], 400)
    parent = first.randomize(0, [], 400)
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: -1)
        assert second.randomize(0, [], 400) != parent


@pytest.mark.parametrize(
    ("node", "neighbors"), [(5, []), (-1, []), (0, [5]), (0, [-1]), (0, ["a"])]
)
def test_nodes_out_of_range(node, neighbors):
    with pytest.raises(hg.InputError, match="from 0 to 4"):
        hg.RandomizedResponseProtocol(1).randomize(node, neighbors, 5)


def test_each_thread_draws_its_own_noise(monkeypatch):
    drawers, draw = defaultdict(set), Randomness.bytes
    monkeypatch.setattr(
        Randomness, "bytes", lambda *given: drawers[given[0]].add(get_ident()) or draw(*given)
    )
    protocol, together = hg.RandomizedResponseProtocol(1), Barrier(4)

    def reports(_):
        together.wait()
        return [protocol.randomize(0, [], 400) for _ in range(1100)]

    with ThreadPoolExecutor(4) as pool:
        sent = {report for some in pool.map(reports, range(4)) for report in some}
    assert len(sent) == 4400
    assert [len(threads) for threads in drawers.values()] == [1] * len(drawers) != []
