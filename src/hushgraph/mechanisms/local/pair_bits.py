"""Randomized response on every pair of nodes: the first round of triangles and 4-cycles."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.kernels import pair_cells
from hushgraph.kernels.bitmatrix import (
    Band,
    band_ranges,
    clear_upper,
    matrix_bytes,
    row_words,
    toggle,
)
from hushgraph.kernels.inner_pairs import add_runs, toggle_listed
from hushgraph.kernels.sparse import Adjacency, adjacency
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.protocol import Contacts, Randomizer, Reports
from hushgraph.mechanisms.local.redrawn_graph import RedrawnGraph
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import KeyedFunction, Randomness
from hushgraph.system.memory import require_memory

_CELLS_AT_ONCE = 1 << 17


def randomize_pairs(
    start: int, owned: Adjacency, response: RandomizedResponse, source: Randomness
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


@dataclass(frozen=True)
class PairBits(Randomizer):
    """A report is a noisy bit for each earlier node; see `randomize_pairs`."""

    read_as: Literal["rows", "counts", "pairs"] = "rows"
    """What the protocol asks of the noisy graph. Only for rows must a simulation store it."""

    @cached_property
    def response(self) -> RandomizedResponse:
        """The noise on each bit."""
        return RandomizedResponse.at(self.epsilon)

    def randomize(self, contacts: Contacts, broadcast: None, job: Job) -> Reports:
        bands = job.draw(*self._bands(contacts), "Randomizing")
        return {"bits": NoisyGraph(bands, job.workers)}

    def simulate(self, contacts: Contacts, broadcast: None, job: Job) -> Reports:
        if self.read_as == "pairs":
            return {"bits": DerivedBits(contacts.earlier, self.response, job.noise.function())}
        if self.read_as == "counts" and job.workers.is_remote:
            draws = job.noise.draws(*self._bands(contacts))
            return {"bits": RedrawnGraph(len(contacts.rows), draws, job.workers)}
        return self.randomize(contacts, broadcast, job)

    def report_size(self, position: int) -> int:
        return (position + 7) // 8

    def encode(self, reports: Reports, position: int) -> bytes:
        return reports["bits"].bands[0].row_bytes(position)

    def decode(self, sent: Mapping[int, bytes]) -> Reports:
        return {"bits": NoisyGraph.from_rows([sent.get(row, b"") for row in range(self.size)])}

    def check(self, position: int, report: bytes) -> None:
        if position % 8 and report[-1] >> position % 8:
            raise InputError("The bits after the last pair must be 0.")

    def _bands(self, contacts: Contacts) -> tuple[Callable[..., Band], list[tuple[int, int]]]:
        work = partial(_band, contacts.rows.start, contacts.earlier, self.response)
        return work, band_ranges(len(contacts.rows))


class DerivedBits:
    """A noisy graph that is never stored: each flip is a keyed pseudorandom function of its pair.

    Privacy
    -------
    It has the distribution of `randomize_pairs`. Pairs are looked up under new numbers of their
    nodes, so that one value of the function serves 32 pairs of a hub's list. The numbers depend on
    the ties but not on the key, and each pair has a flip of its own under any numbering. So the
    flips are independent, of each other and of the ties.

    The object holds true ties and the key.
    """

    def __init__(
        self, owned: Adjacency, response: RandomizedResponse, function: KeyedFunction
    ) -> None:
        self._owned, self._numbers = owned, pair_cells.close_numbers(owned)
        self._flips_at = partial(response.flips_at, function=function)
        ties = owned.rows() << 32 | owned.members
        parts = np.split(ties, range(_CELLS_AT_ONCE, len(ties), _CELLS_AT_ONCE))
        # A tie adds 1 to a count of flips, or takes 1 away if it is flipped itself.
        self._signs = 1 - 2 * np.concatenate([self._flips(part) for part in parts]).view(np.int8)

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of pairs."""
        bits = self._flips(keys)
        toggle_listed(*self._owned, keys, runs, bits)
        return bits

    def count_inside(self, lists: Adjacency) -> Ints:
        """Count the set bits among all the pairs inside each list."""
        size, longest = len(lists.starts) - 1, np.diff(lists.starts).max(initial=0)
        renumbered = adjacency(size, lists.rows(), self._numbers[lists.members])
        groups, cells = np.empty((2, max(_CELLS_AT_ONCE, longest)), dtype=np.int64)
        masks = np.empty(len(cells), dtype=np.uint32)
        flips, runs = np.empty((2, len(lists.members)), dtype=np.int64)
        place = 0, 0, 0
        while (first := place[0]) < len(runs):
            place, filled = pair_cells.list_cells(*renumbered, place, groups, cells, masks, runs)
            found = np.bitwise_count(self._flips_at(cells[:filled]) & masks[:filled])
            add_runs(found, runs[first : place[0]], flips[first : place[0]])
        counts, marked = lists.sums(flips), np.zeros(len(self._numbers), dtype=np.uint8)
        pair_cells.add_inner_ties(*lists, *self._owned, self._signs, marked, counts)
        return counts

    def _flips(self, keys: Ints) -> Bools:
        cells, masks = np.empty(len(keys), dtype=np.int64), np.empty(len(keys), dtype=np.uint32)
        pair_cells.locate_pairs(self._numbers, keys, cells, masks)
        return self._flips_at(cells) & masks != 0


def require_room_for_pairs(job: str, size: int, copies: float, advice: str) -> None:
    """Refuse a roster for which so many copies of the pair bits don't fit in memory."""
    require_memory(job, size, lambda nodes: copies * matrix_bytes(nodes), advice)


def _band(
    start: int,
    owned: Adjacency,
    response: RandomizedResponse,
    rows: tuple[int, int],
    source: Randomness,
) -> Band:
    return randomize_pairs(start + rows[0], owned.block(*rows), response, source)
