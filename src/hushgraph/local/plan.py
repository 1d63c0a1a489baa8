"""The public parameters of the two-round triangle count.

In round 1 each node reports its pair bits. In round 2 it reads the noisy bits among the earlier
nodes, and reports how many pairs of its earlier neighbours look tied, and its load: the number of
those neighbours. The first figures add up to the count, and the loads inform its error bar.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise

FULL_WEIGHT = 255
MAX_NODES_FOR_TIGHT_BOUNDS = 65_536
EARLIER_END_SHARE = Fraction(2, 100)
"""What version 1 of the wire format lets a tie's earlier end spend. Ours spends none of it, but
another client may, and so the later end cannot take it."""


@dataclass(frozen=True)
class TwoRoundPlan:
    """Everything that both sides derive from the number of nodes, ε and the download bound.

    Privacy
    -------
    A tie is read by its later endpoint alone, in three reports: a pair bit, the count and the load.
    Their shares below add up to less than ``epsilon``.
    """

    size: int
    epsilon: Fraction
    max_download: int | None = None
    """The most bytes of pair bits and weights that a node may read for round 2."""

    def __post_init__(self) -> None:
        least = 3 * self.size
        if self.max_download is not None and not (
            isinstance(self.max_download, Integral) and self.max_download >= least
        ):
            raise InputError(
                f"max_download must be a whole number of bytes, and at least {least:,} for "
                f"{self.size:,} nodes, not {self.max_download!r}."
            )

    @property
    def has_tight_bounds(self) -> bool:
        """Whether nodes work out their sensitivity exactly, which reads whole noisy rows.

        Otherwise they bound it by their number of neighbours, and read only the pairs among them.
        """
        return self.size <= MAX_NODES_FOR_TIGHT_BOUNDS

    @cached_property
    def bits_epsilon(self) -> Fraction:
        """The share of the pair bits.

        Sparse graphs do best near 0.4 and dense ones near 0.6, and either loses about a tenth at
        the middle. The best share rises with ε, and is lower where the bounds are loose.
        """
        # Whole hundredths, by exact comparisons, so that every implementation gets the same.
        doublings = sum(self.epsilon >= Fraction(3, 4) * Fraction(2) ** k for k in range(-1, 4))
        return self.epsilon * (37 + 5 * doublings - 7 * (not self.has_tight_bounds)) / 100

    @cached_property
    def load_epsilon(self) -> Fraction:
        """The share of the loads, whose noise averages out sooner at a larger ε²·n."""
        signal = self.epsilon**2 * self.size
        return self.epsilon * (1 + sum(signal < step for step in (200, 50_000, 200_000))) / 100

    @cached_property
    def response(self) -> RandomizedResponse:
        """The noise on each pair bit."""
        return RandomizedResponse.at(self.bits_epsilon)

    @property
    def load_noise(self) -> DiscreteLaplace:
        """The noise on the sum of the weights of a node's earlier neighbours."""
        return DiscreteLaplace(FULL_WEIGHT / self.load_epsilon)

    @property
    def count_noise(self) -> SmoothNoise:
        """The noise on a node's count, in units of `largest_term`."""
        return SmoothNoise(
            self.epsilon * (1 - EARLIER_END_SHARE) - self.bits_epsilon - self.load_epsilon
        )

    @property
    def largest_term(self) -> float:
        """The debiased value of a set bit, which is larger in size than that of a clear one."""
        return float((1 - self.response.flip_probability) / self.response.gain)

    def strides(self, positions: Ints) -> Ints:
        """How many pairs each node's sample skips over: it reads one in that many."""
        strides = np.ones(len(positions), dtype=np.int64)
        if self.max_download is not None and self.max_download < self.size**2:
            over = all_pair_bytes(positions) + positions > self.max_download
            # A sample of G groups has at most (4G(G + 1) − 8G)/K + 8G bytes.
            groups = (positions[over].astype(np.int64) + 7) // 8
            room = np.maximum(self.max_download - positions[over] - 8 * groups, 1)
            strides[over] = np.maximum(-(-4 * groups * (groups - 1) // room), 2)
        return strides

    def upload_bytes(self) -> int:
        """The most that a node sends: its pair bits, and three numbers of 8 bytes."""
        return math.ceil((self.size - 1) / 8) + 24

    def download_bytes(self) -> int:
        """At most this much goes to a node for round 2."""
        last = max(self.size - 1, 0)
        return int(min(all_pair_bytes(np.array(last)) + last, self.max_download or math.inf))


def all_pair_bytes(positions: Ints) -> Ints:
    """The bytes of all the rows before each position: the sum of ⌈row/8⌉."""
    groups, rest = np.divmod(np.maximum(positions.astype(np.int64) - 1, 0), 8)
    return (groups + 1) * (4 * groups + rest)
