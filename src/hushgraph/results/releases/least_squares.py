"""How to combine a noisy value for each pair with a noisy degree for each node.

A question is Σ c_ij·w_ij over pairs. With pair values x and degrees d,

    Σ c_ij·x_ij + Σ γ_i·(d_i − Σ_j x_ij)

is unbiased for any γ, and has the variance v·Σ (c_ij − γ_i − γ_j)² + u·Σ γ_i², where v is a pair's
and u a degree's. With g_i = Σ_j c_ij and k = u/v, the least variance is at

    γ_i = (g_i − Σg/(2n − 2 + k)) / (n − 2 + k).

Both c and γ depend only on whether a node is in the first set, the second or neither.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from hushgraph.results.releases.tails import Noise, Term


class Question(NamedTuple):
    """The ties inside the first set if the second is empty, and otherwise those between them.

    The sizes are floats, or arrays of them for many questions at once.
    """

    size: int
    first: Any
    second: Any

    @property
    def pairs(self) -> Any:
        """The number of pairs that it asks about."""
        return self.first * self.second + (self.second == 0) * self.first * (self.first - 1) / 2

    def best_factors(self, pair: Noise, degree: Noise | None) -> tuple[Any, Any, Any]:
        """The best γ for the first set, the second and the rest."""
        if degree is None:
            return 0.0, 0.0, 0.0
        ratio = min(max(degree.variance / max(pair.variance, 1e-100), 1e-6), 1e12)
        mean = 2 * self.pairs / (2 * self.size - 2 + ratio)
        spread = self.size - 2 + ratio
        partners = self.second + (self.second == 0) * (self.first - 1)
        return (partners - mean) / spread, (self.first - mean) / spread, -mean / spread

    def errors(
        self, factors: tuple[Any, Any, Any], pair: Noise, degree: Noise | None
    ) -> tuple[Term, ...]:
        """The independent parts of the error."""
        counts = self.first, self.second, self.size - self.first - self.second
        asked = {(0, 0): self.second == 0, (0, 1): 1}
        terms = [Term(degree, *part) for part in zip(counts, factors, strict=True) if degree]
        for a in range(3):
            for b in range(a, 3):
                pairs = counts[a] * (counts[a] - 1) / 2 if a == b else counts[a] * counts[b]
                terms.append(Term(pair, pairs, asked.get((a, b), 0) - factors[a] - factors[b]))
        return tuple(terms)
