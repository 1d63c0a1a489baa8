"""What a survey gives: figures of who names whom, and counts scaled to its roster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.table import GroupTable

_BESIDE_FIGURES = ("degree_distribution", "table", "mutual_table")


@dataclass(frozen=True)
class Scaled(Estimate):
    """A count for a whole roster, from those who answered. Its interval reaches further upward."""

    upper_error: float = field(kw_only=True, repr=False)
    """What stands for ``std_error`` on the upper side."""

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The range that holds the roster's count with probability ``level``."""
        low, high = super().interval(level)
        return low, self.value + (high - self.value) * self.upper_error / self.std_error


@dataclass(frozen=True, eq=False)
class NominationTable(GroupTable):
    """``table[a, b]`` is how many times the people of group a name someone of group b."""

    estimates: Sequence[Sequence[Estimate]] = field(default=(), repr=False)
    """Each cell, where its interval is not symmetric."""
    directed: bool = field(default=True, kw_only=True)

    def cell(self, row: int, column: int) -> Estimate:
        """One cell, by its place."""
        if not self.estimates:
            return super().cell(row, column)
        return replace(self.estimates[row][column], note=self.note)

    def to_dict(self) -> dict[str, Any]:
        """The two matrices, whose rows name their columns, and each cell's 95% interval."""
        intervals = [cell.to_dict()["interval"] for *_, cell in self.cells()]
        size = len(self.groups)
        rows = [intervals[start : start + size] for start in range(0, size**2, size)]
        return super().to_dict() | {"intervals": rows}


@dataclass(frozen=True, eq=False)
class Survey:
    """Figures that were collected together. Each carries the guarantee of the whole."""

    figures: dict[str, Estimate]
    table: NominationTable | None = None
    degree_distribution: DegreeDistribution | None = None
    mutual_table: GroupTable | None = None

    @property
    def privacy(self) -> Guarantee:
        """What all of them cost together."""
        return next(iter(self.figures.values())).privacy

    def to_dict(self) -> dict[str, Any]:
        """Each part under its name, and the guarantee, for JSON."""
        others = {name: getattr(self, name) for name in _BESIDE_FIGURES}
        parts = {name: part.to_dict() for name, part in (self.figures | others).items() if part}
        return parts | self.privacy.to_dict()
