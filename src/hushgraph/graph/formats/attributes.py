"""Labels and weights, in inputs whose nodes and edges carry attributes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.graph.options import NO_WEIGHT


def node_labels(
    ids: Sequence[Any], attributes: Mapping[str, Sequence[Any]], usual: str | None, key: str | None
) -> tuple[Sequence[Hashable], str]:
    """Each node's `key`; by default its `usual` attribute if all are distinct, else its id."""
    by_name = {"id": ids} | {name.casefold(): values for name, values in attributes.items()}
    if key is None:
        texts = set(map(text_of, by_name.get(usual or "", ()))) - {""}
        key = usual if usual and texts and len(texts) == len(ids) else "id"
        by_name["id"] = ids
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
    return labels, key


def find_weights(names: Sequence[str], named: str | int | None, edges: int) -> str | None:
    """The edge attribute that the caller names, or else the one called "weight", if any."""
    if named == NO_WEIGHT:
        return None
    wanted = "weight" if named is None else str(named)
    found = sorted((name != wanted, name) for name in names if name.lower() == wanted.lower())
    if not found and named is not None and edges:
        raise InputError(
            f"No tie has the attribute {named!r}. Give --weight one of: "
            f"{', '.join([*names, NO_WEIGHT])}."
        )
    return found[0][1] if found else None


def edge_weights(values: Any, named: str | int | None) -> Floats | None:
    """The edges' weights, where an edge without one weighs 1."""
    if named == NO_WEIGHT:
        return None
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        if all(value is None for value in values):
            if named is not None and len(values):
                raise InputError(f"No tie has the attribute {named!r}. Check --weight (weight=).")
            return None
        values = [1 if value is None else value for value in values]
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A weight is not a number ({error}). Correct it, or give --weight none."
        ) from None
