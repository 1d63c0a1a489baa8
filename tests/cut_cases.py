"""What the tests of cuts share: a graph with groups, exact answers, and each method's options."""

from dataclasses import replace

import numpy as np
from graphs import from_matrix, random_matrix

import hushgraph as hg
from hushgraph.mechanisms.cuts.methods import METHODS

MAX_WEIGHT = 2.5


class Recorder:
    """A ledger that only lists what it was charged."""

    def __init__(self):
        self.spends = []

    def spend(self, what, epsilon, delta):
        self.spends.append((float(epsilon), float(delta)))


def planted(size, weighted=False):
    """A graph whose first third is dense, and its matrix of clipped weights."""
    matrix = random_matrix(size, 0.1)
    matrix[: size // 3, : size // 3] = random_matrix(size // 3, 0.8, seed=1)
    graph = from_matrix(matrix)
    if not weighted:
        return graph, matrix
    weights = np.random.default_rng(2).uniform(0.1, 1.3 * MAX_WEIGHT, graph.edge_count)
    matrix[graph.low, graph.high] = matrix[graph.high, graph.low] = weights.clip(0, MAX_WEIGHT)
    return replace(graph, weights=weights), matrix


def between(matrix, first, second=None):
    if second is None:
        second = np.setdiff1d(np.arange(len(matrix)), first)
    return matrix[np.ix_(list(first), list(second))].sum()


def exact_table(matrix, groups):
    members = np.array(
        [[groups.get(n) == g for n in range(len(matrix))] for g in sorted(set(groups.values()))]
    )
    table = members @ matrix @ members.T
    return table - np.diag(table.diagonal()) / 2


def _cases():
    for name, method in METHODS.items():
        options = {"method": name, "delta": 1e-6}
        if "rows" in method.options:
            options["rows"] = 200
        if "workload" in method.options:
            options["workload"] = [[0, 1], [1, 2, 3]]
        if method.weights != "required":
            yield name, options
        if method.weights != "never":
            yield f"{name}, weighted", options | {"max_weight": MAX_WEIGHT}
        if "sparsifier" in method.options:
            yield f"{name}, global", options | {"sparsifier": "global"}


CASES = dict(_cases())
UNBIASED = [case for case, options in CASES.items() if METHODS[options["method"]].unbiased]


def make(case, size=6, seed=0, epsilon=1, **more):
    graph, matrix = planted(size, "max_weight" in CASES[case])
    seeded = hg.InsecureSeed(seed)
    return hg.release_cuts(
        graph, epsilon=epsilon, insecure_seed=seeded, **CASES[case] | more
    ), matrix
