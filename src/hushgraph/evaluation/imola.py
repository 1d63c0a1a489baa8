"""The published two-round baseline, for comparison only."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.local.pair_bits import DerivedBits, PairBits
from hushgraph.mechanisms.local.protocol import Contacts
from hushgraph.mechanisms.triangles.broadcast import NoisyPairs, PairSample
from hushgraph.mechanisms.triangles.client import count_inner_bits
from hushgraph.privacy.guarantee import NO_GUARANTEE, Amount, exact_epsilon
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import KeyedFunction, Randomness

_EXCESS_PROBABILITY = 1e-6
_MOST_NODES_STORED = 20_000  # on a small, dense graph, stored bits are faster than derived ones


def imola_triangles(
    graph: Graph,
    epsilon: Amount,
    source: Randomness,
    *,
    margin: float = 150,
    degree_share: float = 0.1,
    sampling: float = 1,
) -> float:
    """Estimate the triangles by ARRFull with double clipping.

    From Imola, Murakami and Chaudhuri, "Communication-Efficient Triangle Counting under Local
    Differential Privacy" (USENIX Security 2022). Round 1 is randomized response, of whose set bits
    a share ``sampling`` is kept. In round 2 a node keeps no more earlier neighbours than its noisy
    degree plus ``margin``, counts the set bits among them with at most κ for each, and adds Laplace
    noise of scale κ. Only a tie's later endpoint reads it, so ε is that of one undirected tie.

    It publishes nothing: its noise is in floats, and clipping makes it biased and gives it a δ.
    """
    generator = np.random.default_rng(source.words(4))
    share = exact_epsilon(epsilon) * (1 - Fraction(degree_share)) / 2
    bits = PairBits(graph.size, share)
    response = bits.response
    flip = float(response.flip_probability)
    contacts = Contacts(graph, graph.roster.positions, range(graph.size))
    owned = contacts.earlier
    noisy: NoisyPairs = DerivedBits(owned, response, source.function())
    if graph.size**2 < 500 * graph.edge_count and graph.size <= _MOST_NODES_STORED:
        stored = bits.randomize(contacts, None, Job(source, NO_GUARANTEE))["bits"]
        noisy = PairSample.of(stored, graph.size, 1, 0)
    if sampling < 1:
        noisy = _ThinnedBits(noisy, sampling, source.function())

    degrees = np.diff(owned.starts)
    noise = generator.laplace(0, 1 / (degree_share * float(epsilon)), graph.size)
    limits = np.maximum(degrees + noise + margin, 0)
    kept = np.ones(len(owned.members), dtype=bool)
    for node in np.flatnonzero(degrees > limits):
        chosen = generator.permutation(degrees[node]) < math.floor(limits[node])
        kept[owned.starts[node] : owned.starts[node + 1]] = chosen
    clipped = owned.keeping(kept)

    caps = _triangle_caps(limits, sampling * (1 - flip))
    unsampled = np.ones(graph.size, dtype=np.int64)
    ones, pairs = count_inner_bits(clipped, unsampled, 0 * unsampled, noisy)
    closed = np.minimum(ones, np.repeat(caps, np.diff(clipped.starts))).sum()
    total = closed - sampling * flip * pairs.sum() + generator.laplace(0, caps / float(share)).sum()
    return float(total) / (sampling * float(response.gain))


@dataclass(frozen=True)
class _ThinnedBits:
    """Noisy bits, of whose set ones only a share is kept."""

    whole: NoisyPairs
    sampling: float
    function: KeyedFunction

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        return self.whole.bits(keys, runs) & (self.function(keys) < self.sampling * 2.0**64)


def _triangle_caps(limits: Floats, rate: float) -> Floats:
    """The least multiple of a neighbour's mean count that, by Chernoff's bound, few exceed."""
    caps = limits.copy()
    for multiple in range(math.ceil(1 / rate) - 1, 1, -1):
        part = multiple * rate
        divergence = part * math.log(multiple) + (1 - part) * math.log((1 - part) / (1 - rate))
        rare = limits * divergence >= -math.log(_EXCESS_PROBABILITY)
        caps[rare] = part * limits[rare]
    return caps
