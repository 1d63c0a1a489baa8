"""Noise on buckets of pairs, for graphs with too many pairs: `hashed-rr` and `hashed-laplace`."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.graph.model import Graph
from hushgraph.kernels.pair_sums import mark_buckets
from hushgraph.mechanisms.cuts.pairs import (
    describe,
    noisy_degrees,
    noisy_sizes,
    noisy_values,
    pair_unit,
    split_noise,
)
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Drawing
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import Unit
from hushgraph.results.releases.hashed import HashedRelease

_WORDS_A_BLOCK = 1 << 18
_TIES_A_BUCKET = 16  # the mean is under 1


def plan_hashed(request: CutRequest) -> Drawing:
    """Noisy degrees, and noise on M buckets, where the pair u, v falls in bucket h_u XOR h_v.

    Privacy
    -------
    Pure ε, in two parts that add up to it. The degrees come first (`Unit.degree_noise`). M is a
    function of them as released, and the hashes are drawn without a look at the graph, so both are
    public. Given those, one pair touches one bucket. A bit says whether any tie falls there, so it
    changes or it doesn't, and is flipped at the odds of the second part. With weights the bucket is
    a sum, which moves by up to ``top`` steps, and gets discrete Laplace noise for that.
    """
    unit = pair_unit(request)
    noise, degrees = split_noise(request, unit)

    def sizes(ties: int) -> tuple[float, float]:
        most_ties = ties + 4 * math.sqrt(request.size * degrees.variance) / unit.top  # 8 deviations
        count = _bucket_count(request.size, most_ties, packed=unit.max_weight is None)
        return noisy_sizes(noise, _TIES_A_BUCKET * unit.top, count)

    return Drawing(partial(_draw, unit, noise, degrees), sizes)


def _draw(
    unit: Unit,
    noise: RandomizedResponse | DiscreteLaplace,
    degrees: DiscreteLaplace,
    graph: Graph,
    job: Job,
) -> Draft:
    steps = unit.steps(graph.weights, graph.edge_count, job.noise)
    arrays: dict[str, Any] = {"degrees": noisy_degrees(graph, steps, degrees, job.noise)}
    ties = arrays["degrees"].sum(dtype=float) / (2 * unit.top)
    count = _bucket_count(graph.size, ties, packed=unit.max_weight is None)
    arrays["hashes"] = hashes = job.noise.bytes(4 * graph.size).view(np.int32) % count
    if isinstance(noise, RandomizedResponse):
        arrays["buckets"] = _noisy_bits(graph, hashes, count, noise, job)
    else:
        places = hashes[graph.low] ^ hashes[graph.high]
        arrays["buckets"] = noisy_values(count, places, steps, noise, job)
    return Draft(HashedRelease, describe(unit, noise, degrees), arrays)


def _bucket_count(size: int, noisy_ties: float, *, packed: bool) -> int:
    """A power of two. Numbers cost more than bits, and shared buckets add less to their noise."""
    buckets_a_tie, most = (16, 2**30) if packed else (4, 2**27)
    wanted = buckets_a_tie * max(min(noisy_ties, size * size / 2), size)
    return min(1 << math.ceil(math.log2(max(wanted, 2**14))), most)


def _noisy_bits(
    graph: Graph, hashes: Ints, count: int, noise: RandomizedResponse, job: Job
) -> Words:
    words = np.zeros(count // 64, dtype=np.uint64)
    mark_buckets(words, hashes, graph.low, graph.high)
    blocks = np.split(words, range(_WORDS_A_BLOCK, len(words), _WORDS_A_BLOCK))
    return np.concatenate(job.draw(partial(_flip, noise), blocks, "Randomizing"))


def _flip(noise: RandomizedResponse, words: Words, source: Randomness) -> Words:
    return words ^ noise.flips(len(words), source)
