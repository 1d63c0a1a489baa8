"""Releases whose pairs share buckets, so that their size is in line with the number of ties."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats, Ints
from hushgraph.results.releases.least_squares import Question
from hushgraph.results.releases.pairs import PairRelease, Reading, bit_reading
from hushgraph.results.releases.sets import Partition
from hushgraph.results.releases.tails import Noise, Term
from hushgraph.system.memory import require_memory

_LOOKUPS_A_BUCKET = 24  # past this many, the transform is faster than looking each pair up
_PRODUCTS_A_TRANSFORM = 1200  # g groups at once take as long as (g + 8)(g + 40)/this, one by one


class HashedRelease(PairRelease):
    """The pair of u and v has its value in bucket h_u XOR h_v.

    Two pairs share a bucket with probability 1/M, so other ties add to a pair's bucket what they
    add to the average one. Less that average, the values are unbiased and uncorrelated up to terms
    in 1/M, and the estimator of `PairRelease` applies. A tie's own bit is set whatever shares its
    bucket, so at a large ε the standard error for a dense set is on the high side.

    Row sums take a transform of all the buckets. On a large graph they would lower the error of a
    question about under 1/32 of the nodes by about 3% at most, so such a question does without.
    """

    kind = "hashed"

    def check(self) -> None:
        self._check_noise()
        self._require("hashes", "int32", self.size)
        self._require("degrees", "int", self.size)
        buckets, hashes = self.arrays["buckets"], self.arrays["hashes"]
        self._require("buckets", "uint64" if self._is_packed else "int", buckets.size)
        if buckets.size.bit_count() != 1 or not 0 <= hashes.min() <= hashes.max() < self._count:
            raise ValueError("its hashes don't fit its buckets")

    @property
    def _count(self) -> int:
        return len(self.arrays["buckets"]) * (64 if self._is_packed else 1)

    @cached_property
    def _reading(self) -> Reading:
        buckets = self.arrays["buckets"]
        if not self._is_packed:
            mean = int(buckets.sum()) / self._count
            square = float(np.einsum("i,i", buckets, buckets, dtype=float)) / self._count
            return Reading(mean, 1.0, Noise("laplace", max(square - mean**2, 0.0)))
        mean = int(np.bitwise_count(buckets).sum()) / self._count
        flips = self.parameters["flip_probability"]
        # The floor is met only where ε is so small that the mean says nothing.
        return bit_reading(mean, max(1 - flips - mean, (1 - 2 * flips) / 4))

    def _errors(self, question: Question, factors: tuple[Any, Any, Any]) -> tuple[Term, ...]:
        terms, parts = super()._errors(question, factors), self._bucket_noises
        return tuple(
            term._replace(noise=part)
            for term in terms
            for part in (parts if term.noise is self._reading.noise else [term.noise])
        )

    @cached_property
    def _bucket_noises(self) -> list[Noise]:
        """The parts of a bucket's variance. Other ties add rare lumps, of up to max_weight."""
        whole, most = self._reading.noise, self.privacy.max_weight
        if most is None or (shared := whole.variance - self.parameters["variance"]) <= 0:
            return [whole]
        ones = min(shared / (most / self.parameters["step"]) ** 2, 0.5)
        return [Noise("laplace", self.parameters["variance"]), Noise("bit", shared, ones)]

    def _sums(self, rows: Ints, columns: Ints) -> Floats:
        from hushgraph.kernels import pair_sums

        buckets, hashes = self.arrays["buckets"], self.arrays["hashes"]
        if len(rows) * len(columns) > _LOOKUPS_A_BUCKET * self._count:
            sums = np.rint(self._convolve(hashes[columns])[hashes[rows]] / self._count)
        else:
            add_up = pair_sums.bucket_bit_sums if self._is_packed else pair_sums.bucket_value_sums
            sums = add_up(buckets, hashes[rows], np.sort(hashes[columns]))
        itself = columns.take(np.searchsorted(columns, rows), mode="clip") == rows
        return (sums - itself * self._own_value) / 2

    def _group_sums(self, parts: Partition, grouped: Ints) -> Floats:
        from hushgraph.kernels.hadamard import group_sums

        count, group_of = len(parts.names), parts.group_of[grouped]
        one_by_one = min(len(grouped) ** 2 / self._count, count * _LOOKUPS_A_BUCKET)
        if one_by_one < _LOOKUPS_A_BUCKET * (count + 8) * (count + 40) / _PRODUCTS_A_TRANSFORM:
            return super()._group_sums(parts, grouped)
        sums = np.rint(group_sums(self._spectrum, self.arrays["hashes"][grouped], group_of, count))
        np.fill_diagonal(sums, (sums.diagonal() - np.bincount(group_of) * self._own_value) / 2)
        return sums

    @property
    def _own_value(self) -> int:
        """Bucket 0, where each node meets itself."""
        return int(self.arrays["buckets"][0]) & (1 if self._is_packed else -1)

    def _sum_between(self, first: Ints, second: Ints) -> float:
        return 2 * float(self._sums(first, second).sum())

    def _row_sums(self) -> Floats:
        return 2 * self._sums(np.arange(self.size), np.arange(self.size))

    def _uses_row_sums(self, set_size: Any) -> Any:
        return 32 * set_size > self.size

    def _convolve(self, hashes: Ints) -> Floats:
        """For every hash, M times the sum of the buckets at its XOR with each of these."""
        from hushgraph.kernels.hadamard import hadamard

        spectrum = self._spectrum
        sums = np.zeros(self._count)
        np.add.at(sums, hashes, 1)
        hadamard(sums)
        sums *= spectrum
        hadamard(sums)
        return sums

    @cached_property
    def _spectrum(self) -> NDArray[Any]:
        from hushgraph.kernels.hadamard import hadamard

        require_memory(
            "A question about so large a set",
            self.size,
            lambda nodes: 16 * self._count * nodes / self.size,
            "Ask about smaller sets, or use a larger machine.",
        )
        buckets = self.arrays["buckets"]
        if self._is_packed:
            spectrum = np.unpackbits(buckets.view(np.uint8), bitorder="little").astype(np.int32)
        else:
            spectrum = buckets.astype(float)
        hadamard(spectrum)
        return spectrum
