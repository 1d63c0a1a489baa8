"""The graph's figures, on shares."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

import numpy as np

from hushgraph.arrays import Bools, Ints, Words
from hushgraph.kernels import modular
from hushgraph.study.split.shares import Checked, Party, uniform

_HALF = (modular.PRIME + 1) // 2


def valid_rows(party: Party, rows: Checked, total: int) -> Bools:
    """Which rows are bits that sum to ``total``.

    Privacy
    -------
    What is opened is one product of inputs. For a valid row it is a public constant, plus any error
    that a cheat chose, and so says nothing of the row. `Party.verify` catches that error later.
    """
    drawn = uniform(party.toss(), rows.shape[2] + 1)
    alpha, beta = drawn[:-1], drawn[-1:]
    factors = modular.add(modular.multiply(rows[0], alpha), modular.subtract(beta, alpha))
    opened = party.open(party.multiply(modular.inner, rows, factors)[0])
    return opened == modular.scale(beta, total)


def count(party: Party, named: Checked, wanted: Collection[str], groups: Ints, size: int) -> Words:
    """Shares of the wanted figures, from the square matrix of who names whom.

    Each person is in one of ``size`` groups, if a table is wanted.
    """
    below = np.tri(named.shape[1], k=-1, dtype=bool)

    def square(packed: Words) -> Words:
        matrix = np.zeros(below.shape, dtype=np.uint64)
        matrix[below] = packed
        return matrix

    mutual = party.multiply(
        lambda left, right: modular.multiply(left[below], right.T[below]), named, named[0]
    )
    lower = square(mutual[0])
    paths = party.multiply(
        lambda left, right: modular.lower_product(square(left), right)[below], mutual, lower
    )
    shares = {"triangles": party.multiply(modular.inner, paths, mutual[0])[0]}
    names = np.where(np.eye(len(below), dtype=bool), np.uint64(0), named[0])
    if "stars" in wanted:
        degrees = np.stack([modular.row_sums(_both_ways(square(half))) for half in mutual])
        others = modular.subtract(degrees[0], np.ones(1, dtype=np.uint64))
        shares["stars"] = modular.scale(party.multiply(modular.inner, degrees, others)[0], _HALF)
        shares["mutual_ties"] = modular.row_sums(mutual[0])
        shares["nominations"] = modular.row_sums(names.ravel())
    if "mutual_table" in wanted:
        by_group = partial(_table, (groups == np.arange(size)[:, None]).astype(np.uint64))
        table = by_group(lower)
        shares["mutual_table"] = modular.add(table, np.tril(table, -1).T)[np.triu_indices(size)]
        shares["nominations_table"] = by_group(names).ravel()
    return np.concatenate([shares[name] for name in wanted])


def _both_ways(lower: Words) -> Words:
    return lower + lower.T


def _table(members: Words, matrix: Words) -> Words:
    return modular.row_products(members, modular.row_products(members, matrix))
