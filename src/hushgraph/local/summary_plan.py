"""The public parameters of the local summary.

It is the two-round triangle count of `local.plan`, with one more number in round 2: each node's
noisy degree, from `randomizers.degrees.randomize_degrees`. A node counts only the neighbours that
answered round 1, so that all five figures describe the same graph.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.samplers import DiscreteLaplace

_DEGREE_SHARE = Fraction(3, 10)


@dataclass(frozen=True)
class SummaryPlan:
    """Everything that both sides derive from the number of nodes, ε and the download bound.

    Privacy
    -------
    The triangle count takes seven tenths of ``epsilon``. A tie is also read by the degrees
    of both its endpoints, at half of the rest each. The shares are fixed before any report.
    Unlike in a triangle count the earlier end speaks too, so a device must ask for this protocol.
    """

    size: int
    epsilon: Fraction
    max_download: int | None = None

    def __post_init__(self) -> None:
        _ = self.triangles  # refuses a bad download bound now

    @cached_property
    def triangles(self) -> TwoRoundPlan:
        """The plan of all reports but the degree."""
        return TwoRoundPlan(self.size, self.epsilon * (1 - _DEGREE_SHARE), self.max_download)

    @property
    def degree_noise(self) -> DiscreteLaplace:
        """The noise on a node's degree."""
        return DiscreteLaplace(2 / (_DEGREE_SHARE * self.epsilon))
