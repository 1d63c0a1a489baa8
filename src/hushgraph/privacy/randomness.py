"""The one source of noise: an AES-256 keystream."""

from __future__ import annotations

import hashlib
import hmac
import itertools
import os
from functools import cached_property

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

from hushgraph.arrays import Bytes, Ints, Words
from hushgraph.errors import InputError

_ZEROS = memoryview(bytes(1 << 18))
_BLOCK_BYTES = 16


class Randomness:
    """A secret key and its keystream. One thread draws from it; others get a `child` each."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    @classmethod
    def fresh(cls) -> Randomness:
        """Take a new key from the operating system."""
        return cls(os.urandom(32))

    def child(self, *name: str | int) -> Randomness:
        """Derive an independent stream. The same name gives the same stream, as a retry needs."""
        path = "".join(f"{len(str(part))}:{part}" for part in name)
        return Randomness(hmac.digest(self._key, f"child {path}".encode(), "sha256"))

    def fill(self, buffer: Bytes) -> None:
        """Draw uniform bytes into a contiguous array."""
        for start in range(0, len(buffer), len(_ZEROS)):
            self._stream.update_into(_ZEROS[: len(buffer) - start], buffer.data[start:])

    def bytes(self, count: int) -> Bytes:
        """Draw uniform bytes."""
        self.fill(drawn := np.empty(count, dtype=np.uint8))
        return drawn

    def words(self, count: int) -> Words:
        """Draw uniform 64-bit words."""
        return self.bytes(8 * count).view(np.uint64)

    def words_at(self, keys: Ints) -> Words:
        """Evaluate a pseudorandom function, apart from the stream: a uniform word for each key."""
        blocks = np.zeros((2, len(keys) + 1, 2), dtype=np.uint64)
        blocks[0, :-1, 0] = keys
        plain, enciphered = blocks.view(np.uint8).reshape(2, -1)
        cipher = Cipher(algorithms.AES(hmac.digest(self._key, b"function", "sha256")), modes.ECB())
        cipher.encryptor().update_into(plain.data[:-_BLOCK_BYTES], enciphered.data)
        return blocks[1, :-1, 0]

    @cached_property
    def _stream(self) -> CipherContext:
        # Once this exists the object can't be pickled or copied, so no copy replays its noise.
        key = hmac.digest(self._key, b"stream", "sha256")
        return Cipher(algorithms.AES(key), modes.CTR(bytes(_BLOCK_BYTES))).encryptor()


class InsecureSeed:
    """Repeatable noise for experiments. Results made with it protect nothing, and say so.

    Pass it as ``insecure_seed=``. Each use takes the next stream of the seed.
    """

    def __init__(self, seed: int) -> None:
        self._root = Randomness(hashlib.sha256(f"insecure {seed}".encode()).digest())
        self._uses = itertools.count()

    def next_stream(self) -> Randomness:
        """The stream for one more release."""
        return self._root.child(next(self._uses))


def check_seed(insecure_seed: object) -> None:
    """Refuse a plain number, so that nobody seeds real noise by habit."""
    if not isinstance(insecure_seed, InsecureSeed | None):
        raise InputError("insecure_seed must be a hushgraph.InsecureSeed, or left out.")
