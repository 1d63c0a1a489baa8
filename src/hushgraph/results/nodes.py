"""Results that name nodes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from hushgraph.arrays import Ints
from hushgraph.cuts.releases.table import plain_label
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.tabular import Tabular
from hushgraph.roster import Roster


@dataclass(frozen=True, eq=False)
class NodeValues(Tabular):
    """A whole number for each node: ``values`` is in the order of ``nodes``."""

    name: str
    roster: Roster = field(repr=False)
    values: Ints
    privacy: Guarantee
    std_error: float | None = None
    """The error of each value, where it is known."""

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels, in canonical order."""
        return self.roster.labels

    def __getitem__(self, label: Hashable) -> int:
        return int(self.values[self.roster.indices([label])[0]])

    def __len__(self) -> int:
        return len(self.values)

    def columns(self) -> dict[str, Any]:
        """The labels and their values."""
        return {"node": self.nodes, self.name: self.values.tolist()}

    def to_dict(self) -> dict[str, Any]:
        """The labels, the values, their error and the guarantee, for JSON."""
        return {
            "labels": list(map(plain_label, self.nodes)),
            "values": self.values.tolist(),
            "std_error": self.std_error,
            **self.privacy.to_dict(),
        }
