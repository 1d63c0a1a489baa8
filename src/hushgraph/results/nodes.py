"""Results that name nodes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from hushgraph.arrays import Ints
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Tabular
from hushgraph.results.estimate import Estimate
from hushgraph.roster import Roster, plain_label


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

    def facts(self) -> dict[str, str]:
        """The error, where it is known."""
        return {} if self.std_error is None else {"standard error": f"{self.std_error:,.1f} each"}

    def to_dict(self) -> dict[str, Any]:
        """The labels, the values, their error and the guarantee, for JSON."""
        return {
            "labels": list(map(plain_label, self.nodes)),
            "values": self.values.tolist(),
            "std_error": self.std_error,
            **self.privacy.to_dict(),
        }


@dataclass(frozen=True, eq=False)
class Subgraph(Tabular):
    """A set of nodes, in canonical order."""

    nodes: tuple[Hashable, ...]
    density: Estimate
    """Its ties for each of its nodes, measured afresh, so that the choice adds no bias."""
    privacy: Guarantee

    def columns(self) -> dict[str, Any]:
        """The labels."""
        return {"node": self.nodes}

    def facts(self) -> dict[str, str]:
        """The size and the density."""
        value, error = map(self.density.format, (self.density.value, self.density.std_error))
        return {"size": f"{len(self.nodes):,}", "density": f"{value} ± {error} ties for each node"}

    def to_dict(self) -> dict[str, Any]:
        """The labels, the density and the guarantee, for JSON."""
        labels = list(map(plain_label, self.nodes))
        return {"labels": labels, "density": self.density.to_dict(), **self.privacy.to_dict()}
