"""The cases of studies: the bytes that participants send to a collector who lies."""

from __future__ import annotations

from functools import partial

import numpy as np

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import EPSILON, Case
from hushgraph.graph.model import Graph
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.study.protocols import protocol_for
from hushgraph.study.protocols.base import StudyProtocol
from hushgraph.study.terms import Terms

_SIZE = 12


def _uploads(protocol: StudyProtocol, graph: Graph, seed: InsecureSeed) -> object:
    """All that the tie's two ends send, if every bit of their briefings is set."""
    ties = np.zeros((graph.size, graph.size), dtype=bool)
    ties[graph.roster.positions[graph.low], graph.roster.positions[graph.high]] = True
    ties |= ties.T
    sent = {}
    for number in range(1, protocol.terms.rounds + 1):
        for end, position in (("first", 0), ("last", graph.size - 1)):
            lie = b"\xff" * protocol.briefing_size(number, position)
            report = protocol.randomize(number, position, ties[position], lie, seed.next_stream())
            # A report ends in numbers of 8 bytes: integers, but for the count that opens round 2.
            integers = np.frombuffer(report, "<i8", offset=len(report) % 8)
            sent[f"{end}, round {number}"] = {
                "bytes": report,
                "integers": integers[number - 1 :],
                "count": integers[: number - 1].view("<f8"),
            }
    return sent


def _study(statistic: str, rounds: int) -> Case:
    terms = Terms("", statistic, rounds, rounds * EPSILON, _SIZE, 10**6, 0, "")
    name, pair = f"Participant/{statistic}/{rounds}", neighbours.last_node(_SIZE, _SIZE)
    return Case(name, pair, partial(_uploads, protocol_for(terms)), float(terms.epsilon))


STUDY_CASES = [_study("triangles", 1), _study("triangles", 2), _study("summary", 2)]
