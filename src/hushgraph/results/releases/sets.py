"""Sets and groups of labels, checked and turned into sorted roster indices."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import one_spelling
from hushgraph.roster import Roster

Labels: TypeAlias = Iterable[Hashable]
Groups: TypeAlias = Mapping[Any, Any] | Iterable[tuple[Hashable, Hashable]]

MAX_GROUPS = 2_000


class Partition(NamedTuple):
    """Disjoint groups in canonical order. They need not cover the roster."""

    names: tuple[Hashable, ...]
    group_of: Ints
    """Each node's group, or ``len(names)`` if it has none."""

    @property
    def sizes(self) -> Ints:
        """The number of nodes in each group."""
        return np.bincount(self.group_of, minlength=len(self.names))[: len(self.names)]

    def members(self) -> list[Ints]:
        """Each group's sorted nodes."""
        order = np.argsort(self.group_of, kind="stable")
        return np.split(order, np.cumsum(self.sizes))[:-1]


def node_set(roster: Roster, labels: Labels) -> Ints:
    """Find a set's nodes. A label that is repeated counts once."""
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise InputError(f"A set is a list of labels, not {labels!r}. For one, write [{labels!r}].")
    nodes = np.sort(roster.indices(labels))
    return np.concatenate([nodes[:1], nodes[1:][nodes[1:] != nodes[:-1]]])


def node_sets(roster: Roster, sets: Iterable[Labels]) -> list[Ints]:
    """Find the nodes of each of a list of sets."""
    if isinstance(sets, str | Mapping) or not isinstance(sets, Iterable):
        raise InputError("The sets must be a list of lists of labels, such as [['ada'], ['bo']].")
    return [node_set(roster, labels) for labels in sets]


def partition(roster: Roster, groups: Groups) -> Partition:
    """Check an assignment of labels to groups. A group of None or NaN is no group."""
    try:
        pairs = groups.items() if hasattr(groups, "items") else groups
        named = [(label, name) for label, name in map(_pair, pairs) if _is_name(name)]
    except (TypeError, ValueError):
        raise InputError(
            "groups must map each label to one group, such as {'ada': 'Sales'}. "
            "To read a file of them, call hushgraph.read_groups(path)."
        ) from None
    spelled = one_spelling([name for _, name in named])
    names = Roster.of(spelled)
    if not 1 <= len(names) <= MAX_GROUPS:
        raise InputError(
            f"A table has from 1 to {MAX_GROUPS:,} groups, not {len(names):,}. "
            "Check that the groups are in the second column, or merge some."
        )
    nodes = roster.indices(label for label, _ in named)
    indices = names.indices(spelled)
    group_of = np.full(len(roster), len(names), dtype=np.int64)
    group_of[nodes] = indices
    for at in np.flatnonzero(group_of[nodes] != indices)[:1]:
        raise InputError(
            f"{roster.texts[nodes[at]]!r} is in two groups, {names.texts[indices[at]]!r} and "
            f"{names.texts[group_of[nodes[at]]]!r}. Keep each person in one."
        )
    return Partition(names.labels, group_of)


def _pair(item: Iterable[Hashable]) -> tuple[Hashable, Hashable]:
    label, name = item
    if isinstance(item, str) or (isinstance(name, Iterable) and not isinstance(name, str | tuple)):
        raise TypeError
    return label, name


def _is_name(name: Hashable) -> bool:
    # pandas' NA compares to itself as NA, which has no truth value.
    return name is not None and str(name == name) == "True"
