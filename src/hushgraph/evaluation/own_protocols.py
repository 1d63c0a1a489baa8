"""A researcher's own protocol: one object for `evaluate`, `audit` and `reconstruct`."""

from __future__ import annotations

import inspect
import pickle
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import neighbours
from hushgraph.privacy.guarantee import Amount
from hushgraph.privacy.randomness import InsecureSeed


class OneRoundProtocol(Protocol):
    """A noninteractive local protocol on the nodes 0 to n − 1."""

    def randomize(self, node: int, neighbors: Ints, n: int, /) -> Any:
        """The local randomizer: one node's report, of any type."""

    def estimate(self, reports: Sequence[Any], /) -> Any:
        """The postprocessing: the statistic, from one report of each node, in order."""


def load_object(name: Any) -> Any:
    """Import an object from an installed module, or from one in the current folder.

    Anything but text is the object itself.
    """
    if not isinstance(name, str):
        return name
    # Last, so that a file here can't stand in for a library that is loaded later.
    sys.path.append("")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"Can't load {name}: {error}. For the object mine in ./idea.py, write idea:mine."
        ) from None


def is_protocol(own: object) -> bool:
    """Whether this is a protocol or makes one, and so is no function of a graph."""
    if isinstance(own, partial) and inspect.isclass(own.func):
        own = own.func
    if inspect.isfunction(own):
        return next(iter(inspect.signature(own).parameters), "epsilon") == "epsilon"
    return hasattr(own, "randomize")


def is_maker(own: object) -> bool:
    """Whether a protocol is still to be made, and can so be given an ε."""
    return inspect.isclass(own) or inspect.isfunction(own) or isinstance(own, partial)


def as_protocol(
    own: Any, epsilon: Amount | None, seed: InsecureSeed | None = None
) -> OneRoundProtocol:
    """Check a protocol. A class or a function makes one, with those of these that it takes."""
    if is_maker(own := load_object(own)):
        signature, offered = inspect.signature(own), {"epsilon": epsilon, "insecure_seed": seed}
        given = {key: offered[key] for key in signature.parameters if offered.get(key) is not None}
        try:
            signature.bind(**given)
        except TypeError as error:
            raise InputError(
                f"Can't make a protocol from {getattr(own, '__name__', own)}: {error}. "
                "Pass an instance, or give --epsilon to a command if that is its one argument."
            ) from None
        own = own(**given)
    for method in ("randomize", "estimate"):
        if not callable(getattr(own, method, None)):
            raise InputError(
                f"The protocol has no method {method}. It needs randomize(node, neighbors, n) "
                "and estimate(reports)."
            )
    return own


def reports_of(protocol: OneRoundProtocol, graph: Graph) -> list[Any]:
    """One report of each node, in order."""
    starts, members = neighbours(graph.size, graph.low, graph.high)
    lists = np.split(members.astype(np.intp), starts[1:-1])[: graph.size]
    return [protocol.randomize(node, own, graph.size) for node, own in enumerate(lists)]


def report_bytes(report: Any) -> int:
    """A report's size: text in UTF-8, an array as it is stored, and 8 bytes for a number."""
    if isinstance(report, str | bytes | bytearray):
        return len(report.encode() if isinstance(report, str) else report)
    if isinstance(report, Mapping | list | tuple | set):
        return sum(map(report_bytes, report.values() if isinstance(report, Mapping) else report))
    array = np.asarray(() if report is None else report)
    return len(pickle.dumps(report)) if array.dtype == object else array.nbytes
