"""What a study with helpers opens: its figures, their sensitivities and their noise."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import MAX_SCALE, DiscreteLaplace


class Figure(NamedTuple):
    """Some counts that share a part of ε."""

    entries: int
    noise: DiscreteLaplace
    """What each helper adds to each entry."""


def sensitivities(protect: str, max_contacts: int) -> dict[str, int]:
    """The most that each figure moves in L1, if nobody names more than ``max_contacts``.

    Privacy
    -------
    The ends of a mutual tie have at most D − 1 other ties each. A person is the centre of at most
    C(D, 2) 2-stars and an end of at most D(D − 1). Changing a person's ties takes one such amount
    from a count and adds another, but in a table these may be in different cells. Any number may
    name a person, so nominations are given only for a tie, which is two of them at most.
    """
    most, pairs = max_contacts, math.comb(max_contacts, 2)
    if protect == "person":
        return {
            "triangles": pairs,
            "stars": 3 * pairs,
            "mutual_ties": most,
            "mutual_table": 2 * most,
        }
    of_mutual_ties = {"triangles": most - 1, "stars": 2 * (most - 1), "mutual_ties": 1}
    return of_mutual_ties | {"nominations": 2, "mutual_table": 1, "nominations_table": 2}


# Triangles are the fewest for their sensitivity, so they need the most.
_WEIGHTS = {"triangles": 5, "stars": 2, "mutual_table": 2, "nominations_table": 2}


def plan_figures(
    statistic: str, epsilon: Fraction, protect: str, max_contacts: int, groups: int
) -> dict[str, Figure]:
    """The figures of a study, in the order in which they are opened."""
    entries = {"triangles": 1}
    if statistic == "summary":
        entries |= {"stars": 1, "mutual_ties": 1, "nominations": 1}
    if groups:
        entries |= {"mutual_table": math.comb(groups + 1, 2), "nominations_table": groups**2}
    moves = sensitivities(protect, max_contacts)
    weights = {name: _WEIGHTS.get(name, 1) for name in entries if name in moves}
    part = epsilon / sum(weights.values())
    scales = {name: moves[name] / (weight * part) for name, weight in weights.items()}
    if max(scales.values()) > MAX_SCALE:
        raise InputError("The noise would be too large to draw. Raise epsilon, or name fewer.")
    return {name: Figure(entries[name], DiscreteLaplace(scale)) for name, scale in scales.items()}


def draw_noise(figures: dict[str, Figure], source: Randomness) -> Ints:
    """One helper's noise for every entry. It gives the whole ε without the other's."""
    return np.concatenate([noise.sample(entries, source) for entries, noise in figures.values()])
