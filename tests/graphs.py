"""Small graphs and plain, slow counts that tests compare with."""

import itertools
from fractions import Fraction

import numpy as np

from hushgraph import Graph, lookalike
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import Contacts
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job


def from_matrix(matrix):
    return Graph.from_pairs(len(matrix), *np.nonzero(matrix))


def to_matrix(graph):
    matrix = np.zeros((graph.size, graph.size))
    matrix[graph.low, graph.high] = 1
    return matrix + matrix.T


def pack(matrix):
    rows = [np.packbits(row > 0, bitorder="little").tobytes() for row in matrix]
    return NoisyGraph.from_rows(rows)


def contacts_of(graph, positions=None):
    """Everyone's contacts, by default in the order of the local protocols."""
    positions = graph.roster.positions if positions is None else positions
    return Contacts(graph, positions, range(graph.size))


def job_of(source):
    return Job(source, NO_GUARANTEE)


def noisy_bits(contacts, source):
    """Everyone's pair bits at ε=1."""
    bits = PairBits(len(contacts.rows), Fraction(1))
    return bits.randomize(contacts, None, job_of(source))["bits"]


def random_matrix(size, density, seed=0):
    lower = np.tril(np.random.default_rng(seed).random((size, size)) < density, -1)
    return (lower | lower.T).astype(float)


def plain_triangles(matrix):
    return float(((matrix @ matrix) * matrix).sum()) / 6


def clique(size):
    return from_matrix(np.ones((size, size)))


def empty(size):
    return from_matrix(np.zeros((size, size)))


def biclique(left, right):
    matrix = np.zeros((left + right, left + right))
    matrix[:left, left:] = 1
    return from_matrix(matrix)


def dense_blocks(blocks, size, density=0.8):
    return from_matrix(np.kron(np.eye(blocks), random_matrix(size, density)))


def awkward_graphs(*, large):
    """The shapes on which error bars fail most easily."""
    return {
        "star": biclique(1, 300 if large else 100),
        "clique": clique(80 if large else 60),
        "bipartite": biclique(100, 100) if large else biclique(30, 50),
        "blocks": dense_blocks(6, 50) if large else dense_blocks(4, 25),
        "no ties": empty(200 if large else 60),
        "sparse": lookalike(500 if large else 150, 6, 0.2),
    }


def all_matrices(size):
    """Every graph on `size` nodes. Bit p of a graph's index says whether it holds pair p."""
    pairs = list(itertools.combinations(range(size), 2))
    matrices = np.zeros((2 ** len(pairs), size, size))
    for bit, (first, second) in enumerate(pairs):
        held = np.arange(len(matrices)) >> bit & 1
        matrices[:, first, second] = matrices[:, second, first] = held
    return matrices


def neighbouring_indices(size):
    """Every pair of indices into `all_matrices` whose graphs differ in one tie."""
    pairs = size * (size - 1) // 2
    return [(a, a | 1 << bit) for a in range(2**pairs) for bit in range(pairs) if not a >> bit & 1]
