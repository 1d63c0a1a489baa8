"""What every release can do."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.estimate import Estimate
from hushgraph.results.releases import archive
from hushgraph.results.releases.sets import (
    Groups,
    Labels,
    Partition,
    node_set,
    node_sets,
    partition,
)
from hushgraph.results.table import GroupTable
from hushgraph.roster import Roster
from hushgraph.system.writing import new_file

MAX_DENSE_NODES = 5_000


class Answer(NamedTuple):
    """One answer, before it is given the release's guarantee."""

    value: float
    std_error: float
    half_width: Callable[[float], float] | None = None


class Cells(NamedTuple):
    """A table's answers, before they are given the release's guarantee."""

    values: Floats
    std_errors: Floats
    half_width: Callable[[int, int, float], float] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Release(ABC):
    """One private summary of a graph, which answers any number of questions at no further cost.

    Made by `release_cuts` or `load_release`. Its fields are all that it holds, and all are public.
    """

    roster: Roster
    privacy: Guarantee
    method: str
    parameters: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    kind: ClassVar[str]
    """The name, in a file, of this way to answer."""
    note: ClassVar[str | None] = None

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels, in canonical order."""
        return self.roster.labels

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.roster)

    def cut(self, members: Labels, to: Labels | None = None) -> Estimate:
        """Estimate the ties that leave a set, or those between it and the disjoint set ``to``."""
        return self.cuts([members], None if to is None else [to])[0]

    def cuts(self, sets: Iterable[Labels], to: Iterable[Labels] | None = None) -> list[Estimate]:
        """Estimate the cut of each set, or its ties to the set at the same place in ``to``."""
        firsts = node_sets(self.roster, sets)
        if to is None:
            return [self._estimate(self._leaving(nodes)) for nodes in firsts]
        seconds = node_sets(self.roster, to)
        if len(firsts) != len(seconds):
            raise InputError(f"There are {len(firsts)} sets and {len(seconds)} in `to`. Pair them.")
        return [self._estimate(self._joining(*two)) for two in zip(firsts, seconds, strict=True)]

    def inside(self, members: Labels) -> Estimate:
        """Estimate the ties with both ends in a set."""
        nodes = node_set(self.roster, members)
        return self._estimate(self._inside(nodes) if len(nodes) > 1 else None)

    def table(self, groups: Groups) -> GroupTable:
        """Estimate the ties between each two groups, and inside each.

        ``groups`` maps labels to groups. People in no group are left out.
        """
        parts = partition(self.roster, groups)
        values, errors, width = self._table(parts)
        about = self.privacy, self.note, width
        return GroupTable(parts.names, values, errors, *about, sizes=parts.sizes)

    def pair_weights(self) -> Floats:
        """Estimate every pair's weight, as an n×n matrix. Each alone is mostly noise."""
        if self.size > MAX_DENSE_NODES:
            raise InputError(
                f"A matrix of all pairs takes up to {MAX_DENSE_NODES:,} nodes, not {self.size:,}. "
                "Ask the release for a table of groups instead."
            )
        return self._table(Partition(self.nodes, np.arange(self.size))).values

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the release, whole or not at all. An existing file is kept unless ``overwrite``."""
        with new_file(path, overwrite) as file:
            self.write(file)

    def write(self, file: IO[bytes]) -> None:
        """Write the release into an open binary file."""
        privacy = self.privacy.to_dict()
        del privacy["protect"]  # the format has no such field: a release always protects a tie
        # Beside the guarantee and not in it, where every reader of version 1 passes over it.
        lengths = {"public_list_lengths": True} if privacy.pop("public_list_lengths", 0) else {}
        manifest = {
            **lengths,
            "kind": self.kind,
            "method": self.method,
            "privacy": privacy,
            "parameters": dict(self.parameters),
        }
        archive.write(file, archive.Contents(manifest, self.nodes, self.arrays))

    def __repr__(self) -> str:
        return f"<{self.method} release of {self.size:,} nodes: {self.privacy}>"

    @abstractmethod
    def check(self) -> None:
        """Raise ValueError, KeyError or TypeError unless the fields fit each other."""

    @abstractmethod
    def _cut(self, nodes: Ints) -> Answer:
        """Answer for a set of one node to half of them."""

    @abstractmethod
    def _between(self, first: Ints, second: Ints) -> Answer:
        """Answer for two disjoint sets, neither of them empty."""

    @abstractmethod
    def _inside(self, nodes: Ints) -> Answer:
        """Answer for a set of two nodes or more."""

    @abstractmethod
    def _table(self, parts: Partition) -> Cells:
        """Answer as `_between` and `_inside` would, for all cells."""

    def _leaving(self, nodes: Ints) -> Answer | None:
        if 2 * len(nodes) > self.size:
            nodes = np.delete(np.arange(self.size), nodes)
        return self._cut(nodes) if len(nodes) else None

    def _joining(self, first: Ints, second: Ints) -> Answer | None:
        if len(shared := np.intersect1d(first, second, assume_unique=True)):
            raise InputError(
                f"The two sets overlap: {self.roster.texts[shared[0]]!r} is in both. "
                "Ties between sets are counted for disjoint sets, so remove it from one."
            )
        return self._between(first, second) if len(first) and len(second) else None

    def _estimate(self, answer: Answer | None) -> Estimate:
        """Attach the guarantee. None stands for a question about no pair, whose answer is 0."""
        value, error, width = answer or Answer(0.0, 0.0)
        return Estimate(float(value), float(error), self.privacy, self.note, width)

    def _require(self, name: str, kind: str, *shape: int) -> None:
        array = self.arrays[name]
        if array.shape != shape or not array.dtype.name.startswith(kind):
            raise ValueError(f"its array {name!r} does not fit the rest")

    def _require_positive(self, *names: str) -> None:
        for name in names:
            if not 0 < self.parameters[name] < float("inf"):
                raise ValueError(f"its parameter {name!r} is out of range")
