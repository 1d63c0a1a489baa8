"""The files of a made-up company."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from hushgraph.evaluation.lookalike import lookalike_with_communities
from hushgraph.graph.model import Graph

_DEPARTMENTS = ["Design", "Finance", "Legal", "Operations", "Research", "Sales", "Support"]
_SUBJECTS = ["Plan", "Re: Plan", "Minutes", '"Budget, second draft"', "Rota"]
_QUARTER = np.datetime64("2026-04-01T00:00"), np.datetime64("2026-07-01T00:00")


def company_files(size: int) -> dict[str, str]:
    """An edge list, a staff list and a mail log, by their names.

    The log gives the ties of the edge list once it is cut down to the second quarter of 2026, to
    the staff, and to messages with at most 20 recipients.
    """
    graph, communities = lookalike_with_communities(size, mean_degree=45, clustering=0.45, seed=0)
    ties = [f"p{low},p{high}" for low, high in zip(graph.low, graph.high, strict=True)]
    staff = [
        f"p{node},{_DEPARTMENTS[community]},{_address(node)}"
        for node, community in enumerate(communities)
    ]
    lines = {
        "ties.csv": ["source,target", *ties],
        "staff.csv": ["id,department,email", *staff],
        "mail.csv": ["Sent,From,To,Cc,Subject", *sorted(_messages(graph))],
    }
    return {name: "\n".join([*rows, ""]) for name, rows in lines.items()}


def _address(node: int) -> str:
    return f"p{node}@example.org"


def _messages(graph: Graph) -> Iterator[str]:
    random = np.random.default_rng(0)
    minutes = int((_QUARTER[1] - _QUARTER[0]).astype(int))

    def message(sender: int, people: Sequence[int], quarter: int = 0, outside: str = "") -> str:
        sent = _QUARTER[0] + quarter * minutes + int(random.integers(minutes))
        named = [f"P{node} <{_address(node)}>" for node in people]
        to, copied = "; ".join(named[:3]), "; ".join(filter(None, [*named[3:], outside]))
        subject = _SUBJECTS[random.integers(len(_SUBJECTS))]
        return f"{str(sent).replace('T', ' ')},{_address(sender)},{to},{copied},{subject}"

    ends = np.stack([graph.low, graph.high], axis=1)
    for sender, ties in groupby(sorted(random.permuted(ends, axis=1).tolist()), lambda tie: tie[0]):
        people = [other for _, other in ties]
        while people:
            count = int(random.integers(1, 6))
            outside = f"client{sender % 40}@example.com" if random.random() < 0.1 else ""
            yield message(sender, people[:count], outside=outside)
            del people[:count]
    for sender in range(graph.size):
        for quarter in (-1, 1):
            yield message(sender, random.choice(graph.size, 2, replace=False).tolist(), quarter)
    for sender in range(5):
        yield message(sender, range(min(graph.size, 1000)))
