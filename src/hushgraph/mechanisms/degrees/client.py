"""The noisy numbers of neighbours that a node can send, and why they are private."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.mechanisms.local.protocol import (
    TAIL,
    Contacts,
    Field,
    Randomizer,
    Reports,
    pack_marks,
    unpack_marks,
)
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import TIE
from hushgraph.system.workers import Workers


class Degrees(Randomizer):
    """A report is a node's number of neighbours.

    Privacy
    -------
    Pure ``epsilon``: a tie moves the number of each of its ends by at most 1, and each pays half.
    """

    @cached_property
    def noise(self) -> DiscreteLaplace:
        """The noise on each number."""
        return TIE.degree_noise(self.epsilon)

    def count(self, contacts: Contacts, broadcast: Any, workers: Workers) -> Ints:
        """Each node's secret number, before noise."""
        return contacts.degrees(broadcast)

    def randomize(self, contacts: Contacts, broadcast: Any, job: Job) -> Reports:
        counts = self.count(contacts, broadcast, job.workers)
        return {"degree": counts + self.noise.sample(len(counts), job.noise)}

    def fields(self, position: int) -> Sequence[Field]:
        return [Field("degree", "<q", self.size - 1, TAIL * float(self.noise.scale))]


class DegreesAmong(Degrees):
    """The same, among the positions that the collector marks. No choice of those costs more."""

    def simulate(self, contacts: Contacts, broadcast: Bools, job: Job) -> Reports:
        # Whatever its ties, a node that is not marked has 0, so its noise need not be drawn.
        counts = self.count(contacts, broadcast, job.workers)
        counts[broadcast] += self.noise.sample(int(np.count_nonzero(broadcast)), job.noise)
        return {"degree": counts}

    def broadcast_size(self, position: int) -> int:
        return (self.size + 7) // 8

    def encode_broadcast(self, broadcast: Bools, position: int) -> bytes:
        return pack_marks(broadcast)

    def decode_broadcast(self, content: bytes, position: int) -> Bools:
        return unpack_marks(content, self.size)


class EarlierDegrees(Degrees):
    """A report is a node's number of neighbours at earlier positions.

    Privacy
    -------
    Pure ``epsilon``: one end alone counts a tie. Which one follows from their two labels, so no
    choice of roster makes both count it.
    """

    @cached_property
    def noise(self) -> DiscreteLaplace:
        return TIE.sum_noise(self.epsilon)

    def count(self, contacts: Contacts, broadcast: Any, workers: Workers) -> Ints:
        return contacts.degrees_before(among=broadcast)


class EarlierDegreesAmong(EarlierDegrees, DegreesAmong):
    """The same, for the ties that have both ends among the marked positions."""
