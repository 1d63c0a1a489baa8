"""A table of groups and a summary that were released together, and the page that shows them."""

from __future__ import annotations

import math
import os
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Displayed
from hushgraph.results.changes import Change, Earlier, Figure, Key
from hushgraph.results.estimate import Estimate
from hushgraph.results.shares import Share, Term
from hushgraph.results.summary import Summary, Transitivity
from hushgraph.results.table import GroupTable
from hushgraph.roster import plain_label
from hushgraph.system.writing import new_file


class About(NamedTuple):
    """What a report is. All of it is public."""

    title: str
    period: str
    tie_means: str
    date: str
    settings: Mapping[str, Any]
    """The options that two reports must share to be compared."""


@dataclass(frozen=True, eq=False)
class Report(Displayed):
    """All that the report page shows. The page is made from these fields alone."""

    display_as = "report"

    about: About
    table: GroupTable
    """Its last group holds the ``merged`` ones, if there are any."""
    merged: Mapping[Hashable, int]
    """The groups that were too small for a row of their own, with their sizes."""
    parts: Mapping[str, Any]
    """Those of a `Summary`'s measurements that were not left out."""
    privacy: Guarantee
    split: Mapping[str, float]
    """The ε that the table took, and that the other parts did."""
    earlier: Earlier | None = None

    @property
    def summary(self) -> Summary | None:
        """The figures of the whole network, unless a section was left out."""
        has_all = "edges" in self.parts and "degree_distribution" in self.parts
        return Summary(**self.parts) if has_all else None

    @property
    def people(self) -> int:
        """The size of the roster."""
        return int(self._sizes.sum())

    @cached_property
    def network(self) -> dict[str, Estimate]:
        """The unbiased counts of the whole network and its transitivity, unless left out."""
        if "edges" not in self.parts:
            return {}
        counts = {name: self.parts[name] for name in ("edges", "stars", "triangles")}
        return counts | {"transitivity": Transitivity.of(counts["triangles"], counts["stars"])}

    def outside_shares(self) -> dict[Hashable, Share]:
        """Of the ties that touch each group, or that it sends, the share that leave it."""
        table, shares, everyone = self.table, {}, np.arange(len(self.table.groups))
        for row, group in enumerate(table.groups):
            others = np.delete(everyone, row)
            outside = table.total(np.full(len(others), row), others)
            shares[group] = Share.of(Term(outside, 1, 1), Term(table.cell(row, row), 0, 1))
        return shares

    @cached_property
    def figures(self) -> dict[Key, Figure]:
        """The page's numbers, under keys such as ("outside_share", "Sales")."""
        listed = list(self._estimates())
        # Two reports share the risk, and a difference of whole-number noise needs twice the room.
        level, figures = 1 - 0.05 / (4 * len(listed)), {}
        for key, estimate, most in listed:
            (value, low, high, noisy), joint = estimate.fitted(most), estimate.fitted(most, level)
            caps = () if len(key) > 1 else _caps(estimate)
            figures[key] = Figure(value, (low, high), (joint.low, joint.high), noisy, caps)
        return figures

    @cached_property
    def changes(self) -> dict[Key, Change]:
        """How each of the `figures` changed since the earlier report, if one was given."""
        return self.earlier.changes(self.figures) if self.earlier else {}

    def html(self) -> str:
        """One self-contained page, with no script and no outside link."""
        from hushgraph.display.pages import report_page

        return report_page(self)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page."""
        with new_file(path, overwrite) as file:
            file.write(self.html().encode())

    def record(self) -> dict[str, Any]:
        """What a later comparison needs. The page keeps it, so it names no group of one."""
        about, caps = self.table.about(), self.table.caps
        table = {name: about[name] for name in ("groups", "sizes")}
        return {
            **self.about._asdict(),
            "epsilon": self.privacy.epsilon,
            "merged": [plain_label(name) for name, size in self.merged.items() if size > 1],
            "merged_row": self.table.groups[-1] if self.merged else None,
            "table": table | ({} if caps is None else {"caps": caps.tolist()}),
            "figures": [_named(key) | figure._asdict() for key, figure in self.figures.items()],
        }

    def to_dict(self) -> dict[str, Any]:
        """The unbiased measurements and the page's figures, for JSON and for ``previous``."""
        parts = {name: part.to_dict() for name, part in {**self.network, **self.parts}.items()}
        if parts:
            parts |= next(iter(self.parts.values())).privacy.to_dict()
        shares = [
            {"group": plain_label(group), "value": share.value, "interval": share.interval()}
            for group, share in self.outside_shares().items()
        ]
        changes = [
            _named(key) | x._asdict() | {"before": x.before.value, "now": x.now.value}
            for key, x in self.changes.items()
        ]
        return {
            **self.record(),
            "merged": list(map(plain_label, self.merged)),
            "table": self.table.to_dict(),
            **({"summary": parts} if parts else {}),
            "outside_shares": shares,
            **({"changes": changes} if self.earlier else {}),
            "split": self.split,
            **self.privacy.to_dict(),
        }

    @property
    def _sizes(self) -> Ints:
        assert self.table.sizes is not None
        return self.table.sizes

    def _estimates(self) -> Iterator[tuple[Key, Estimate, float]]:
        """Each figure, and the most that it could truly be."""
        table, room, people = self.table, self.table.most, self.people
        places, triples = table.places(), math.comb(people, 3)
        total, network = table.total(*places), dict(self.network)
        if network and not (table.directed or table.caps is not None or self.privacy.max_weight):
            # Both count the ties, and which has less error is public.
            total = min(total, network.pop("edges"), key=lambda count: count.std_error)
        yield ("total",), total, float(room[places].sum())
        if table.reciprocity:
            yield ("reciprocity",), table.reciprocity, 1
        limits = {"edges": math.comb(people, 2), "stars": 3 * triples, "triangles": triples}
        for name, estimate in network.items():
            yield (name,), estimate, limits.get(name, 1)
        if len(table.groups) < 2:
            return
        everyone, names = np.arange(len(table.groups)), list(map(str, table.groups))
        for row, share in enumerate(self.outside_shares().values()):
            own = np.full(len(everyone), row)
            times = (1 + (everyone == row) * (not table.directed)) / self._sizes[row]
            highest = float(times @ room[row])
            yield ("per_person", names[row]), table.total(own, everyone, times), highest
            if table.directed:
                yield ("received", names[row]), table.total(everyone, own, times), highest
            yield ("outside_share", names[row]), share, 1
        drawn = table.largest()
        for row in drawn:
            for column in drawn if table.directed else drawn[drawn >= row]:
                key = "cell", names[row], names[column]
                yield key, table.cell(row, column), float(room[row, column])


def _named(key: Key) -> dict[str, Any]:
    return {"name": key[0], "groups": list(key[1:])}


def _caps(estimate: Estimate) -> tuple[float, ...]:
    counts = [estimate]
    if isinstance(estimate, Transitivity):
        counts = [estimate.triangles, estimate.stars]
    elif isinstance(estimate, Share):
        counts = [term.estimate for term in estimate.terms]
    return tuple(float(count.cap) for count in counts if count.cap is not None)
