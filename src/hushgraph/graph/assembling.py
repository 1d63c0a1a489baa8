"""From the rows that an input lists to a simple graph on the roster."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias
from unicodedata import normalize

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.files import read_labels
from hushgraph.files.cells import plain
from hushgraph.files.opening import FilePath
from hushgraph.graph.model import Graph, merge_pairs
from hushgraph.roster import Roster, check_node_count

Nodes: TypeAlias = FilePath | Iterable[Hashable] | Roster


@dataclass
class Listing:
    """An input's own nodes, and its rows as pairs of indices among them."""

    labels: Sequence[Hashable]
    """No two have the same text."""
    first: Ints
    second: Ints
    weights: Floats | None = None
    mirrored: bool = False
    """Whether (i, j) and (j, i) state the same tie, as in a matrix, and so are not added up."""
    place: Callable[[int], str] | None = None
    ends: Sequence[int] = ()
    """A table's endpoint columns."""
    notes: dict[str, str | int] = field(default_factory=dict)
    """How the input was read. Private: only `inspect` shows it."""


def resolve_nodes(nodes: Nodes | None, label_column: str | int | None = None) -> Roster | None:
    """The caller's roster, or None if they state that the input's own nodes are public."""
    if nodes is None:
        raise InputError(
            "Say who the nodes are. The list of nodes is public, so it cannot come from the ties: "
            "a person with one tie would appear only because of it. Give a roster with --nodes "
            "FILE, or state with --nodes public that the input's own nodes may be known (in "
            'Python, nodes="staff.csv", nodes=[...] or nodes="public").'
        )
    if isinstance(nodes, str | os.PathLike) and nodes != "public":
        return Roster.ranked(read_labels(nodes, column=label_column))[0]
    if label_column is not None:
        raise InputError(
            "--label-column (label_column= in Python) picks a column of a roster's file. "
            "Give that file, or leave it out."
        )
    if isinstance(nodes, Roster):
        return nodes
    if isinstance(nodes, str):
        return None
    if (
        not isinstance(nodes, Iterable)
        or getattr(nodes, "ndim", 1) != 1
        or hasattr(type(nodes), "columns")
    ):
        raise InputError('nodes= takes a path, "public", or labels such as a list or one column.')
    if not isinstance(nodes, range):
        nodes = [plain(label) for label in (nodes.tolist() if hasattr(nodes, "tolist") else nodes)]
        if any(label is None or str(label) in ("", "<NA>") for label in nodes):
            raise InputError("The roster has an empty label. Remove it from nodes=.")
    roster = Roster.of(nodes)
    if not len(roster):
        raise InputError("The roster lists nobody. Give at least one label in nodes=.")
    return roster


def assemble(listing: Listing, roster: Roster | None, drop_unknown: bool) -> Graph:
    """Merge the rows into ties. Whether a pair is a tie depends on that pair's rows alone."""
    labels, first, second, weights = listing.labels, listing.first, listing.second, listing.weights
    check_node_count(len(labels))
    if weights is not None and not np.isfinite(weights).all():
        raise InputError(
            f"A weight{_on(listing, int(np.isfinite(weights).argmin()))} is missing or infinite. "
            "Give a number, or 0 for no tie."
        )
    public = roster is None
    if roster is None:
        if not len(labels):
            raise InputError("The input has no nodes. Check that it is the right one.")
        roster, indices = Roster.ranked(labels)
        _check_lookalikes(labels)
    else:
        indices = _find(roster, labels)
    loops = first == second
    first, second = indices[first], indices[second]
    loops |= (first == second) & (first >= 0)
    zeros = np.zeros_like(loops) if weights is None else (weights == 0) & ~loops
    keep = ~(loops | zeros)
    unknown = keep & ((first | second) < 0)
    if unknown.any() and (not drop_unknown or indices.max() < 0):
        row = int(unknown.argmax())
        label = labels[(listing.first if first[row] < 0 else listing.second)[row]]
        raise _off_roster(str(label), _on(listing, row), roster, bool(indices.max() >= 0))
    keep &= ~unknown
    if not keep.all():
        first, second = first[keep], second[keep]
        weights = None if weights is None else weights[keep]
    low, high, weights = merge_pairs(len(roster), first, second, weights, listing.mirrored)
    listing.notes |= {
        "rows": len(keep),
        "self_loops": int(np.count_nonzero(loops)),
        "zero_weights": int(np.count_nonzero(zeros)),
        "off_roster": int(np.count_nonzero(unknown)),
        "repeats": len(first) - len(low),
    }
    return Graph(roster, low, high, "public" if public else "roster", weights)


def _find(roster: Roster, labels: Sequence[Hashable]) -> Ints:
    """Each label's index, or -1. An e-mail address also finds the same one in another case."""
    indices = roster.find(labels)
    missed = [at for at in np.flatnonzero(indices < 0).tolist() if "@" in str(labels[at])]
    if missed:
        lowered: dict[str, int] = {}
        for index, text in enumerate(map(str.lower, roster.texts)):
            lowered[text] = -1 if text in lowered else index
        indices[missed] = [lowered.get(str(labels[at]).lower(), -1) for at in missed]
    return indices


def _plainest(text: str) -> str:
    """A label without what editors and spreadsheets add unasked: 7.0, or a no-break space."""
    if re.fullmatch(r"\d+\.0|\d\.\d+E\+\d\d", text):
        return f"{Decimal(text).normalize():f}"
    return re.sub("[\u200b\ufeff]", "", normalize("NFC", text)).replace("\xa0", " ")


def _check_lookalikes(labels: Sequence[Hashable]) -> None:
    """Refuse one person under two spellings, whose ties would count twice."""
    if isinstance(labels, range):
        return
    texts = list(map(str, labels))
    odd = [text for text in texts if not text.isascii() or text[-2:] == ".0" or "E+" in text]
    twins = {plainest: text for text in odd if (plainest := _plainest(text)) != text}
    pairs = [(text, twins[text]) for text in twins.keys() & texts] if twins else []
    addresses: dict[str, str] = {}
    for text in texts:
        if "@" in text and (other := addresses.setdefault(text.lower(), text)) != text:
            pairs.append((other, text))
    for text, twin in sorted(pairs):
        raise InputError(
            f"The labels {text[:80]!a} and {twin[:80]!a} look the same but are spelled "
            "differently. Use one spelling, or give a roster."
        )


def _on(listing: Listing, row: int) -> str:
    return f" on {listing.place(row)}" if listing.place else ""


def _off_roster(label: str, where: str, roster: Roster, some_known: bool) -> InputError:
    def loose(text: str) -> str:
        return _plainest(text).casefold().lstrip("0")

    wanted = loose(label)
    near = next((text for text in roster.texts if loose(text) == wanted), None)
    hint = f" The roster has {near[:80]!a}, but labels must match exactly." if near else ""
    if some_known:
        fix = "Add them to it, or drop such ties with --drop-unknown (drop_unknown=True in Python)."
    else:
        fix = (
            f"Nor is anyone else in the ties, so --drop-unknown would leave nothing. The roster "
            f"has labels such as {roster.texts[0][:80]!r}: pick another of its columns with "
            "--label-column (label_column= in Python), or those of the ties with --columns."
        )
    return InputError(f"{label[:80]!r} has a tie{where} but is not on the roster.{hint} {fix}")
