"""What a protocol sends and computes, apart from storage and HTTP."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.terms import Terms

Reports = Mapping[int, bytes]
"""One round's reports, by position."""
INTEGER = struct.Struct("<q")
TAIL = 18
"""Honest noise passes this many of its scales less than once in 50 million reports."""


class StudyProtocol(ABC):
    """A local protocol on bytes. Every size follows from the terms and the node's position."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    @abstractmethod
    def report_size(self, round: int, position: int) -> int:
        """The length of a report."""

    def briefing_size(self, round: int, position: int) -> int:
        """The length of what a node downloads before it reports."""
        return 0

    @abstractmethod
    def randomize(
        self, round: int, position: int, tied: Bools, briefing: bytes, source: Randomness
    ) -> bytes:
        """On the participant: make a report, from whether it is tied to each position.

        Any briefing of the right length must work, and keep the guarantee.
        """

    @abstractmethod
    def check(self, round: int, position: int, report: bytes) -> None:
        """On the collector: refuse a report of the right length that no honest node sends."""

    def briefings(self, first: Reports, source: Randomness) -> Callable[[int], bytes]:
        """On the collector: get ready to brief each position for round 2."""
        return lambda position: b""

    @abstractmethod
    def estimate(self, rounds: Sequence[Reports], privacy: Guarantee) -> Any:
        """On the collector: the result, for the graph among those who answered round 1."""


def answered(reports: Reports, size: int) -> Bools:
    """Mark the positions that sent a report."""
    marks = np.zeros(size, dtype=bool)
    marks[list(reports)] = True
    return marks


def check_range(name: str, value: float, most: float, noise: float) -> None:
    """Refuse a number that is not finite, or lies further than the noise from 0 to ``most``."""
    if not -noise <= value <= most + noise:
        raise InputError(f"The {name} must lie between {-noise:.3g} and {most + noise:.3g}.")


def flagged(whole: Estimate, without_largest: Estimate) -> Estimate:
    """Note it if one report moves a result by more than all the others, and than their noise."""
    rest = without_largest
    if abs(whole.value - rest.value) <= max(abs(rest.value), 5 * rest.std_error, 10):
        return whole
    warning = (
        "One participant's report dominates this figure, and may be false. Without it the figure "
        f"is {rest.format(rest.value)} ± {rest.format(rest.std_error)}."
    )
    return with_note(whole, warning)


def with_note(estimate: Estimate, note: str) -> Estimate:
    """The estimate with one more thing that its reader must know."""
    return replace(estimate, note=" ".join(filter(None, [estimate.note, note])))
