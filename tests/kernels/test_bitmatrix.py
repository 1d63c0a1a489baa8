import numpy as np
import pytest
from graphs import from_matrix, pack, plain_triangles, random_matrix
from scipy import sparse

from hushgraph.kernels.bitmatrix import Band, pair_overlaps
from hushgraph.kernels.sparse import neighbours
from hushgraph.kernels.triangles import count_triangles


def around(*edges):
    return [edge + step for edge in edges for step in (-1, 0, 1)]


@pytest.mark.parametrize("size", [1, 2, 3, *around(64, 255, 512, 576, 1024)])
@pytest.mark.parametrize("density", [0.02, 0.5, 1])
def test_counts_match_a_plain_count_around_word_tile_and_band_edges(size, density):
    matrix = random_matrix(size, density)
    noisy = pack(matrix)
    assert noisy.count_triangles() == plain_triangles(matrix)
    assert np.array_equal(noisy.degrees, matrix.sum(axis=1))
    nodes = np.unique([0, size // 3, size // 2, size - 1])
    overlaps = pair_overlaps(noisy.full_rows(nodes), noisy.full_rows(np.arange(size)))
    assert np.array_equal(overlaps, matrix[nodes] @ matrix)


@pytest.mark.parametrize("size", around(4096, 4608, 8192))
def test_counts_match_a_plain_count_around_panel_and_task_edges(size):
    generator = np.random.default_rng(size)
    # A clique across every block edge, over a sparse background.
    members = [node for node in around(*range(512, size + 2, 512)) if node < size]
    matrix = np.zeros((size, size), dtype=bool)
    matrix[tuple(generator.integers(size, size=(2, 20 * size)))] = True
    matrix[np.ix_(members, members)] = True
    lower = sparse.tril(sparse.csr_array(matrix), -1).astype(np.int64)
    assert pack(matrix).count_triangles() == (lower @ lower).multiply(lower).sum()


def test_a_row_survives_its_wire_form_and_loses_bits_that_are_not_its_own():
    band = Band.from_row_bytes(10, [b"\xff" * 99, b"\x01"])
    assert [band.row_bytes(10), band.row_bytes(11)] == [b"\xff\x03", b"\x01\x00"]


@pytest.mark.parametrize(("size", "density"), [(1, 0), (5, 1), (80, 0.3), (300, 0.02)])
def test_sparse_loops_match_the_matrix(size, density):
    matrix = random_matrix(size, density)
    graph = from_matrix(matrix)
    assert count_triangles(size, graph.low, graph.high) == plain_triangles(matrix)
    lists = neighbours(size, graph.low, graph.high)
    assert np.array_equal(lists.members, np.nonzero(matrix)[1])
    assert np.array_equal(np.diff(lists.starts), matrix.sum(axis=1))
