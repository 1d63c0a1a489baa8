"""The noisy values that a synthetic graph is fitted to. All of them are safe to publish."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.results.estimate import Estimate


class NoisyCounts(NamedTuple):
    """Counts, and the standard deviation of the noise on each."""

    values: Floats
    deviations: Floats | float


class WeightCounts(NamedTuple):
    """How many ties have a weight in each class: inside blocks in row 0, and between in row 1."""

    floors: Floats
    """The least weight of each class. The last is ``max_weight``, and the first class has none."""
    counts: Floats
    deviation: float


class WeightSums(NamedTuple):
    """The total weight inside blocks and between them, where no tie counts for more than a cap."""

    values: Floats
    deviation: float
    cap: float


@dataclass(frozen=True)
class Inferred(Estimate):
    """A figure that is partly extrapolated. Its error is that of a usual graph."""

    doubt: float = field(kw_only=True)
    """The further error in an unusual graph. Intervals allow for it. The fit does not, since it
    would then pull every graph toward the usual values."""


class Caps(NamedTuple):
    """The most that one person counts for in each measurement."""

    ties: float
    triangles: float
    degrees: float
    ties_between_groups: tuple[float, float] | None
    """The least and the greatest of the caps of the table's cells."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """What was bought. A figure that was not measured is None."""

    degrees: Floats
    """The degree sequence, from the highest down. It does not say whose degree each is."""
    ties: Estimate
    blocks: Ints
    """Each node's public group, or else the community that it was put in."""
    table: NoisyCounts
    """The ties between each two blocks, and on the diagonal those inside each."""
    triangles: Estimate
    stars: Estimate | None = None
    sweep_epsilon: float = 0
    """What the communities were found with. It is 0 if the blocks are public."""
    node_degrees: NoisyCounts | None = None
    clustering: Inferred | None = None
    assortativity: Inferred | None = None
    weights: WeightCounts | None = None
    weight_sums: WeightSums | None = None
    caps: Caps | None = None

    @property
    def inner_share(self) -> tuple[float, float]:
        """The share of the ties that lie inside blocks, and its standard error."""
        table, deviations = self.table
        variances = np.broadcast_to(deviations, table.shape) ** 2
        ties, ties_error = max(self.ties.value, 1), self.ties.std_error
        if self.ties.cap is not None:  # the cells have caps of their own
            ties, ties_error = max(np.triu(table).sum(), 1), math.sqrt(np.triu(variances).sum())
        share = float(min(max(table.trace() / ties, 0), 1))
        return share, math.hypot(math.sqrt(variances.trace()), share * ties_error) / float(ties)

    @property
    def has_groups(self) -> bool:
        """Whether the blocks are public, and there are several."""
        return not self.sweep_epsilon and len(self.table.values) > 1
