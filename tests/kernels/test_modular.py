import numpy as np
import pytest

from hushgraph.kernels import modular
from hushgraph.kernels.modular import MAX_TERMS, PRIME

# The ends of the field, and the values whose limbs are largest.
EDGES = [0, 1, PRIME - 1, 2**31 - 1, 2**31, 2**60, 2**20 + (2**20 - 1 << 21), 2**42 - 2**20 - 1]


def elements(*shape, seed=0):
    random = np.random.default_rng(seed)
    drawn = random.integers(PRIME, size=shape, dtype=np.uint64)
    return np.where(random.random(shape) < 0.5, drawn, random.choice(np.uint64(EDGES), shape))


def same(found, exact):
    return found.dtype == np.uint64 and found.tolist() == (exact % PRIME).tolist()


def test_entries_match_python_integers():
    first, second = elements(40, 33), elements(40, 33, seed=1)
    a, b = first.astype(object), second.astype(object)
    assert same(modular.add(first, second), a + b)
    assert same(modular.subtract(first, second), a - b)
    assert same(modular.combine(first, -3, second, 2**60 + 5), -3 * a + (2**60 + 5) * b)
    assert same(modular.multiply(first, second), a * b)
    assert same(modular.multiply(first, second[0]), a * b[0])
    assert same(modular.inner(first, second), (a * b).sum(axis=1))
    assert same(modular.row_sums(first), a.sum(axis=1))


def test_any_word_is_reduced_and_signs_come_back():
    words = np.uint64([0, PRIME, PRIME + 1, 2 * PRIME, 2**63, 2**64 - 1])
    assert same(modular.reduced(words), words.astype(object))
    assert modular.to_signed(modular.from_signed([-(2**59), -1, 0, 7])) == [-(2**59), -1, 0, 7]


def test_the_longest_product_is_exact_and_a_longer_one_is_refused():
    rows = np.concatenate([elements(2, MAX_TERMS), np.uint64(EDGES)[:, None].repeat(MAX_TERMS, 1)])
    assert same(modular.row_products(rows, rows), rows.astype(object) @ rows.astype(object).T)
    with pytest.raises(ValueError, match="exact"):
        modular.row_products(*[elements(1, MAX_TERMS + 1)] * 2)


@pytest.mark.parametrize("size", [0, 1, 64, 131])
def test_triangular_blocks_make_the_whole_product(size):
    first, second = np.tril(elements(size, size)), np.tril(elements(size, size, seed=1))
    assert same(modular.lower_product(first, second), first.astype(object) @ second.astype(object))
