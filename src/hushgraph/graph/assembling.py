"""From the rows that an input lists to a simple graph on the roster."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import TypeAlias

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.files.labels import read_labels
from hushgraph.files.opening import FilePath
from hushgraph.files.table import encode
from hushgraph.graph.model import Graph, NodeSource, merge_arcs, merge_pairs
from hushgraph.graph.options import Options, Selection
from hushgraph.graph.spelling import check_lookalikes, find_hidden_member, find_labels
from hushgraph.roster import Roster, check_node_count

Nodes: TypeAlias = FilePath | Iterable[Hashable] | Roster


@dataclass
class Listing:
    """An input's own nodes, and the pairs that it names, as indices among them."""

    labels: Sequence[Hashable]
    """No two have the same text."""
    first: Ints
    second: Ints
    weights: Floats | None = None
    mirrored: bool = False
    """Whether (i, j) and (j, i) state the same tie, as in a matrix, and so are not added up."""
    undirected: bool = False
    """Whether the input says that some ties have no direction, so their ends are in any order."""
    rows: Ints | None = None
    """Each pair's row, where a row may name several."""
    lone: Sequence[int] = ()
    """The senders of rows that name nobody else."""
    unused_labels: Sequence[Hashable] = ()
    """Labels that were passed over for ids, because some nodes lack one or share one."""
    place: Callable[[int], str] | None = None
    ends: Sequence[int] = ()
    """A table's endpoint columns."""
    notes: dict[str, str | int] = field(default_factory=dict)
    """How the input was read. Private: only `inspect` shows it."""


def resolve_nodes(nodes: Nodes | None, options: Options) -> tuple[Roster | None, NodeSource]:
    """The caller's roster, or their word on the input's own nodes."""
    if nodes is None:
        raise InputError(
            "Say who the nodes are. A public list of nodes cannot come from the ties: a person "
            "with one tie would appear only because of it. Give a roster with --nodes FILE; or "
            "--nodes private, for counts that do not depend on the list; or --nodes public, if "
            "the input's own nodes may be known (nodes= in Python)."
        )
    if isinstance(nodes, str | os.PathLike) and nodes not in ("public", "private"):
        labels = read_labels(nodes, column=options.label_column, encoding=options.encoding)
        return Roster.ranked(labels)[0], "roster"
    if options.label_column is not None:
        raise InputError(
            "--label-column (label_column= in Python) picks a column of a roster's file. "
            "Give that file, or leave it out."
        )
    if isinstance(nodes, Roster):
        return nodes, "roster"
    if isinstance(nodes, str):
        return None, "public" if nodes == "public" else "private"
    if (
        not isinstance(nodes, Iterable)
        or getattr(nodes, "ndim", 1) != 1
        or hasattr(type(nodes), "columns")
    ):
        raise InputError('nodes= takes a path, "private", "public", or labels such as a list.')
    if not isinstance(nodes, range):
        nodes = nodes.tolist() if hasattr(nodes, "tolist") else list(nodes)
        if not set(map(type, nodes)) <= {str, int}:
            nodes = ["" if label is None else label for label in map(plain, nodes)]
    roster = Roster.of(nodes)
    if "" in roster or "<NA>" in roster:
        raise InputError("The roster has an empty label. Remove it from nodes=.")
    if not len(roster):
        raise InputError("The roster lists nobody. Give at least one label in nodes=.")
    return roster, "roster"


def assemble(
    listing: Listing, roster: Roster | None, source: NodeSource, options: Options
) -> Graph:
    """Merge the pairs into ties. Whether a pair is a tie depends on that pair's rows alone."""
    weights, notes = listing.weights, listing.notes
    check_node_count(len(listing.labels))
    if options.directed and listing.undirected:
        raise InputError(
            "The input says that its ties, or some of them, have no direction. Leave out "
            "--directed (directed= in Python), or export it as a directed graph."
        )
    if weights is not None and not np.isfinite(weights).all():
        raise InputError(
            f"A weight{_on(listing, int(np.isfinite(weights).argmin()))} is missing or infinite. "
            "Give a number, or 0 for no tie."
        )
    roster, indices = _own_roster(listing, source) if roster is None else _match(listing, roster)
    first, second = indices.take(listing.first), indices.take(listing.second)
    loops, unknown = first == second, (first | second) < 0
    if unknown.any():
        loops &= ~unknown | (listing.first == listing.second)
    zeros = np.zeros_like(loops) if weights is None else (weights == 0) & ~loops
    keep = ~(loops | zeros)
    unknown &= keep
    keep &= ~unknown
    if len(indices) and len(first) and indices.max() < 0:
        unknown[0] = True
    if unknown.any() or listing.lone:
        _check_strangers(listing, roster, indices, unknown, options.drop_unknown, keep.any())
    if listing.rows is not None:
        keep &= _first_mentions(listing.rows, second)
    if not keep.all():
        first, second = first.compress(keep), second.compress(keep)
        weights = None if weights is None else weights[keep]
    low, high, sums = merge_pairs(len(roster), first, second, weights, listing.mirrored)
    notes.setdefault("rows", len(keep))
    notes |= {
        "self_loops": int(np.count_nonzero(loops)),
        "zero_weights": int(np.count_nonzero(zeros)),
        "off_roster": int(np.count_nonzero(unknown)),
        "repeats": len(first) - len(low),
    }
    directions = merge_arcs(len(roster), first, second, weights) if options.directed else None
    if options.min_weight is not None:
        heavy = (np.ones(len(low)) if sums is None else sums) >= options.min_weight
        if directions is not None:
            directions[directions < options.min_weight] = np.nan
            heavy = ~np.isnan(np.fmax(*directions))
            sums = np.fmax(*directions) if listing.mirrored else np.nansum(directions, axis=0)
            directions = directions[:, heavy]
        notes["under_min_weight"] = len(low) - int(np.count_nonzero(heavy))
        low, high, sums = low[heavy], high[heavy], None if sums is None else sums[heavy]
    wanted = options.weight_column is not None and options.min_weight is None
    if wanted and weights is not None:
        notes["weights_hold"] = "flags" if (weights == 1).all() else "amounts"
    why = _why_only_ties(source, options, notes)
    selection = Selection().narrowed(options)
    return Graph(roster, low, high, source, sums, wanted, why, selection, directions)


def _why_only_ties(source: NodeSource, options: Options, notes: Container[str]) -> str:
    """Say how one person's rows could change other people's ties, if they could."""
    if "date_order" in notes:
        return (
            "Only one person's rows show whether the day or the month comes first, so they decide "
            "which of the other rows count. Write all times like 2026-04-01."
        )
    if source == "private" and options.max_recipients is not None:
        return (
            "max_recipients would show whether someone is in the data: one more name can drop a "
            "whole message, with other people's ties. Leave it out, or give a roster."
        )
    return ""


def _own_roster(listing: Listing, source: NodeSource) -> tuple[Roster, Ints]:
    if listing.unused_labels and source == "private":
        # Otherwise one namesake would have all the others named, and so ordered, by their ids.
        raise InputError(
            "Some nodes share a label or lack one. Give each its own, or say what names the nodes "
            "with --node-key (node_key= in Python)."
        )
    labels, merged = listing.labels, None
    if source == "public" and not len(labels):
        raise InputError("The input has no nodes. Check that it is the right one.")
    if source == "private" and "@" in "".join(map(str, labels)):
        # These labels are never shown, so an address can always take one spelling.
        labels, merged = encode(x.lower() if "@" in x else x for x in map(str, labels))
    check_lookalikes(labels, any_case=source == "private")
    roster, indices = Roster.ranked(labels)
    return roster, indices if merged is None else indices[merged]


def _match(listing: Listing, roster: Roster) -> tuple[Roster, Ints]:
    if listing.unused_labels and (find_labels(roster, listing.unused_labels) >= 0).any():
        raise InputError(
            "Some nodes share a label or lack one, though the roster holds labels. Give each its "
            "own, or say what names the nodes with --node-key (node_key= in Python)."
        )
    return roster, find_labels(roster, listing.labels)


def _first_mentions(rows: Ints, people: Ints) -> Bools:
    """Someone in both To and Cc still gets one message."""
    firsts = np.zeros(len(rows), bool)
    firsts[np.unique((rows.astype(np.int64) << 32) + people, return_index=True)[1]] = True
    return firsts


def _check_strangers(
    listing: Listing, roster: Roster, indices: Ints, unknown: Bools, drop: bool, any_left: bool
) -> None:
    """Refuse people off the roster, unless they are surely outsiders and may be dropped."""
    first, second, named = listing.first, listing.second, np.zeros(len(indices), bool)
    named[first.compress(unknown)] = named[second.compress(unknown)] = True
    named[list(listing.lone)] = True
    named &= indices < 0
    strangers = list(map(str, compress(listing.labels, named.tolist())))
    if hidden := strangers and find_hidden_member(roster, strangers):
        code = np.flatnonzero(named)[hidden[0]]
        fix = f"{hidden[1]}; or, if this is someone else, add them."
    elif (drop and any_left) or not unknown.any():
        return
    else:
        code = min(first[unknown.argmax()], second[unknown.argmax()], key=indices.__getitem__)
        fix = "Add them to it, or drop such ties with --drop-unknown (drop_unknown=True in Python)."
        if not any_left:
            fix = (
                "No tie joins two people who are, so --drop-unknown would leave nothing. The "
                f"roster has labels such as {roster.texts[0][:80]!r}: pick another of its columns "
                "with --label-column (label_column= in Python), or the ties' with --columns."
            )
    pairs = unknown & ((first == code) | (second == code))
    where = _on(listing, int(pairs.argmax())) if pairs.any() else ""
    raise InputError(f"{str(listing.labels[code])[:80]!r}{where} is not on the roster. {fix}")


def _on(listing: Listing, pair: int) -> str:
    return f" on {listing.place(pair)}" if listing.place else ""
