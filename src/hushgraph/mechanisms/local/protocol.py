"""The form of a local protocol: the randomizers of each round, and the collector's function.

One definition serves threads, a cluster, a study, the auditor and the attack. A randomizer is
written for the nodes at any consecutive positions: that is everyone in a simulation, and one node
on a device.
"""

from __future__ import annotations

import itertools
import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from types import SimpleNamespace
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypeVar,
)

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Cost
from hushgraph.privacy.jobs import Job
from hushgraph.roster import Roster

if TYPE_CHECKING:
    from hushgraph.kernels.sparse import Adjacency
    from hushgraph.privacy.smooth import SmoothNoise

Result = TypeVar("Result")
Reports: TypeAlias = dict[str, Any]
"""For each field of a round, the values of all who answered, in the order of their positions."""

TAIL = 18
"""Laplace noise exceeds this many times its scale with a probability below 2·10⁻⁸."""


def smooth_tail(noise: SmoothNoise, bounds: Floats) -> Floats:
    """The size that smooth noise at each bound exceeds as seldom."""
    return (noise.widths(bounds) * TAIL + TAIL**2 / 2) / float(noise.epsilon) ** 2


def pack_marks(marks: Bools) -> bytes:
    """A bit for each position."""
    return np.packbits(marks, bitorder="little").tobytes()


def unpack_marks(content: bytes, size: int) -> Bools:
    """The first so many bits."""
    return np.unpackbits(np.frombuffer(content, np.uint8), None, size, "little") > 0


class Ties(Protocol):
    """Distinct ties between the nodes ``low`` < ``high``, as a graph has them."""

    @property
    def low(self) -> Ints: ...
    @property
    def high(self) -> Ints: ...
    @property
    def degrees(self) -> Ints: ...


@dataclass(frozen=True)
class Contacts:
    """What the nodes at the positions ``rows`` know. Each method gives a node only its own ties.

    Kernels are imported where they are used: plain degrees need none, and numba is slow to load.
    """

    _ties: Ties
    positions: Ints
    """Each node's place in the public order, by which all else here is indexed."""
    rows: range
    _in_order: bool = False
    """Whether each node's position is known to be its index."""

    @classmethod
    def of_device(cls, position: int, tied: Bools) -> Contacts:
        """The contacts of one node, from whether it is tied to each position."""
        positions = np.arange(len(tied), dtype=np.int32)
        others = positions[tied & (positions != position)]
        low, high = np.minimum(others, position), np.maximum(others, position)
        ties = SimpleNamespace(low=low, high=high, degrees=(positions == position) * len(others))
        return cls(ties, positions, range(position, position + 1), True)

    @cached_property
    def earlier(self) -> Adjacency:
        """Each node's neighbours at earlier positions. A tie is in the list of one end alone."""
        from hushgraph.kernels.sparse import lower_neighbours

        return lower_neighbours(self.positions, self._ties.low, self._ties.high, self.rows)

    @cached_property
    def neighbours(self) -> Adjacency:
        """Each node's neighbours."""
        from hushgraph.kernels.sparse import ranked_neighbours

        return ranked_neighbours(self.positions, self._ties.low, self._ties.high, self.rows)

    def degrees(self, among: Bools | None = None) -> Ints:
        """How many ties each node has among the marked positions, by default all."""
        if among is None:
            return self._by_position(self._ties.degrees).copy()  # not the graph's own array
        return self._by_position(np.add(*self._ends_among(self.positions, among)))

    def degrees_before(self, ranks: Ints | None = None, among: Bools | None = None) -> Ints:
        """The same, for only the ties to nodes that come before it, by position or else by rank."""
        if ranks is None and among is None and self._in_order:
            return self._by_position(np.bincount(self._ties.high, minlength=len(self.positions)))
        order = self.positions if ranks is None else ranks[self.positions]
        among = np.ones(len(order), dtype=bool) if among is None else among
        return self._by_position(self._ends_among(order, among)[1])

    def _ends_among(self, order: Ints, among: Bools) -> Ints:
        from hushgraph.kernels.cores import ends_among

        marked = among.copy() if self._in_order else among[self.positions]
        return ends_among(self._ties.low, self._ties.high, order, marked)

    def _by_position(self, values: Ints) -> Ints:
        ordered = values
        if not self._in_order:
            ordered = np.empty_like(values)
            ordered[self.positions] = values
        return ordered[self.rows.start : self.rows.stop]


class Field(NamedTuple):
    """A number in a report. An honest one lies within ``noise`` of the range from 0 to ``most``."""

    name: str
    format: Literal["<q", "<d"]
    """A whole number or a float, of 8 bytes, as both `struct` and NumPy spell it."""
    most: float = math.inf
    noise: float = math.inf


@dataclass(frozen=True)
class Randomizer(ABC):
    """What a node sends in a round, and how that and the collector's broadcast travel as bytes.

    Every size follows from the public parameters and the node's position.
    """

    size: int
    epsilon: Fraction
    """The loss of one tie, over the reports of both its ends, whatever is broadcast to each."""

    broadcast_format: ClassVar[str | None] = None
    """The type of the number that is broadcast for each position, if one is."""

    @abstractmethod
    def randomize(self, contacts: Contacts, broadcast: Any, job: Job) -> Reports:
        """Make each node's report from its own contacts."""

    def simulate(self, contacts: Contacts, broadcast: Any, job: Job) -> Reports:
        """Like `randomize`, for all nodes. Large reports may be computed on demand."""
        return self.randomize(contacts, broadcast, job)

    def slow_seconds(self, position: int) -> float:
        """Where a report is slow to make, several times what one with 5,000 contacts takes."""
        return 0

    def fields(self, position: int) -> Sequence[Field]:
        """The numbers in a report."""
        return ()

    def report_size(self, position: int) -> int:
        """The bytes of a report."""
        return 8 * len(self.fields(position))

    def encode(self, reports: Reports, position: int) -> bytes:
        """Write the report of a single node."""
        values = (reports[field.name].astype(field.format) for field in self.fields(position))
        return b"".join(value.tobytes() for value in values)

    def decode(self, sent: Mapping[int, bytes]) -> Reports:
        """Read the reports of those who answered."""
        layout = [(field.name, field.format) for field in self.fields(0)]
        table = np.frombuffer(b"".join(sent[position] for position in sorted(sent)), layout)
        return {name: table[name].copy() for name, _ in layout}

    def check(self, position: int, report: bytes) -> None:
        """Refuse a report of the right length that no honest node sends."""
        for index, (name, format, most, noise) in enumerate(self.fields(position)):
            if not -noise <= struct.unpack_from(format, report, 8 * index)[0] <= most + noise:
                raise InputError(
                    f"The {name} must lie between {-noise:.3g} and {most + noise:.3g}."
                )

    def broadcast_size(self, position: int) -> int:
        """The bytes that a node downloads before it reports."""
        return self.size * np.dtype(self.broadcast_format).itemsize if self.broadcast_format else 0

    def encode_broadcast(self, broadcast: Any, position: int) -> bytes:
        """Write what a node needs of the broadcast."""
        return broadcast.astype(self.broadcast_format).tobytes() if self.broadcast_format else b""

    def decode_broadcast(self, content: bytes, position: int) -> Any:
        """Read a broadcast. Any content of the right length must work, and keep the guarantee."""
        return np.frombuffer(content, self.broadcast_format) if self.broadcast_format else None


@dataclass
class Collector(ABC):
    """The other side of a run. It sees reports, and never a tie."""

    roster: Roster
    rounds: Sequence[Sequence[Randomizer]]
    job: Job
    """Its noise serves the collector's own public choices."""
    answered: list[Bools] = field(default_factory=list, init=False)
    """For each round so far, the positions that sent a report."""
    _round: int = field(default=0, init=False)

    is_simulated: ClassVar[bool]
    """Whether everyone answers, truthfully, from lists that agree with each other."""

    @abstractmethod
    def answer(self, round: int, told: list[tuple[Randomizer, Any]]) -> tuple[Reports, Bools]:
        """Get a round's reports, given each randomizer's broadcast, and mark who sent one."""

    def ask(self, *broadcasts: Any, skip_to_last: bool = False) -> Reports:
        """Run the next round. Its randomizers get the broadcasts in order, or else None."""
        self._round = max(self._round + 1, len(self.rounds) * skip_to_last)
        told = list(itertools.zip_longest(self.rounds[self._round - 1], broadcasts))
        reports, answered = self.answer(self._round, told)
        self.answered.append(answered)
        return reports

    def by_label(self, values: NDArray[Any], among: Bools) -> tuple[Roster, NDArray[Any]]:
        """Put the nodes at the marked positions, and a value of each, in the roster's order."""
        return self.roster, values


@dataclass(frozen=True)
class LocalProtocol(Generic[Result]):
    """What each node runs in each round, and what the collector does with the reports.

    Privacy
    -------
    The rounds are fixed before any report, and each is answered at most once. So a tie loses at
    most the sum of their randomizers' ε, whatever the collector broadcasts.
    """

    rounds: Sequence[Sequence[Randomizer]]
    collect: Callable[[Collector], Result]
    needs_hash_order: bool = False
    """Whether a simulation too must place the nodes by `Roster.positions`, which takes time."""

    @property
    def cost(self) -> Cost:
        """What one tie loses."""
        # Thousands of rounds may be alike, and fractions are slow to add.
        alike = itertools.groupby(itertools.chain(*self.rounds), attrgetter("epsilon"))
        first, *others = [epsilon * len(list(run)) for epsilon, run in alike]
        return Cost(sum(others, first))

    def traffic(self) -> tuple[int, int]:
        """The bytes that the last node, which has the most, sends and receives in all."""
        parts = [(part, max(part.size - 1, 0)) for parts in self.rounds for part in parts]
        sent = sum(part.report_size(last) for part, last in parts)
        return sent, sum(part.broadcast_size(last) for part, last in parts)
