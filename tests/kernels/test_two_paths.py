import numpy as np
import pytest
from graphs import from_matrix, pack, random_matrix

from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.kernels.two_paths import COLUMNS, PathSums

FLIP = 0.3


def plain_sums(ties, noisy):
    size = len(ties)
    centred = (noisy - FLIP) * (1 - np.eye(size))
    paths = np.triu(centred @ (centred + np.tril(centred)).T - (1 - 2 * FLIP) ** 2, 1) / 2
    sums = np.tril(np.tril(ties) @ (paths + paths.T), -1)
    return (sums * ties).sum(axis=1), np.abs(sums).max(axis=1), np.abs(paths).max()


def found_sums(ties, noisy, reach, order=1):
    size, graph = len(ties), from_matrix(ties)
    lists = lower_neighbours(np.arange(size), graph.low, graph.high)
    work = PathSums(lists, pack(noisy).full_rows(np.arange(size)), FLIP, reach)
    tiles = range(-(-size // COLUMNS))[::order]
    totals, largest, steps = zip(*(work(range(tile, tile + 1)) for tile in tiles), strict=True)
    return np.sum(totals[::order], axis=0), np.max(largest, axis=0), max(steps)


@pytest.mark.parametrize("size", [4, 63, 65, 127, 128, 129, 193, 513, 700])
@pytest.mark.parametrize("density", [0.3, 0.9, 1])
def test_the_sums_match_their_definition(size, density):
    """Dense rows have full bytes, whose counts would overflow four bits."""
    ties, noisy = random_matrix(size, 0.1, 1), random_matrix(size, density, 2)
    for found, plain in zip(found_sums(ties, noisy, 2), plain_sums(ties, noisy), strict=True):
        assert found == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize(("reach", "order"), [(1, 1), (9, 1), (9, -1)])
def test_counts_that_are_kept_change_no_digit(reach, order):
    ties, noisy = random_matrix(600, 0.1, 1), random_matrix(600, 0.4, 2)
    kept, alone = found_sums(ties, noisy, reach, order), found_sums(ties, noisy, 0)
    assert all(map(np.array_equal, kept, alone))
