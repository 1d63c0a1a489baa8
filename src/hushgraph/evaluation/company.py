"""The files of a made-up company."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.evaluation.lookalike import lookalike_with_communities
from hushgraph.graph.model import Graph

_DEPARTMENTS = ["Design", "Finance", "Legal", "Operations", "Research", "Sales", "Support"]
_MOVED = {"Legal": ("Finance", 5), "Support": ("Sales", 3), "Design": ("Research", 2)}
"""So many tenths of a community work in another department, which makes those two close."""
_GROWING_CLOSER = [_DEPARTMENTS.index("Operations"), _DEPARTMENTS.index("Sales")]
_SUBJECTS = ["Plan", "Re: Plan", "Minutes", '"Budget, second draft"', "Rota"]
_QUARTERS = np.array(["2026-01", "2026-04", "2026-07", "2026-10"], dtype="datetime64[m]")


def company_files(size: int) -> dict[str, str]:
    """An edge list, a staff list and a mail log, by their names.

    The log gives the ties of the edge list once it is cut down to the second quarter of 2026, to
    the staff, and to messages with at most 20 recipients. In the first quarter, Operations and
    Sales had fewer ties to each other.
    """
    graph, communities = lookalike_with_communities(size, mean_degree=45, clustering=0.45, seed=0)
    ties = [f"p{low},p{high}" for low, high in zip(graph.low, graph.high, strict=True)]
    departments = np.array(communities)
    for source, (target, tenths) in _MOVED.items():
        members = np.flatnonzero(departments == _DEPARTMENTS.index(source))
        departments[members[np.arange(len(members)) % 10 < tenths]] = _DEPARTMENTS.index(target)
    staff = [
        f"p{node},{_DEPARTMENTS[department]},{_address(node)}"
        for node, department in enumerate(departments)
    ]
    lines = {
        "ties.csv": ["source,target", *ties],
        "staff.csv": ["id,department,email", *staff],
        "mail.csv": ["Sent,From,To,Cc,Subject", *sorted(_messages(graph, departments))],
    }
    return {name: "\n".join([*rows, ""]) for name, rows in lines.items()}


def _address(node: int) -> str:
    return f"p{node}@example.org"


def _messages(graph: Graph, departments: Ints) -> Iterator[str]:
    random = np.random.default_rng(0)

    def message(sender: int, people: Sequence[int], quarter: int = 2, outside: str = "") -> str:
        start, end = _QUARTERS[quarter - 1 : quarter + 1]
        sent = start + int(random.integers((end - start).astype(int)))
        named = [f"P{node} <{_address(node)}>" for node in people]
        to, copied = "; ".join(named[:3]), "; ".join(filter(None, [*named[3:], outside]))
        subject = _SUBJECTS[random.integers(len(_SUBJECTS))]
        return f"{str(sent).replace('T', ' ')},{_address(sender)},{to},{copied},{subject}"

    ends = random.permuted(np.stack([graph.low, graph.high], axis=1), axis=1)
    is_new = (np.sort(departments[ends]) == _GROWING_CLOSER).all(axis=1)
    earlier = ends[~(is_new & (random.random(len(ends)) < 0.6))]
    for quarter, ties in ((1, earlier), (2, ends)):
        replies = ties[random.random(len(ties)) < 0.6, ::-1]
        for sender, arcs in groupby(sorted(np.vstack([ties, replies]).tolist()), lambda x: x[0]):
            people = [other for _, other in arcs]
            while people:
                count = int(random.integers(1, 10))
                outside = f"client{sender % 40}@example.com" if random.random() < 0.1 else ""
                yield message(sender, people[:count], quarter, outside)
                del people[:count]
    for sender in range(graph.size):
        yield message(sender, random.choice(graph.size, 2, replace=False).tolist(), quarter=3)
    for sender in range(5):
        yield message(sender, range(min(graph.size, 1000)))
