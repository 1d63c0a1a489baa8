"""The protocols that a study can run, and any local protocol as bytes."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bools
from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import CATALOG, listed, statistic_name
from hushgraph.mechanisms.cores.server import local_cores, local_densest
from hushgraph.mechanisms.cycles.server import one_round_cycles, two_round_cycles
from hushgraph.mechanisms.degrees.server import (
    edges_by_both_ends,
    local_degrees,
    local_distribution,
    local_stars,
)
from hushgraph.mechanisms.local.protocol import (
    Collector,
    Contacts,
    LocalProtocol,
    Randomizer,
    Reports,
)
from hushgraph.mechanisms.summary.client import MAX_GROUPS
from hushgraph.mechanisms.summary.one_round import Grouping, nomination_table, one_round_summary
from hushgraph.mechanisms.summary.server import TRIANGLES_SHARE, local_summary
from hushgraph.mechanisms.triangles.client import OFFSET, TwoRoundParameters
from hushgraph.mechanisms.triangles.server import one_round_triangles, two_round_triangles
from hushgraph.privacy.guarantee import Guarantee, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.roster import Roster
from hushgraph.study.split.reports import SealedRows
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.terms import Terms

Sent = Mapping[int, bytes]
"""One round's reports, by position."""
Maker = Callable[[Terms, Grouping], LocalProtocol[Any]]


def _two_round_parameters(terms: Terms, share: Fraction, extra: int = 0) -> TwoRoundParameters:
    """The triangle count at a share of ε, beside a download of the roster and ``extra`` bytes."""
    fixed = terms.roster_bytes + extra
    if terms.max_download < (least := fixed + OFFSET.size + 3 * terms.size):
        raise InputError(
            f"max_download must be at least {least:,} bytes for this roster, which takes "
            f"{terms.roster_bytes:,} itself, not {terms.max_download:,}. Raise it."
        )
    return TwoRoundParameters(terms.size, terms.epsilon * share, terms.max_download - fixed)


def _plain(make: Callable[[int, Fraction], LocalProtocol[Any]]) -> Maker:
    return lambda terms, _: make(terms.size, terms.epsilon)


# A protocol belongs here once its estimate allows for people who never answer, or leave. All those
# of one statistic must split ε between a tie's ends in one way; see `Participant`.
PROTOCOLS: dict[tuple[str, int], Maker] = {
    ("triangles", 1): _plain(one_round_triangles),
    ("triangles", 2): lambda terms, _: two_round_triangles(
        _two_round_parameters(terms, Fraction(1))
    ),
    ("summary", 1): lambda terms, grouping: one_round_summary(terms.epsilon, grouping),
    ("summary", 2): lambda terms, _: local_summary(
        _two_round_parameters(terms, TRIANGLES_SHARE, extra=(terms.size + 7) // 8)
    ),
    ("table", 1): lambda terms, grouping: nomination_table(terms.epsilon, grouping),
    ("four_cycles", 1): _plain(one_round_cycles),
    ("four_cycles", 2): _plain(two_round_cycles),
    ("edges", 1): _plain(edges_by_both_ends),
    ("stars", 1): _plain(local_stars),
    ("degrees", 1): _plain(local_degrees),
    ("degree_distribution", 1): _plain(local_distribution),
    # Each further pass would be one more visit.
    ("core_numbers", 2): _plain(partial(local_cores, passes=1)),
    ("densest_subgraph", 4): _plain(partial(local_densest, passes=1)),
}
BY_NAME = ("degrees", "core_numbers", "densest_subgraph")
"""The statistics whose results name people, and have no one number."""
_BY_GROUP = {("summary", 1), ("table", 1)}


def study_name(text: str) -> str:
    """Find a statistic, as `statistic_name` does, among those of studies too."""
    return statistic_name(text, [*CATALOG, "summary", "table"])


def offered_rounds(statistic: str, rounds: int | None = None) -> list[int]:
    """The numbers of rounds that a study of it can have, which must include ``rounds``."""
    if not (offered := [count for name, count in PROTOCOLS if name == statistic]):
        known = listed(dict(PROTOCOLS.keys()))
        raise InputError(f"A study can't collect {statistic}. Choose from {known}.")
    if rounds not in (None, *offered):
        raise InputError(
            f"A study can't collect {listed([statistic])} with rounds={rounds}. It takes "
            f"{' or '.join(map(str, offered))}."
        )
    return offered


def wire_for(terms: Terms) -> Wire | SealedRows:
    """How the reports of any study are made, and which bytes the collector takes."""
    return SealedRows(terms) if isinstance(terms, SplitTerms) else protocol_for(terms)


def protocol_for(terms: Terms, grouping: Grouping | None = None) -> Wire:
    """The local protocol that the terms name. Only the collector's side needs the ``grouping``."""
    offered_rounds(terms.statistic, terms.rounds)
    if terms.groups and (terms.statistic, terms.rounds) not in _BY_GROUP:
        raise InputError(
            f"Groups need a summary or a table in one round, not {terms.statistic} with "
            f"rounds={terms.rounds}."
        )
    if terms.groups > MAX_GROUPS:
        raise InputError(
            f"A study has at most {MAX_GROUPS} groups, not {terms.groups:,}. Merge some, or pick "
            "another column with --group-column."
        )
    grouping = grouping or Grouping.unknown(terms.size, terms.groups)
    protocol = PROTOCOLS[terms.statistic, terms.rounds](terms, grouping)
    if len(protocol.rounds) != terms.rounds:
        raise InputError(f"{terms.size} people are too few for this study. Give --rounds 1.")
    if terms.max_download < (least := terms.roster_bytes + protocol.traffic()[1]):
        raise InputError(
            f"max_download must cover the {least:,} bytes of the roster and the broadcasts, and "
            f"{terms.max_download:,} does not. Raise it."
        )
    return Wire(protocol)


@dataclass(frozen=True)
class Wire:
    """A local protocol on bytes. Reports and broadcasts join those of a round's randomizers."""

    protocol: LocalProtocol[Any]

    @property
    def size(self) -> int:
        """The number of nodes."""
        return self.protocol.rounds[0][0].size

    def report_size(self, round: int, position: int) -> int:
        """The length of a report."""
        return sum(part.report_size(position) for part in self.protocol.rounds[round - 1])

    def broadcast_size(self, round: int, position: int) -> int:
        """The length of what a node downloads before it reports."""
        return sum(part.broadcast_size(position) for part in self.protocol.rounds[round - 1])

    def slow_seconds(self, round: int, position: int) -> float:
        """The time to set aside for a report that is slow to make."""
        return sum(part.slow_seconds(position) for part in self.protocol.rounds[round - 1])

    def randomize(
        self, round: int, position: int, tied: Bools, broadcast: bytes, source: Randomness
    ) -> bytes:
        """On the participant: make a report, from whether it is tied to each position."""
        contacts, report = Contacts.of_device(position, tied), b""
        job, content = Job(source, self._privacy), io.BytesIO(broadcast)
        for part in self.protocol.rounds[round - 1]:
            told = part.decode_broadcast(content.read(part.broadcast_size(position)), position)
            report += part.encode(part.randomize(contacts, told, job), position)
        return report

    def check(self, round: int, position: int, report: bytes) -> None:
        """On the collector: refuse a report of the right length that no honest node sends."""
        content = io.BytesIO(report)
        for part in self.protocol.rounds[round - 1]:
            part.check(position, content.read(part.report_size(position)))

    def broadcasts(self, rounds: Sequence[Sent], source: Randomness) -> Callable[[int], bytes]:
        """On the collector: get ready to tell each position of the round after these."""
        replay = _Replay(
            Roster(range(self.size)), self.protocol.rounds, Job(source, self._privacy), rounds
        )
        with suppress(_Unanswered):
            self.protocol.collect(replay)
        return lambda position: b"".join(
            part.encode_broadcast(told, position) for part, told in replay.told
        )

    def decode(self, round: int, sent: Sent) -> Reports:
        """On the collector: read a round's reports."""
        return _decode(self.protocol.rounds[round - 1], sent)

    def estimate(self, rounds: Sequence[Sent], roster: Roster) -> Any:
        """On the collector: the result."""
        job = Job(Randomness.fresh(), self._privacy)
        return self.protocol.collect(_Replay(roster, self.protocol.rounds, job, rounds))

    @cached_property
    def _privacy(self) -> Guarantee:
        return Guarantee(float(self.protocol.cost.epsilon), 0.0, Model.LOCAL.value, "roster")


def _decode(parts: Sequence[Randomizer], sent: Sent) -> Reports:
    contents = {position: io.BytesIO(report) for position, report in sent.items()}
    reports: Reports = {}
    for part in parts:
        reports |= part.decode({at: own.read(part.report_size(at)) for at, own in contents.items()})
    return reports


class _Unanswered(Exception):
    """The collector's function has reached a round whose reports are still to come."""


@dataclass
class _Replay(Collector):
    """Answers each round from the stored reports."""

    sent: Sequence[Sent]
    told: list[tuple[Randomizer, Any]] = field(default_factory=list)
    """The broadcasts of the last round that was asked for."""

    is_simulated = False

    def answer(self, round: int, told: list[tuple[Randomizer, Any]]) -> tuple[Reports, Bools]:
        self.told = told
        if round > len(self.sent):
            raise _Unanswered
        sent = self.sent[round - 1]
        answered = np.isin(np.arange(len(self.roster)), list(sent))
        return _decode(self.rounds[round - 1], sent), answered

    def by_label(self, values: NDArray[Any], among: Bools) -> tuple[Roster, NDArray[Any]]:
        nodes = np.argsort(self.roster.positions)[among]
        labels = [self.roster.labels[node] for node in np.sort(nodes).tolist()]
        return Roster(labels), values[np.argsort(nodes)]
