"""The exponential mechanism, exactly."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.privacy.exponentials import exceeds
from hushgraph.privacy.randomness import Randomness


def select(scores: Ints, epsilon: Fraction, source: Randomness) -> int:
    """Draw an index with probability ∝ exp(ε·score/2).

    A uniform candidate is accepted with probability exp(−ε·(best − score)/2), until one is.

    Privacy
    -------
    Pure ε, if one tie moves each score by 1 at most: a weight and the sum of the weights then each
    change by a factor of e^(ε/2) at most (McSherry and Talwar, 2007). The number of tries depends
    on the scores, so only the index may be published, and not the time taken.
    """
    best, span = int(scores.max()), 1 << (len(scores) - 1).bit_length()
    while True:
        drawn = source.words(min(4 * span, 1 << 16)) % np.uint64(span)
        drawn = drawn[drawn < len(scores)]
        gaps = best - scores[drawn].astype(np.int64)

        def exact(index: int, gaps: Ints = gaps) -> Fraction:
            return int(gaps[index]) * epsilon / 2

        if len(accepted := drawn[exceeds(gaps * float(epsilon / 2), exact, source)]):
            return int(accepted[0])
