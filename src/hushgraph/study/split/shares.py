"""Arithmetic on Shamir shares among three servers, of which one may cheat.

References
----------
Chida, Genkin, Hamada, Ikarashi, Kikuchi, Lindell and Nof, "Fast Large-Scale Honest-Majority MPC for
Malicious Adversaries" (2018). Cramer, Damgård and Ishai, "Share Conversion, Pseudorandom
Secret-Sharing and Applications to Secure Computation" (2005).
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from typing import Protocol, TypeAlias

import numpy as np

from hushgraph.arrays import Words
from hushgraph.errors import InputError
from hushgraph.kernels import modular
from hushgraph.kernels.modular import PRIME
from hushgraph.privacy.randomness import Randomness

SERVERS = (0, 1, 2)
_LAGRANGE = (3, -3, 1)  # from a parabola's values at 1, 2 and 3 to that at 0

Checked: TypeAlias = Words
"""Shares of some values z, stacked on those of their tags r·z."""


class Stopped(InputError):
    """A server broke the protocol, and the run has ended."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason} So the run was stopped. An honest server never causes this: tell the "
            "other two."
        )
        self.reason = reason


class Channel(Protocol):
    """One server's private and authentic lines to the other two, for one run."""

    server: int
    random_streams: dict[int, Randomness]
    resharing_streams: dict[int, Randomness]
    """Like ``random_streams``, one in common with each other server."""

    def exchange(self, messages: Mapping[int, bytes], sizes: Mapping[int, int]) -> dict[int, bytes]:
        """Take one step. Any message that is not listed is empty."""

    def witness(self, value: bytes) -> None:
        """Make later steps fail unless the others have seen the same public value."""


def others(server: int) -> list[int]:
    """The other two servers, in order."""
    return [other for other in SERVERS if other != server]


def uniform(source: Randomness, count: int) -> Words:
    """Draw uniform elements."""
    drawn = source.words(count)
    drawn &= np.uint64(PRIME)
    if drawn.max(initial=0) == PRIME:
        kept = drawn[drawn != PRIME]
        return np.concatenate([kept, uniform(source, count - len(kept))])
    return drawn


def share_of_sum(server: int, parts: Mapping[int, Words]) -> Words:
    """A share of the sum of three parts, where part j is known to all but server j."""
    first, second = others(server)
    weights = [(other - server) * pow(other + 1, -1, PRIME) for other in (first, second)]
    return modular.combine(parts[first], weights[0], parts[second], weights[1])


class Party:
    """One server's side of a computation. Its share is the value of a line at ``server + 1``.

    Privacy
    -------
    Until a value is opened, a cheat sees only uniform elements, and can only add errors to
    products. `verify` catches any such error, whatever the secrets are. So before it, open only
    what depends on no honest secret even with errors added.
    """

    def __init__(self, channel: Channel) -> None:
        self.channel, self._server = channel, channel.server
        self._tag_key = self.random(1)
        self._checked: list[Checked] = []

    def random(self, count: int) -> Words:
        """Shares of uniform secrets. No message is needed."""
        streams = self.channel.random_streams
        parts = {3 - self._server - other: uniform(streams[other], count) for other in streams}
        return share_of_sum(self._server, parts)

    def share_sum(self, term: Words, weight: int = 1) -> Words:
        """Shares of the sum of the three servers' own terms, each times its server's weight."""
        after, before = (self._server + 1) % 3, (self._server - 1) % 3
        streams, flat = self.channel.resharing_streams, term.reshape(-1)
        for_after = uniform(streams[after], len(flat))

        def share_for(server: int) -> Words:
            reach = (server + 1) * pow(after + 1, -1, PRIME)
            return modular.combine(flat, weight * (1 - reach), for_after, reach)

        received = self.channel.exchange(
            {before: to_bytes(share_for(before))}, {after: flat.nbytes}
        )
        total = modular.add(share_for(self._server), from_bytes(received.pop(after)))
        return modular.add(total, uniform(streams[before], len(flat))).reshape(term.shape)

    def tag(self, inputs: Words) -> Checked:
        """Give shares their tags."""
        tags = self._reshare(modular.scale(inputs, int(self._tag_key[0])))
        self._checked.append(np.stack([inputs, tags]))
        return self._checked[-1]

    def multiply(
        self, product: Callable[[Words, Words], Words], first: Checked, second: Words
    ) -> Checked:
        """Apply a bilinear map. ``second`` must be a linear function of checked values."""
        self._checked.append(self._reshare(np.stack([product(half, second) for half in first])))
        return self._checked[-1]

    def open(self, shares: Words) -> Words:
        """Make secrets known to all three."""
        # A cheat could otherwise hold back a message from one server until the other had opened.
        self.channel.exchange({}, {})
        peers = others(self._server)
        received = self.channel.exchange(
            dict.fromkeys(peers, to_bytes(shares)), dict.fromkeys(peers, shares.nbytes)
        )
        points = {peer: from_bytes(received[peer]) for peer in peers} | {self._server: shares}
        if not np.array_equal(modular.combine(points[1], 2, points[0], -1), points[2]):
            raise Stopped("The three shares of a value disagree.")
        values = modular.combine(points[0], 2, points[1], -1)
        self.channel.witness(to_bytes(values))
        return values

    def toss(self) -> Randomness:
        """A public stream that nobody could foresee."""
        return _stream_from(self.open(self.random(4)))

    def verify(self) -> None:
        """Stop unless every product was right. It opens the tags' key, so none may follow."""
        opened = self.open(np.concatenate([self._tag_key, self.random(4)]))
        tag_key, coefficients = int(opened[0]), _stream_from(opened[1:])
        del self._tag_key
        sums = np.zeros(2, dtype=np.uint64)
        while self._checked:
            halves = self._checked.pop(0).reshape(2, -1)
            sums = modular.add(sums, modular.inner(halves, uniform(coefficients, halves.shape[1])))
        discrepancy = modular.combine(sums[1:], 1, sums[:1], -tag_key)
        # The discrepancy itself is a cheat's errors times secrets.
        if self.open(self._reshare(modular.multiply(discrepancy, self.random(1))))[0]:
            raise Stopped("The check of the products failed.")

    def _reshare(self, products: Words) -> Words:
        """From products of shares, which lie on a parabola, to shares on a line."""
        return self.share_sum(products, _LAGRANGE[self._server])


def _stream_from(elements: Words) -> Randomness:
    return Randomness(hashlib.sha256(to_bytes(elements)).digest())


def to_bytes(elements: Words) -> bytes:
    """Elements as they travel."""
    return elements.astype("<u8", copy=False).tobytes()


def from_bytes(content: bytes) -> Words:
    """Any bytes are elements."""
    return modular.reduced(np.frombuffer(content, "<u8"))
