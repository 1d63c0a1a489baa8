"""Our one-round protocol, in the form of a researcher's own; see `evaluation.own_protocols`."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hushgraph.arrays import Words
from hushgraph.errors import InputError
from hushgraph.kernels.sparse import Adjacency
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.pair_bits import randomize_pairs
from hushgraph.mechanisms.triangles.one_round_estimator import estimate_triangles
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed, Randomness, check_seed

_WORDS_A_STOCK = 1 << 12


@dataclass(frozen=True)
class _StockedResponse(RandomizedResponse):
    """Draws flips in bulk and hands each out once, since a draw costs far more than a row."""

    _stocks: dict[tuple[Randomness, int], Iterator[Words]] = field(default_factory=dict)

    def flips(self, words: int, source: Randomness) -> Words:
        if (source, words) not in self._stocks:
            self._stocks[source, words] = self._stock(words, source)
        return next(self._stocks[source, words])

    def _stock(self, words: int, source: Randomness) -> Iterator[Words]:
        rows = -(-_WORDS_A_STOCK // words)
        while True:
            yield from super().flips(rows * words, source).reshape(rows, words)


class RandomizedResponseProtocol:
    """Count triangles in one round: each node reports a noisy bit for every higher-numbered one.

    This is the randomizer and the estimator of `triangles` in one local round. It draws its noise
    in bulk, since an attack asks for millions of tiny reports.

    Privacy
    -------
    Pure ``epsilon`` for one report from each node, by `randomize_pairs`. Node v takes position
    n − 1 − v. Every call draws new noise, so a node that reports twice spends twice.
    """

    def __init__(self, epsilon: Amount, *, insecure_seed: InsecureSeed | None = None) -> None:
        check_seed(insecure_seed)
        self.epsilon = exact_epsilon(epsilon)
        self._response = _StockedResponse.at(self.epsilon)
        self._seed = insecure_seed
        self._sources: dict[tuple[int, int], Randomness] = {}

    def randomize(self, node: int, neighbors: ArrayLike, n: int) -> bytes:
        """The report of one of the nodes 0 to n − 1."""
        try:
            tied = np.bincount(np.asarray(neighbors, dtype=np.intp), minlength=n)
        except (ValueError, TypeError, OverflowError, MemoryError):
            tied = None
        if tied is None or len(tied) != n or not 0 <= node < n:
            raise InputError(f"The node and its neighbors must be whole numbers from 0 to {n - 1}.")
        position, members = n - 1 - int(node), tied[:node:-1].nonzero()[0]
        owned = Adjacency(np.array([0, len(members)]), members)
        return randomize_pairs(position, owned, self._response, self._source()).row_bytes(position)

    def estimate(self, reports: Sequence[bytes]) -> float:
        """Estimate the triangles without bias, from one report of each node, in order."""
        return estimate_triangles(NoisyGraph.from_rows(reports[::-1]), self._response)

    def _source(self) -> Randomness:
        """One key for each thread of each process, so that no two ever draw the same noise."""
        if (drawer := (os.getpid(), threading.get_ident())) not in self._sources:
            self._sources[drawer] = self._seed.next_stream() if self._seed else Randomness.fresh()
        return self._sources[drawer]
