"""Five statistics that were released together, and the ratio of two of them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Displayed
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate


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


@dataclass(frozen=True)
class Transitivity(Estimate):
    """3·triangles / 2-stars, kept within 0 and 1. A graph without 2-stars has 0.

    A ratio is not unbiased, and its interval is not symmetric.
    """

    triangles: Estimate = field(kw_only=True, repr=False)
    stars: Estimate = field(kw_only=True, repr=False)

    @classmethod
    def of(cls, triangles: Estimate, stars: Estimate) -> Transitivity:
        """Divide two counts whose errors are independent."""
        value, std_error = 0.0, 0.5
        if stars.value > 0:
            value = _within_range(3 * triangles.value / stars.value)
            spread = math.hypot(3 * triangles.std_error, value * stars.std_error)
            std_error = min(spread / stars.value, std_error)
        note = (
            "The note on the triangles or the 2-stars bears on this too."
            if triangles.note or stars.note
            else None
        )
        if stars.cap is not None:
            note = (
                f"The caps for each person are {triangles.cap:,} triangles, and {stars.cap:,} ties "
                "in the 2-stars. People over a cap count only up to it. The error and the interval "
                "are those of the capped counts' ratio, and the true one may be higher or lower."
            )
        parts = {"triangles": triangles, "stars": stars}
        return cls(value, std_error, triangles.privacy, note, None, cap=stars.cap, **parts)

    def to_dict(self) -> dict[str, Any]:
        """As for any estimate. Where there are caps, ``cap`` is that on ties."""
        cap = {} if self.cap is None else {"triangles_cap": self.triangles.cap}
        return {**super().to_dict(), **cap}

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Fieller's interval: each t for which 3·triangles − t·stars is within its error of 0."""
        closed, paths = 3 * self.triangles.value, self.stars.value
        closed_error = 3 * self.triangles.interval(level)[1] - closed
        paths_error = self.stars.interval(level)[1] - paths
        leading = paths**2 - paths_error**2
        if paths <= 0 or leading <= 0:
            return 0.0, 1.0
        centre = closed * paths / leading
        half = math.sqrt((closed * paths_error) ** 2 + leading * closed_error**2) / leading
        # Where noise puts the centre out of range, the interval moves back and keeps its width.
        centre = _within_range(centre)
        return _within_range(centre - half), _within_range(centre + half)


def _within_range(share: float) -> float:
    return min(max(share, 0.0), 1.0)
