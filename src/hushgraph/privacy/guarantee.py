"""What a result costs and promises, and exact checked values of ε and δ."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from hushgraph.errors import InputError
from hushgraph.privacy.units import Unit

ModelName = Literal["central", "local"]
Amount = float | Fraction

SEEDED = "NOT PRIVATE: drawn from a seed"
"""How a ledger's entry ends, if it protects nothing."""

MIN_EPSILON = Fraction(1, 10**6)
MAX_EPSILON = 10**12


class Model(StrEnum):
    """Who may see the true ties. A plan is made for one model, and never asks which it runs in."""

    CENTRAL = "central"
    LOCAL = "local"


class Cost(NamedTuple):
    """An exact amount of ε and of δ. Costs add up, even if each is chosen after the last result."""

    epsilon: Fraction
    delta: Fraction = Fraction(0)

    @classmethod
    def total(cls, costs: Iterable[Cost]) -> Cost:
        """What all of them cost together."""
        return cls(*(sum(parts, Fraction(0)) for parts in zip(FREE, *costs, strict=True)))

    def less(self, other: Cost) -> Cost:
        """What is left of this budget after a cost. A part that is negative is overspent."""
        return Cost(self.epsilon - other.epsilon, self.delta - other.delta)

    def __str__(self) -> str:
        return f"ε={float(self.epsilon):.15g}, δ={float(self.delta):.15g}"


FREE = Cost(Fraction(0))


@dataclass(frozen=True)
class Guarantee:
    """(ε, δ)-differential privacy for one tie or one person, over the whole transcript."""

    epsilon: float
    delta: float
    model: str
    nodes: Literal["roster", "public", "private"]
    """Whether the nodes came from a roster, were declared public, or had no part in the result."""
    max_weight: float | None = None
    """If set, any change to one pair's weight is protected. Weights were clipped to this."""
    secure: bool = True
    """False if the noise came from a seed, in which case nothing is protected."""
    protect: str = "tie"
    """Either "tie", or "person" for all the ties of one person at once."""
    public_list_lengths: bool = False
    """Whether rows were dropped by their number of recipients, which is then not protected."""

    @property
    def unit(self) -> Unit:
        """What is protected."""
        return Unit(self.protect, self.max_weight)

    def __str__(self) -> str:
        if self == NO_GUARANTEE:
            return "no guarantee"
        if not self.secure:
            return f"NOT PRIVATE: noise for ε={self.epsilon:.15g} was drawn from a seed"
        nodes = {"roster": "from a roster", "public": "declared public"}.get(self.nodes, "private")
        cost = f"ε={self.epsilon:.15g}, δ={self.delta:.15g}"
        trust = ", if no two of the collector and its two helpers collude" * (self.model == "split")
        lengths = "; each message's number of recipients is public" * self.public_list_lengths
        return f"{cost} for {self.unit}; {self.model} model{trust}; nodes {nodes}{lengths}"

    def to_dict(self) -> dict[str, Any]:
        """The fields, for JSON."""
        fields = asdict(self)
        if not self.public_list_lengths:
            del fields["public_list_lengths"]
        return fields


NO_GUARANTEE = Guarantee(0.0, 1.0, "none", "public", secure=False)
"""That of a number which nobody vouches for. With δ=1 it promises nothing."""


def exact_epsilon(epsilon: Amount, name: str = "epsilon", *, is_limit: bool = False) -> Fraction:
    """Check ε, and take it as the decimal that was typed, so that 0.1 is exactly a tenth."""
    exact = _as_fraction(epsilon, is_limit)
    if exact is None or exact <= 0:
        raise InputError(f"{name} must be a positive, finite number, not {epsilon!r}. Try 1.")
    if not MIN_EPSILON <= exact <= MAX_EPSILON:
        raise InputError(
            f"{name} must lie between {float(MIN_EPSILON):g} and {MAX_EPSILON:g}, "
            f"not {epsilon!r}. Try 1."
        )
    return exact


def exact_delta(delta: Amount, *, is_limit: bool = False) -> Fraction:
    """Check δ, and take it as the decimal that was typed."""
    exact = _as_fraction(delta, is_limit)
    if exact is None or not 0 <= exact < 1:
        raise InputError(f"delta must be at least 0 and below 1, not {delta!r}. Try 0 or 1e-6.")
    return exact


def _as_fraction(amount: Amount, is_limit: bool) -> Fraction | None:
    """The decimal, or the simple fraction just below it that a division was meant to give.

    The float 1/11 is a little over an eleventh, so eleven of them would not fit in 1. Noise and
    charge both follow the value returned, which is never more than was asked for.
    """
    return _parsed(str(amount), is_rounded=isinstance(amount, float) and not is_limit)


@lru_cache(maxsize=64)  # an audit asks for the same amounts in each of its many tiny runs
def _parsed(text: str, is_rounded: bool) -> Fraction | None:
    try:
        typed = Fraction(text)
    except (ValueError, ZeroDivisionError):
        return None
    if not is_rounded or (amount := float(text)) <= 0:
        return typed
    unit = Fraction(10) ** math.floor(math.log10(amount))
    meant = (typed / unit).limit_denominator(10**6) * unit
    return meant if 0 <= typed - meant <= 2 * math.ulp(amount) else typed
