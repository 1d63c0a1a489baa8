"""Randomized response on every pair of nodes."""

from __future__ import annotations

from hushgraph.kernels.bitmatrix import Band, clear_upper, row_words, toggle
from hushgraph.kernels.sparse import Lists
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness


def randomize_pairs(
    start: int, owned: Lists, response: RandomizedResponse, source: Randomness
) -> Band:
    """Report, for the nodes from position ``start`` on, a noisy bit for each earlier node.

    ``owned`` lists each node's distinct neighbours at earlier positions.

    Privacy
    -------
    Pure, at the ε of ``response``. A tie is one bit, in the row of its later endpoint alone, and
    every bit is flipped independently. A report's size depends only on the node's position.
    """
    rows = len(owned.starts) - 1
    width = row_words(start + rows)
    words = response.flips(rows * width, source).reshape(rows, width)
    toggle(words, *owned)
    clear_upper(start, words)
    return Band(start, words)
