"""The one source of noise: an AES-256 keystream."""

from __future__ import annotations

import hmac
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

from hushgraph.arrays import Bytes, Ints, Words
from hushgraph.errors import InputError

_ZEROS = memoryview(bytes(1 << 18))
_BLOCK_BYTES = 16


Key: TypeAlias = bytes
Task = TypeVar("Task")
Result = TypeVar("Result")


class Randomness:
    """A secret key and its keystream.

    Privacy
    -------
    No noise is used twice. A stream only moves forward, also between threads, each `child` has a
    new key, and the object can't be copied or pickled. Only `Draws` and `KeyedFunction` repeat
    themselves, and then for the same input.
    """

    def __init__(self, key: Key) -> None:
        self._key, self._children = key, itertools.count()
        self._lock = threading.Lock()
        self._stream: CipherContext | None = None

    @classmethod
    def fresh(cls) -> Randomness:
        """Take a new key from the operating system."""
        return cls(os.urandom(32))

    def child(self) -> Randomness:
        """Derive a stream that is independent of this one, and of every other child."""
        return Randomness(self._new_key())

    def function(self) -> KeyedFunction:
        """Derive a random function, which is independent in the same way."""
        return KeyedFunction(self._new_key())

    def draws(
        self, work: Callable[[Task, Randomness], Result], tasks: Sequence[Task]
    ) -> Draws[Result]:
        """Give each task a stream of its own, for ``work(task, stream)``."""
        return Draws(work, tasks, self._new_key())

    def bytes(self, count: int) -> Bytes:
        """Draw uniform bytes."""
        drawn = np.empty(count, dtype=np.uint8)
        with self._lock:
            if self._stream is None:  # a stream that only has children needs no cipher
                key = algorithms.AES(_derive(self._key, "stream"))
                self._stream = Cipher(key, modes.CTR(bytes(_BLOCK_BYTES))).encryptor()
            for start in range(0, count, len(_ZEROS)):
                self._stream.update_into(_ZEROS[: count - start], drawn.data[start:])
        return drawn

    def words(self, count: int) -> Words:
        """Draw uniform 64-bit words."""
        return self.bytes(8 * count).view(np.uint64)

    def __reduce__(self) -> NoReturn:
        raise TypeError("A copy of a stream would repeat its noise. Hand tasks to Job.draw.")

    def _new_key(self) -> Key:
        return _derive(self._key, f"child {next(self._children)}")


@dataclass(frozen=True, repr=False)
class Draws(Generic[Result]):
    """Tasks that are bound to their noise. Each gives the same result whenever it is run again."""

    _work: Callable[[Any, Randomness], Result]
    _tasks: Sequence[Any]
    _key: Key

    def __call__(self, index: int) -> Result:
        return self._work(self._tasks[index], Randomness(_derive(self._key, f"task {index}")))


@dataclass(frozen=True, repr=False)
class KeyedFunction:
    """A pseudorandom function from integers to uniform 64-bit words."""

    _key: Key

    def __call__(self, keys: Ints) -> Words:
        blocks = np.zeros((2, len(keys) + 1, 2), dtype=np.uint64)
        blocks[0, :-1, 0] = keys
        plain, enciphered = blocks.view(np.uint8).reshape(2, -1)
        cipher = Cipher(algorithms.AES(self._key), modes.ECB())
        cipher.encryptor().update_into(plain.data[:-_BLOCK_BYTES], enciphered.data)
        return blocks[1, :-1, 0]


class InsecureSeed:
    """Repeatable noise for experiments. Results made with it protect nothing, and say so.

    Pass it as ``insecure_seed=``. Each use takes the next stream of the seed.
    """

    def __init__(self, seed: int) -> None:
        self._key, self._uses = f"insecure {seed}".encode(), itertools.count()

    def next_stream(self) -> Randomness:
        """The stream for one more release."""
        return Randomness(_derive(self._key, f"use {next(self._uses)}"))


def check_seed(insecure_seed: object) -> None:
    """Refuse a plain number, so that nobody seeds real noise by habit."""
    if not isinstance(insecure_seed, InsecureSeed | None):
        raise InputError("insecure_seed must be a hushgraph.InsecureSeed, or left out.")


def _derive(key: Key, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")
