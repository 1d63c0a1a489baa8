"""Labels and weights, in inputs whose nodes and edges carry attributes."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.graph.assembling import Listing
from hushgraph.graph.options import NO_WEIGHT


def labelled_nodes(
    ids: Sequence[Any],
    attributes: Mapping[str, Sequence[Any]],
    key: str | None,
    first: Ints,
    second: Ints,
    usual: Sequence[str] = ("label",),
) -> Listing:
    """List ties between nodes known by `key`: by default a `usual` one if all differ, else id."""
    by_name = {"id": ids} | {name.casefold(): values for name, values in attributes.items()}
    unused: set[str] = set()
    if key is None:
        offered = [
            (name, {*map(text_of, by_name[name])} - {""}) for name in usual if name in by_name
        ]
        key = next((name for name, texts in offered[:1] if 0 < len(texts) == len(ids)), "id")
        by_name["id"] = ids
        for name, _ in offered if key == "id" else ():
            texts = zip(map(text_of, by_name[name]), map(text_of, ids), strict=True)
            unused |= {label for label, id in texts if label not in ("", id)}
    if key.casefold() not in by_name:
        raise InputError(
            f"The nodes have no attribute {key!r}. Give --node-key one of: {', '.join(by_name)}."
        )
    labels: list[Any] = [plain(value) for value in by_name[key.casefold()]]
    if key != "id":
        labels = [label.strip() if isinstance(label, str) else label for label in labels]
    counts = Counter("" if label is None else str(label) for label in labels)
    if "" in counts or len(counts) < len(labels):
        fault = "A node has no" if "" in counts else f"{counts.most_common(1)[0][0]!r} is twice a"
        raise InputError(
            f"{fault} {key!r}, so that cannot name the nodes. Give each its own, or name another "
            "attribute with --node-key (node_key= in Python)."
        )
    return Listing(labels, first, second, unused_labels=list(unused), notes={"node_key": key})


def weigh(
    listing: Listing,
    attributes: Mapping[str, Sequence[Any]],
    named: str | int | None,
    usual: Sequence[str] = ("weight",),
) -> Listing:
    """Give each edge the first of the `usual` attributes that it has, or the `named` one, or 1."""
    wanted = usual if named is None else [] if named == NO_WEIGHT else [str(named)]
    found = [
        name
        for choice in wanted
        for name in sorted(attributes, key=lambda name: (name != choice, name))
        if name.lower() == choice.lower() and any(x is not None for x in attributes[name])
    ]
    if not found and named not in (None, NO_WEIGHT) and len(listing.first):
        raise InputError(
            f"No tie has the attribute {named!r}. Give --weight one of: "
            f"{', '.join([*(name for name in attributes if name != named), NO_WEIGHT])}."
        )
    values: Sequence[Any] = [1] * len(listing.first) if found else []
    for name in reversed(found):
        values = [old if x is None else x for x, old in zip(attributes[name], values, strict=True)]
    listing.weights = as_weights(values) if found else None
    listing.notes["weight"] = " or ".join(found) or "none"
    return listing


def as_weights(values: Any) -> Floats:
    """Values as numbers."""
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"A weight is not a number ({error}). Correct it, or give --weight none."
        ) from None


def unescaped(text: str) -> str:
    """A text with its character entities, such as &amp;, replaced."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
