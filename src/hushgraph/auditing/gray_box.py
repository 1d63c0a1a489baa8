"""Algorithm B: answer linear queries on a secret matrix through a one-round triangle protocol.

From Eden, Liu, Raskhodnikova and Smith, "Triangle Counting with Local Edge Differential Privacy"
(2023). For an n×n secret X there are 3n nodes: U is 0 to n − 1, V the next n, and W the last n.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.evaluation.own_protocols import OneRoundProtocol
from hushgraph.mechanisms.local.protocol import LocalProtocol
from hushgraph.privacy.randomness import Randomness
from hushgraph.roster import Roster
from hushgraph.study.protocols import Wire
from hushgraph.system.workers import with_progress

_REPEATS_OF_THE_WHOLE = 32


def query_graph(secret: Bools, rows: Bools, columns: Bools) -> Bools:
    """The adjacency matrix of G_(A,B), which has n·AᵀXB triangles.

    X lies between U and V, and the nodes of U in A and of V in B are joined to all of W.
    """
    n = len(secret)
    ties = np.zeros((3 * n, 3 * n), dtype=bool)
    ties[:n, n : 2 * n] = secret
    ties[: 2 * n, 2 * n :] = np.concatenate([rows, columns])[:, None]
    return ties | ties.T


def graph_0(secret: Bools) -> Bools:
    """G₀: the secret's edges alone."""
    return query_graph(secret, *np.zeros((2, len(secret)), dtype=bool))


def graph_1(secret: Bools) -> Bools:
    """G₁: G₀, and all of U ∪ V joined to all of W."""
    return query_graph(secret, *np.ones((2, len(secret)), dtype=bool))


class GrayBox:
    """The stored reports r₀ and r₁ of U ∪ V, mixed and matched to answer any number of queries.

    Privacy
    -------
    If the protocol's transcript is (ε, δ)-private for one tie, all answers together are (2ε, 2δ)-
    private for one bit of X. That bit is one tie of G₀ and one of G₁, the randomizers run once on
    each, and X is not kept.
    """

    def __init__(self, protocol: OneRoundProtocol, secret: Bools) -> None:
        self._protocol, self.size = protocol, len(secret)
        runs = [
            [
                protocol.randomize(node, np.flatnonzero(ties[node]), len(ties))
                for node in range(2 * self.size)
            ]
            for ties in (graph_0(secret), graph_1(secret))
        ]
        self._stored = list(zip(*runs, strict=True))

    def submatrix(self, rows: Bools, columns: Bools) -> float:
        """Estimate AᵀXB for A and B in {0, 1}ⁿ. W's views hold no secret, so W reports afresh."""
        n, randomize = self.size, self._protocol.randomize
        joined = np.concatenate([rows, columns])
        reports = [both[bit] for both, bit in zip(self._stored, joined.tolist(), strict=True)]
        view = np.flatnonzero(joined)
        reports += [randomize(node, view.copy(), 3 * n) for node in range(2 * n, 3 * n)]
        count = self._protocol.estimate(reports)
        try:
            return float(getattr(count, "value", count)) / n
        except (TypeError, ValueError):
            raise InputError(
                f"The protocol's estimate is a {type(count).__name__}. Have it return a number."
            ) from None

    def outer_products(self, left: Ints, right: Ints) -> Floats:
        """Estimate AᵀXB for each row A of ``left`` and B of ``right``, both in {−1, 1}ⁿ.

        Each is three submatrix queries: A⊗B = 2·(A⁺⊗B⁺ + A⁻⊗B⁻) − 1⊗1, where ⁺ and ⁻ mark the
        entries of each sign. The third is the same for all, so it is asked a few times only.
        """
        everyone = np.ones(self.size, dtype=bool)
        wholes = [self.submatrix(everyone, everyone) for _ in range(_REPEATS_OF_THE_WHOLE)]
        whole = np.median([answer for answer in wholes if np.isfinite(answer)] or [np.nan])
        halves = (
            self.submatrix(a, b) + self.submatrix(~a, ~b)
            for a, b in zip(left > 0, right > 0, strict=True)
        )
        return 2 * np.fromiter(with_progress(halves, len(left), "Querying"), float) - whole


class OnDevices:
    """Any `LocalProtocol` of one round, as the two methods that the attack calls."""

    def __init__(self, protocol: LocalProtocol[Any], nodes: int) -> None:
        self._wire, self._roster = Wire(protocol), Roster(range(nodes))
        if len(protocol.rounds) != 1 or self._wire.size != nodes:
            raise InputError(f"The attack needs a protocol of one round, for {nodes} nodes.")

    def randomize(self, node: int, neighbors: Ints, n: int) -> bytes:
        """The bytes that the node's device would send."""
        tied = np.bincount(neighbors, minlength=n) > 0
        return self._wire.randomize(1, node, tied, b"", Randomness.fresh())

    def estimate(self, reports: Sequence[bytes]) -> Any:
        """The collector's result."""
        return self._wire.estimate([dict(enumerate(reports))], self._roster)


class ExactProtocol:
    """No privacy at all: each node sends its list, and the count is exact."""

    def randomize(self, node: int, neighbors: Ints, n: int) -> bytes:
        """The node's row of the adjacency matrix."""
        row = np.zeros(n, dtype=bool)
        row[neighbors] = True
        return row.tobytes()

    def estimate(self, reports: Sequence[bytes]) -> float:
        """The number of triangles."""
        ties = np.frombuffer(b"".join(reports), dtype=bool).reshape(len(reports), -1)
        matrix = ties.astype(np.float32)
        return float((matrix @ matrix * matrix).sum(dtype=float)) / 6
