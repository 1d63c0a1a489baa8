"""Results in which each person counts only up to a cap. The caps are safe to publish."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from hushgraph.arrays import Floats
from hushgraph.estimate import Estimate
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.table import GroupTable


@dataclass(frozen=True)
class CappedEstimate(Estimate):
    """An estimate of a capped count, which the whole count is at least."""

    cap: float = field(kw_only=True)
    """The most ties, triangles or weight that one person counts for. The note says which."""

    def to_dict(self) -> dict[str, Any]:
        """The estimate and its cap, for JSON."""
        return {**super().to_dict(), "cap": self.cap}


@dataclass(frozen=True, eq=False)
class CappedDistribution(DegreeDistribution):
    """The degrees that are left once nobody keeps more ties than the cap."""

    cap: int = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The distribution and its cap, for JSON."""
        return {**super().to_dict(), "cap": self.cap}


@dataclass(frozen=True, eq=False)
class CappedTable(GroupTable):
    """A table with a cap for each cell."""

    caps: Floats = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The table and its caps, for JSON."""
        return {**super().to_dict(), "caps": self.caps.tolist()}
