"""The summary of `local.summary_plan`: the two-round triangle count, and each node's degree."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.local.estimators.one_round import debiased_degrees
from hushgraph.local.estimators.one_sided import disagreement, order_variance
from hushgraph.local.estimators.summary import estimate_summary
from hushgraph.local.randomizers.degrees import randomize_degrees
from hushgraph.local.summary_plan import SummaryPlan
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.results.summary import Summary
from hushgraph.study.protocols.base import (
    INTEGER,
    TAIL,
    Reports,
    StudyProtocol,
    answered,
    check_range,
    flagged,
    largest,
)
from hushgraph.study.protocols.triangles import TwoRoundTriangles, present_bits
from hushgraph.study.terms import Terms


class TwoRoundSummary(StudyProtocol):
    """The briefing also marks all who answered round 1, and round 2 adds the degree among them."""

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        self._plan = SummaryPlan(terms.size, terms.epsilon)
        self._marks = (terms.size + 7) // 8
        self._triangles = TwoRoundTriangles(terms, self._plan.triangles.epsilon, self._marks)

    def report_size(self, round: int, position: int) -> int:
        return self._triangles.report_size(round, position) + (round == 2) * INTEGER.size

    def briefing_size(self, round: int, position: int) -> int:
        return self._triangles.briefing_size(round, position) + (round == 2) * self._marks

    def randomize(
        self, round: int, position: int, tied: Bools, briefing: bytes, source: Randomness
    ) -> bytes:
        report = self._triangles.randomize(round, position, tied, briefing[: -self._marks], source)
        if round == 1:
            return report
        marks = np.frombuffer(briefing[-self._marks :], np.uint8)
        present = np.unpackbits(marks, count=len(tied), bitorder="little")
        degree = np.array([np.count_nonzero(tied & present)])
        (noisy,) = randomize_degrees(degree, self._plan.degree_noise, source.child("degree"))
        return report + INTEGER.pack(noisy)

    def check(self, round: int, position: int, report: bytes) -> None:
        if round == 2:
            report, degree = _split(report)
            tail = TAIL * float(self._plan.degree_noise.scale)
            check_range("degree", degree, self.terms.size - 1, tail)
        self._triangles.check(round, position, report)

    def briefings(self, first: Reports, source: Randomness) -> Callable[[int], bytes]:
        brief = self._triangles.briefings(first, source)
        marks = np.packbits(answered(first, self.terms.size), bitorder="little").tobytes()
        return lambda position: brief(position) + marks

    def estimate(self, rounds: Sequence[Reports], privacy: Guarantee) -> Summary:
        size, (first, second) = self.terms.size, rounds
        parts = {position: _split(report) for position, report in sorted(second.items())}
        counts = {position: part[0] for position, part in parts.items()}
        degrees = np.array([part[1] for part in parts.values()], dtype=np.int64)
        noisy, response = present_bits(first, size), self._plan.triangles.response
        stayed = answered(second, size)[answered(first, size)]
        by_bits = debiased_degrees(noisy, response)
        triangles = self._triangles.estimate_from(noisy, [first, counts], privacy)

        noise = response.variance * (noisy.size - 1) + self._plan.degree_noise.variance
        share = max(stayed.mean(), 1 / noisy.size)
        ties = max(degrees.sum() / share, noisy.size) / 2
        apart = disagreement(by_bits[stayed] - degrees, noise) / share
        by_order = order_variance(apart, triangles.value, ties)
        triangles = replace(triangles, std_error=math.sqrt(triangles.std_error**2 + by_order))

        whole, rest = (
            estimate_summary(self._plan, kept, triangles, by_bits[~stayed], one_sided=apart > 0)
            for kept in (degrees, degrees[~largest(degrees)])
        )
        return replace(whole, stars=flagged(whole.stars, rest.stars))


def _split(report: bytes) -> tuple[bytes, int]:
    return report[: -INTEGER.size], INTEGER.unpack(report[-INTEGER.size :])[0]
