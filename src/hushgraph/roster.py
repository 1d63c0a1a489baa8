"""The public list of nodes. It holds no tie, so releases and estimators may keep it."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError


class Roster:
    """Labels in canonical order: whole numbers by value, then other text by code point.

    Labels match by their text, so 7 finds "7" but not "007".
    """

    def __init__(self, labels: Sequence[Hashable]) -> None:
        """Wrap labels that are already distinct and in canonical order."""
        self._labels = labels

    @classmethod
    def of(cls, labels: Iterable[Hashable]) -> Roster:
        """Sort any labels into a roster."""
        by_text = {str(label): label for label in labels}
        return cls([by_text[text] for text in sorted(by_text, key=_canonical_key)])

    def __len__(self) -> int:
        return len(self._labels)

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        """The labels, in the form in which they were given."""
        return tuple(self._labels)

    @cached_property
    def texts(self) -> list[str]:
        """The text by which each label matches."""
        return [str(label) for label in self._labels]

    def indices(self, labels: Iterable[Hashable]) -> Ints:
        """Find each label's index, or name one that is not on the roster."""
        try:
            return np.array([self._index[str(label)] for label in labels], dtype=np.int64)
        except KeyError as error:
            raise InputError(f"{error} is not on the roster. Check its spelling.") from None

    @cached_property
    def positions(self) -> Ints:
        """Each node's place in the order of the local protocols, in which the later owns a pair.

        The order is that of the SHA-256 digests of the labels' UTF-8 text. Which of two nodes comes
        later depends on their labels alone, so no choice of roster makes both report their pair.
        """
        digests = b"".join([hashlib.sha256(text.encode()).digest() for text in self.texts])
        positions = np.empty(len(self), dtype=np.int32)
        positions[np.argsort(np.frombuffer(digests, dtype="S32"))] = np.arange(len(self))
        return positions

    @cached_property
    def _index(self) -> dict[str, int]:
        return {text: index for index, text in enumerate(self.texts)}


def _canonical_key(text: str) -> tuple[int, int, str]:
    is_number = text.isascii() and text.isdigit() and (text == "0" or text[0] != "0")
    return (0, len(text), text) if is_number else (1, 0, text)
