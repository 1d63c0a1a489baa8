"""Noise on buckets of pairs, for graphs with too many pairs: `hashed-rr` and `hashed-laplace`."""

from __future__ import annotations

import math
from functools import partial
from operator import call
from typing import Any

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.cuts.mechanisms.degrees import degree_noise, degree_share, noisy_degrees
from hushgraph.cuts.mechanisms.grid import Grid
from hushgraph.cuts.mechanisms.pairs import (
    describe,
    noisy_sizes,
    noisy_values,
    pair_grid,
    pure_noise,
)
from hushgraph.cuts.mechanisms.request import Draft, Plan, Request
from hushgraph.cuts.releases.hashed import HashedRelease
from hushgraph.graph.model import Graph
from hushgraph.kernels.pair_sums import mark_buckets
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.tasks import run_tasks

_WORDS_A_BLOCK = 1 << 18
_TIES_A_BUCKET = 16  # the mean is under 1


def plan_hashed(request: Request) -> Plan:
    """Noisy degrees, and noise on M buckets, where the pair u, v falls in bucket h_u XOR h_v.

    Privacy
    -------
    Pure ε, in two parts that add up to it. The degrees come first (`degree_noise`). M is a function
    of them as released, and the hashes are drawn without a look at the graph, so both are public.
    Given those, one pair touches one bucket. A bit says whether any tie falls there, so it changes
    or it doesn't, and is flipped at the odds of the second part. With weights the bucket is a sum,
    which moves by up to ``top`` steps, and gets discrete Laplace noise for that.
    """
    grid = pair_grid(request)
    part = request.epsilon * degree_share(request.size, request.epsilon, grid)
    noise, degrees = pure_noise(grid, request.epsilon - part), degree_noise(grid, part)

    def sizes(ties: int) -> tuple[float, float]:
        most_ties = ties + 4 * math.sqrt(request.size * degrees.variance) / grid.top  # 8 deviations
        count = _bucket_count(request.size, most_ties, packed=grid.max_weight is None)
        return noisy_sizes(noise, _TIES_A_BUCKET * grid.top, count)

    return Plan(partial(_draw, grid, noise, degrees), sizes)


def _draw(
    grid: Grid,
    noise: RandomizedResponse | DiscreteLaplace,
    degrees: DiscreteLaplace,
    graph: Graph,
    source: Randomness,
) -> Draft:
    steps = grid.steps(graph, source)
    arrays: dict[str, Any] = {"degrees": noisy_degrees(graph, steps, degrees, source)}
    ties = arrays["degrees"].sum(dtype=float) / (2 * grid.top)
    count = _bucket_count(graph.size, ties, packed=grid.max_weight is None)
    arrays["hashes"] = hashes = source.child("hashes").bytes(4 * graph.size).view(np.int32) % count
    if isinstance(noise, RandomizedResponse):
        arrays["buckets"] = _noisy_bits(graph, hashes, count, noise, source)
    else:
        places = hashes[graph.low] ^ hashes[graph.high]
        arrays["buckets"] = noisy_values(count, places, steps, noise, source)
    return Draft(HashedRelease, describe(grid, noise, degrees), arrays)


def _bucket_count(size: int, noisy_ties: float, *, packed: bool) -> int:
    """A power of two. Numbers cost more than bits, and shared buckets add less to their noise."""
    buckets_a_tie, most = (16, 2**30) if packed else (4, 2**27)
    wanted = buckets_a_tie * max(min(noisy_ties, size * size / 2), size)
    return min(1 << math.ceil(math.log2(max(wanted, 2**14))), most)


def _noisy_bits(
    graph: Graph, hashes: Ints, count: int, noise: RandomizedResponse, source: Randomness
) -> Words:
    words = np.zeros(count // 64, dtype=np.uint64)
    mark_buckets(words, hashes, graph.low, graph.high)
    blocks = [
        partial(_flip, words[start : start + _WORDS_A_BLOCK], noise, source.child("bits", start))
        for start in range(0, len(words), _WORDS_A_BLOCK)
    ]
    return np.concatenate(run_tasks(call, blocks, "Randomizing"))


def _flip(words: Words, noise: RandomizedResponse, source: Randomness) -> Words:
    return words ^ noise.flips(len(words), source)
