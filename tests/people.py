"""Neighbours that differ in one person's ties, and the capped counts by a plain linear program."""

import itertools

import numpy as np
from graphs import all_matrices, from_matrix, to_matrix
from scipy import sparse
from scipy.optimize import linprog


def all_graphs(size):
    return [from_matrix(matrix) for matrix in all_matrices(size)]


def families(size, person):
    """Indices into `all_graphs`. The graphs of each row differ only in this person's ties."""
    pairs = itertools.combinations(range(size), 2)
    own = sum(1 << bit for bit, pair in enumerate(pairs) if person in pair)
    indices = np.arange(2 ** (size * (size - 1) // 2))
    return np.argsort(indices & ~own, kind="stable").reshape(-1, 2 ** (size - 1))


def widest_move(values, size):
    """The largest L1 distance between the values of two graphs that differ in one person."""
    values = np.array(values, dtype=float).reshape(len(values), -1)
    return max(
        np.abs(family[:, :, None] - family[:, None]).sum(axis=-1).max()
        for family in (values[families(size, person)] for person in range(size))
    )


def plain_capped(size, items, cap, weights=None):
    items = np.array(items)
    if not len(items):
        return 0.0
    columns = np.repeat(np.arange(len(items)), items.shape[1])
    touches = sparse.csr_array((np.ones(items.size), (items.ravel(), columns)), (size, len(items)))
    bounds = (0, 1) if weights is None else np.column_stack([0 * weights, weights])
    return -linprog(-np.ones(len(items)), touches, np.full(size, cap), bounds=bounds).fun


def ties_of(graph):
    return np.column_stack([graph.low, graph.high])


def triangles_of(graph):
    upper = np.triu(to_matrix(graph)) > 0
    return [(a, b, c) for a, b in ties_of(graph) for c in np.flatnonzero(upper[a] & upper[b])]
