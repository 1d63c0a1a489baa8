"""Every block of every mechanism gets its own noise, and the tests would see it if one did not."""

import itertools
from collections import Counter
from functools import partial

import numpy as np
import pytest
from graphs import empty

import hushgraph as hg
from hushgraph.mechanisms.cuts import hashed, pairs
from hushgraph.privacy.randomness import Draws, Randomness

GRAPH = hg.lookalike(1100, 60, 0.3)
JOBS = {
    **{name: partial(hg.release_cuts, method=name) for name in ("rr", "hashed-rr")},
    **{name: partial(hg.release_cuts, method=name, delta=1e-6) for name in ("gaussian", "jl")},
    "laplace": partial(hg.release_cuts, method="laplace", max_weight=3),
    "one round": partial(hg.triangles, model="local", rounds=1),
    "summary": partial(hg.summary, model="local"),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(pairs, "_VALUES_A_BLOCK", 1 << 16)
    monkeypatch.setattr(hashed, "_WORDS_A_BLOCK", 1 << 10)


def drop_the_block_index(monkeypatch):
    def call(self, index):
        return self._work(self._tasks[index], Randomness(self._key))

    monkeypatch.setattr(Draws, "__call__", call)


def most_uses_of_a_stream(job, monkeypatch):
    keys, original = Counter(), Randomness.__init__
    monkeypatch.setattr(Randomness, "__init__", lambda *a: keys.update(a[1:]) or original(*a))
    job(GRAPH, epsilon=1, insecure_seed=hg.InsecureSeed(0))
    assert len(keys) > 1
    return max(keys.values())


@pytest.mark.parametrize("planted", [False, True])
@pytest.mark.parametrize("name", JOBS)
def test_no_stream_is_used_twice(name, planted, monkeypatch):
    if planted:
        drop_the_block_index(monkeypatch)
    assert (most_uses_of_a_stream(JOBS[name], monkeypatch) > 1) == planted


@pytest.mark.parametrize("planted", [False, True])
def test_the_noise_of_a_release_does_not_cancel_between_blocks(planted, monkeypatch):
    """Independent blocks of this length correlate by 0.004 or so, and never by 0.05."""
    if planted:
        drop_the_block_index(monkeypatch)
    noise = JOBS["gaussian"](empty(700), epsilon=1).arrays["pairs"]
    blocks = noise[: 3 << 16].reshape(3, -1)
    closest = max(abs(np.corrcoef(*two)[0, 1]) for two in itertools.combinations(blocks, 2))
    assert (closest > 0.05) == planted
