"""The protocols that a study can run."""

from collections.abc import Callable

from hushgraph.errors import InputError
from hushgraph.study.protocols.base import StudyProtocol
from hushgraph.study.protocols.summary import TwoRoundSummary
from hushgraph.study.protocols.triangles import OneRoundTriangles, TwoRoundTriangles
from hushgraph.study.terms import Terms

_PROTOCOLS: dict[tuple[str, int], Callable[[Terms], StudyProtocol]] = {
    ("triangles", 1): OneRoundTriangles,
    ("triangles", 2): TwoRoundTriangles,
    ("summary", 2): TwoRoundSummary,
}


def protocol_for(terms: Terms) -> StudyProtocol:
    """The protocol that the terms name."""
    if (terms.statistic, terms.rounds) not in _PROTOCOLS:
        known = ", ".join(f"{statistic} with rounds={rounds}" for statistic, rounds in _PROTOCOLS)
        raise InputError(
            f"A study can't collect {terms.statistic} with rounds={terms.rounds}. "
            f"This version can collect {known}."
        )
    if terms.max_download < terms.roster_bytes:
        raise InputError(
            f"max_download must cover the roster's {terms.roster_bytes:,} bytes, and "
            f"{terms.max_download:,} does not. Raise it."
        )
    return _PROTOCOLS[terms.statistic, terms.rounds](terms)
