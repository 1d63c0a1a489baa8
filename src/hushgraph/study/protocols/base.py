"""What a protocol sends and computes, apart from storage and HTTP."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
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


def largest(reports: Floats | Ints) -> Bools:
    """Mark the report furthest from 0, or up to three among many, as liars hide each other."""
    marks = np.zeros(len(reports), dtype=bool)
    marks[np.argsort(-np.abs(reports))[: min(1 + len(reports) // 40, 3)]] = True
    return marks


def flagged(whole: Estimate, rest: Estimate) -> Estimate:
    """Note it if the `largest` reports move a result by more than the ``rest`` and its noise."""
    if abs(whole.value - rest.value) <= max(abs(rest.value), 5 * rest.std_error, 10):
        return whole
    warning = (
        "One report dominates this figure, or two or three do: they are from hubs, or false. "
        f"Without them it is {rest.format(rest.value)} ± {rest.format(rest.std_error)}."
    )
    return with_note(whole, warning)


def with_note(estimate: Estimate, note: str) -> Estimate:
    """The estimate with one more thing that its reader must know."""
    return replace(estimate, note=" ".join(filter(None, [estimate.note, note])))
