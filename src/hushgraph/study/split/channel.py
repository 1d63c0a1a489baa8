"""Private and authentic lines between three servers, through a relay that nobody trusts."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Protocol

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from hushgraph.privacy.randomness import Randomness
from hushgraph.study.split.keys import SIGNATURE_BYTES, PrivateKey, PublicKey, derive_keys
from hushgraph.study.split.shares import Stopped, others

HELLO_BYTES = 32 + SIGNATURE_BYTES
TAG_BYTES = 16
NAMES = ("the collector", "the first helper", "the second helper")


class RunOver(Exception):
    """A server has started again or has finished, so this run can't go on."""


class Relay(Protocol):
    """Carries one server's messages for one run. Any call may raise `RunOver`."""

    def meet(self, hello: bytes) -> Sequence[bytes]:
        """Wait for the others, and return all three hellos."""

    def exchange(
        self, step: int, messages: Mapping[int, bytes], sizes: Mapping[int, int]
    ) -> dict[int, bytes]:
        """Send to both others, and wait for their messages, which should have these sizes."""


class SecureChannel:
    """A `Channel` whose keys are new, and exist only if all three agree on the inputs."""

    def __init__(
        self, relay: Relay, server: int, key: PrivateKey, keys: Sequence[PublicKey], inputs: bytes
    ) -> None:
        self.server, self._relay, self._view, self._step = server, relay, inputs, 0
        secret = X25519PrivateKey.generate()
        own = secret.public_key().public_bytes_raw()
        hellos = relay.meet(own + key.sign(_greeting(inputs, server, own)))
        points = [own if at == server else hello[:32] for at, hello in enumerate(hellos)]
        self._outgoing: dict[int, AESGCM] = {}
        self._incoming: dict[int, AESGCM] = {}
        self.random_streams: dict[int, Randomness] = {}
        self.resharing_streams: dict[int, Randomness] = {}
        for peer in others(server):
            if not keys[peer].has_signed(_greeting(inputs, peer, points[peer]), hellos[peer][32:]):
                raise Stopped(f"The terms or reports that {NAMES[peer]} signed are not ours.")
            try:
                common = secret.exchange(X25519PublicKey.from_public_bytes(points[peer]))
            except ValueError:
                raise Stopped(f"The key that {NAMES[peer]} sent is unusable.") from None
            # Without the pair, a copied hello would give two pairs the same keys.
            context = b"hushgraph run" + inputs + b"".join(points) + bytes(sorted([server, peer]))
            upward, downward, random, resharing = derive_keys(common, context, 4)
            self._outgoing[peer] = AESGCM(upward if server < peer else downward)
            self._incoming[peer] = AESGCM(downward if server < peer else upward)
            self.random_streams[peer] = Randomness(random)
            self.resharing_streams[peer] = Randomness(resharing)

    def exchange(self, messages: Mapping[int, bytes], sizes: Mapping[int, int]) -> dict[int, bytes]:
        """Send to both others, and wait for both. Any message that is not listed is empty."""
        self._step += 1
        sealed = {
            peer: cipher.encrypt(self._nonce, messages.get(peer, b""), self._view)
            for peer, cipher in self._outgoing.items()
        }
        expected = {peer: sizes.get(peer, 0) + TAG_BYTES for peer in self._incoming}
        received = self._relay.exchange(self._step, sealed, expected)
        del sealed
        return {peer: self._open(peer, received.pop(peer), expected[peer]) for peer in expected}

    def witness(self, value: bytes) -> None:
        """Make later steps fail unless the others have seen the same public value."""
        self._view = hashlib.sha256(self._view + value).digest()

    @property
    def _nonce(self) -> bytes:
        return self._step.to_bytes(12, "little")

    def _open(self, peer: int, sealed: bytes, size: int) -> bytes:
        try:
            if len(sealed) == size:
                return self._incoming[peer].decrypt(self._nonce, sealed, self._view)
        except InvalidTag:
            pass
        raise Stopped(
            f"Message {self._step} from {NAMES[peer]} was changed, or rests on other values."
        )


def _greeting(inputs: bytes, server: int, point: bytes) -> bytes:
    return b"hushgraph hello" + inputs + bytes([server]) + point
