"""A summary and a group table that were released together, and the page that shows them."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Displayed
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Summary
from hushgraph.results.table import GroupTable
from hushgraph.roster import plain_label
from hushgraph.system.writing import new_file

_SHARES = np.linspace(0, 1, 1001)


@dataclass(frozen=True)
class OutsideShare:
    """Of the ties that touch a group, the share that leave it."""

    group: Hashable
    people: int
    inside: Estimate
    outside: Estimate

    @property
    def value(self) -> float | None:
        """The share, or None if the noise leaves the group without a tie."""
        inside, outside = max(self.inside.value, 0), max(self.outside.value, 0)
        return outside / (inside + outside) if inside + outside else None

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Span each share s for which (1 − s)·outside − s·inside is within its error of 0."""
        parts = (self.inside, self.outside)
        inside, outside = (max(part.value, 0) for part in parts)
        inside_error, outside_error = (part.interval(level)[1] - part.value for part in parts)
        allowed = np.hypot((1 - _SHARES) * outside_error, _SHARES * inside_error)
        fitting = _SHARES[np.abs((1 - _SHARES) * outside - _SHARES * inside) <= allowed]
        ends = [*fitting, *([0, 1] if self.value is None else [self.value])]
        return float(min(ends)), float(max(ends))


@dataclass(frozen=True, eq=False)
class Report(Displayed):
    """All that the report page shows. The page is made from these fields alone."""

    display_as = "report"

    title: str
    people: int
    group_sizes: tuple[int, ...]
    summary: Summary
    table: GroupTable
    privacy: Guarantee
    split: Mapping[str, float]
    """The ε that each part took."""

    def outside_shares(self) -> list[OutsideShare]:
        """Each group's share of outside ties, from its row of the table."""
        table, shares = self.table, []
        for row, (group, people) in enumerate(zip(table.groups, self.group_sizes, strict=True)):
            others = np.arange(len(table.groups)) != row
            error = float(np.linalg.norm(table.std_errors[row, others]))
            outside = Estimate(float(table.values[row, others].sum()), error, table.privacy)
            inside = table[group, group] if people > 1 else Estimate(0.0, 0.0, table.privacy)
            shares.append(OutsideShare(group, people, inside, outside))
        return shares

    def html(self) -> str:
        """One self-contained page, with no script and no outside link."""
        from hushgraph.display.pages import report_page

        return report_page(self)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page."""
        with new_file(path, overwrite) as file:
            file.write(self.html().encode())

    def to_dict(self) -> dict[str, Any]:
        """The figures of the page, for JSON."""
        shares = [
            {"group": plain_label(share.group), "value": share.value, "interval": share.interval()}
            for share in self.outside_shares()
        ]
        parts = {"summary": self.summary.to_dict(), "table": self.table.to_dict()}
        return {**parts, "outside_shares": shares, "split": self.split, **self.privacy.to_dict()}
