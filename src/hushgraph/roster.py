"""The public list of nodes. It holds no tie, so releases and estimators may keep it."""

from __future__ import annotations

import hashlib
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError

MAX_NODES = 10_000_000
_MANY = 200_000
"""From this many labels on, Arrow saves more time than it takes to load."""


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
        if not isinstance(labels, range):
            labels = list({str(label): label for label in labels}.values())
        return cls.ranked(labels)[0]

    @classmethod
    def ranked(cls, labels: Sequence[Hashable]) -> tuple[Roster, Ints]:
        """Sort labels with distinct texts into a roster, and give each one's index in it."""
        check_node_count(len(labels))
        if isinstance(labels, range) and labels.start >= 0 and labels.step > 0:
            return cls(labels), np.arange(len(labels), dtype=np.int32)
        order = _canonical_order(list(map(str, labels)))
        indices = np.empty(len(labels), dtype=np.int32)
        indices[order] = np.arange(len(labels))
        return cls(np.fromiter(labels, object, len(labels))[order].tolist()), indices

    def __contains__(self, label: object) -> bool:
        text = str(label)
        if len(self) < _MANY:
            return text in self._index
        # A header asks about a few labels, which is no reason to index millions.
        place = bisect_left(self.texts, (_digits(text), text), key=lambda x: (_digits(x), x))
        return self.texts[place : place + 1] == [text]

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

    @cached_property
    def has_addresses(self) -> bool:
        """Is any label an e-mail address?"""
        return "@" in "".join(self.texts)

    def indices(self, labels: Iterable[Hashable]) -> Ints:
        """Find each label's index, or name one that is not on the roster."""
        try:
            return np.array([self._index[str(label)] for label in labels], dtype=np.int64)
        except KeyError as error:
            raise InputError(f"{error} is not on the roster. Check its spelling.") from None

    def find(self, labels: Iterable[Hashable]) -> Ints:
        """Find each label's index, or −1 if it is not on the roster."""
        texts = list(map(str, labels))
        if len(texts) < _MANY:
            return np.fromiter(map(self._index.get, texts, repeat(-1)), np.int32)
        from hushgraph.files.texts import find_texts

        return find_texts(texts, self.texts)

    @cached_property
    def positions(self) -> Ints:
        """Each node's place in the order of the local protocols, in which the later owns a pair.

        The order is that of the SHA-256 digests of the labels' UTF-8 text. Which of two nodes comes
        later depends on their labels alone, so no choice of roster makes both report their pair.
        """
        digests = b"".join(
            [hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest() for text in self.texts]
        )
        positions = np.empty(len(self), dtype=np.int32)
        # Sorting by the first 8 bytes is far faster, and leaves the full sort next to nothing.
        order = np.argsort(np.frombuffer(digests, dtype=">u8")[::4].astype(np.uint64))
        order = order[np.argsort(np.frombuffer(digests, dtype="S32")[order], kind="stable")]
        positions[order] = np.arange(len(self))
        return positions

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.texts, range(len(self)), strict=True))


def check_node_count(count: int) -> None:
    """Refuse more nodes than the limit."""
    if count > MAX_NODES:
        raise InputError(
            f"The input states {count:,} nodes, more than the limit of {MAX_NODES:,}. "
            "Correct the number if it is wrong, or take a part of the graph."
        )


def _canonical_order(texts: list[str]) -> Ints:
    order: Ints
    if len(texts) < _MANY:
        order = np.array(sorted(range(len(texts)), key=texts.__getitem__), dtype=np.int64)
    else:
        from hushgraph.files.texts import sort_texts

        order = sort_texts(texts)
    if len(order) and texts[order[0]][:1] > "9":
        return order
    lengths = np.fromiter(map(_digits, texts), np.int32, len(texts))
    return order[np.argsort(lengths[order], kind="stable")]


def _digits(text: str) -> int:
    """Sorts whole numbers first, by length. Within one length, text order is order by value."""
    is_whole = text.isdigit() and text.isascii() and (text[0] != "0" or text == "0")
    return len(text) if is_whole else 2**31 - 1


def plain_label(label: Hashable) -> int | str:
    """A label as JSON holds it: a whole number as it is, and anything else as its text."""
    return int(label) if type(label) is int or isinstance(label, np.integer) else str(label)
