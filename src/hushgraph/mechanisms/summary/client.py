"""What a node sends in a survey of one round, and why that is private."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.mechanisms.local.protocol import TAIL, Contacts, Field, Randomizer, Reports
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import TIE

MAX_GROUPS = 200
"""A group's number travels as one byte."""


@dataclass(frozen=True)
class Nominations(Randomizer):
    """A report is how many people a node names in each group. The broadcast is everyone's group.

    Privacy
    -------
    Pure ``epsilon``, half at each end of a tie. Whatever is broadcast puts each position in exactly
    one group, so a tie moves one number of each end by 1. Each number has its own noise.
    """

    groups: int = 1

    @cached_property
    def noise(self) -> DiscreteLaplace:
        """The noise on each number."""
        return TIE.degree_noise(self.epsilon)

    def randomize(self, contacts: Contacts, broadcast: Ints, job: Job) -> Reports:
        starts, members = contacts.neighbours
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        cells = (len(starts) - 1) * self.groups
        counts = np.bincount(rows * self.groups + broadcast[members], minlength=cells)
        return {"named": (counts + self.noise.sample(cells, job.noise)).reshape(-1, self.groups)}

    def fields(self, position: int) -> Sequence[Field]:
        tail = TAIL * float(self.noise.scale)
        return [Field(f"count {at + 1}", "<q", self.size - 1, tail) for at in range(self.groups)]

    def report_size(self, position: int) -> int:
        return 8 * self.groups

    def encode(self, reports: Reports, position: int) -> bytes:
        return reports["named"].astype("<i8").tobytes()

    def decode(self, sent: Mapping[int, bytes]) -> Reports:
        content = b"".join(sent[position] for position in sorted(sent))
        return {"named": np.frombuffer(content, "<i8").reshape(-1, self.groups)}

    def broadcast_size(self, position: int) -> int:
        return self.size if self.groups > 1 else 0

    def encode_broadcast(self, broadcast: Ints, position: int) -> bytes:
        return broadcast.astype(np.uint8).tobytes()[: self.broadcast_size(position)]

    def decode_broadcast(self, content: bytes, position: int) -> Ints:
        numbers = np.frombuffer(content.ljust(self.size, b"\0"), np.uint8)
        return numbers.astype(np.int64) % self.groups
