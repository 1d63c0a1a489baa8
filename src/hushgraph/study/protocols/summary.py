"""The summary of `local.summary_plan`: the two-round triangle count, and each node's degree."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.local.estimators import dropouts
from hushgraph.local.estimators.one_round import debiased_degrees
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
)
from hushgraph.study.protocols.triangles import TwoRoundTriangles, noisy_graph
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
            check_range(
                "degree", degree, self.terms.size + TAIL * float(self._plan.degree_noise.scale)
            )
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
        leavers = None
        if len(second) < len(first):
            present = answered(first, size)
            noisy = dropouts.among(noisy_graph(first, size), present)
            debiased = debiased_degrees(noisy, self._plan.triangles.response)
            leavers = debiased[~answered(second, size)[present]]
        triangles = self._triangles.estimate([first, counts], privacy)
        return estimate_summary(self._plan, degrees, triangles, leavers)


def _split(report: bytes) -> tuple[bytes, int]:
    return report[: -INTEGER.size], INTEGER.unpack(report[-INTEGER.size :])[0]
