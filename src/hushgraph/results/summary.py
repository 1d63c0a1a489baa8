"""Five statistics that were released together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from hushgraph.display.notebook import Displayed
from hushgraph.estimate import Estimate
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.ratio import Transitivity


@dataclass(frozen=True, eq=False)
class Summary(Displayed):
    """A graph in five figures. Each carries the guarantee of the whole, which was paid once."""

    display_as = "summary"

    edges: Estimate
    degree_distribution: DegreeDistribution
    stars: Estimate
    """The 2-stars: pairs of ties that share a node."""
    triangles: Estimate

    @property
    def transitivity(self) -> Transitivity:
        """The share of 2-stars whose ends are tied."""
        return Transitivity.of(self.triangles, self.stars)

    @property
    def privacy(self) -> Guarantee:
        """What all five cost together."""
        return self.edges.privacy

    def estimates(self) -> dict[str, Estimate]:
        """The four numbers, by name."""
        names = ("edges", "stars", "triangles", "transitivity")
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        """Each part under its name, and the guarantee, for JSON."""
        parts = {name: estimate.to_dict() for name, estimate in self.estimates().items()}
        distribution = self.degree_distribution.to_dict()
        return {**parts, "degree_distribution": distribution, **self.privacy.to_dict()}
