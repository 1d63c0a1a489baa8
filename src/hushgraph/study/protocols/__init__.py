"""The protocols that a study can run."""

from collections.abc import Callable

from hushgraph.errors import InputError
from hushgraph.study.protocols.base import StudyProtocol
from hushgraph.study.protocols.summary import TwoRoundSummary
from hushgraph.study.protocols.triangles import OneRoundTriangles, TwoRoundTriangles
from hushgraph.study.terms import Terms

PROTOCOLS: dict[tuple[str, int], Callable[[Terms], StudyProtocol]] = {
    ("triangles", 1): OneRoundTriangles,
    ("triangles", 2): TwoRoundTriangles,
    ("summary", 2): TwoRoundSummary,
}


def known_protocols() -> str:
    """A sentence that lists them."""
    known = ", ".join(f"{statistic} with rounds={rounds}" for statistic, rounds in PROTOCOLS)
    return f"This version can collect {known}."


def protocol_for(terms: Terms) -> StudyProtocol:
    """The protocol that the terms name."""
    if (terms.statistic, terms.rounds) not in PROTOCOLS:
        raise InputError(
            f"A study can't collect {terms.statistic} with rounds={terms.rounds}. "
            + known_protocols()
        )
    if terms.max_download < terms.roster_bytes:
        raise InputError(
            f"max_download must cover the roster's {terms.roster_bytes:,} bytes, and "
            f"{terms.max_download:,} does not. Raise it."
        )
    return PROTOCOLS[terms.statistic, terms.rounds](terms)
