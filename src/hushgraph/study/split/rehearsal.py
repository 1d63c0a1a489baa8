"""What the three servers open, from ties that are known: for planning a study, and auditing it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array, tril

from hushgraph.arrays import Ints
from hushgraph.study.split.figures import Figure


def exact_numbers(figures: Mapping[str, Figure], names: csr_array, groups: Ints, size: int) -> Ints:
    """The figures before noise, from who names whom among those who count."""
    lower = tril(names * names.T, k=-1, format="csr")
    degrees = lower.sum(axis=0) + lower.sum(axis=1)
    exact = {
        "triangles": ((lower @ lower) * lower).sum(),
        "stars": degrees @ (degrees - 1) // 2,
        "mutual_ties": lower.sum(),
        "nominations": names.sum(),
    }
    if size:
        members = np.eye(size)[groups]
        table = members.T @ (lower @ members)
        exact["mutual_table"] = (table + np.tril(table, -1).T)[np.triu_indices(size)]
        exact["nominations_table"] = members.T @ (names @ members)
    return np.concatenate([np.ravel(exact[name]) for name in figures]).astype(np.int64)


def at_most(names: csr_array, most: int, generator: np.random.Generator) -> csr_array:
    """Let whoever has more contacts than they may name choose among them at random."""
    kept = names.copy()
    for person in np.flatnonzero(np.diff(names.indptr) > most).tolist():
        row = kept.data[kept.indptr[person] : kept.indptr[person + 1]]
        row[generator.permutation(len(row)) >= most] = 0
    kept.eliminate_zeros()
    return kept
