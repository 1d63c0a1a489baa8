import numpy as np
import pytest
from scipy import linalg

from hushgraph.kernels.hadamard import group_sums, hadamard


def transformed(values):
    hadamard(values := values.copy())
    return values


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.float64])
@pytest.mark.parametrize("shape", [(1,), (2,), (64,), (512,), (128, 8), (256, 24), (1024, 40)])
def test_the_transform_is_a_product_with_the_hadamard_matrix(kind, shape):
    values = np.random.default_rng(0).integers(-9, 10, shape).astype(kind)
    assert np.array_equal(transformed(values), linalg.hadamard(shape[0], float) @ values)


@pytest.mark.parametrize("power", [19, 20, 21])
def test_a_transform_larger_than_the_caches_turns_one_point_into_its_signs(power):
    point, values = 2**power - 12_345, np.zeros(2**power, dtype=np.int32)
    values[point] = 1
    odd = np.bitwise_count(np.arange(2**power) & point) % 2
    assert np.array_equal(transformed(values), np.where(odd, -1, 1))


@pytest.mark.parametrize(("power", "count"), [(6, 1), (14, 3), (18, 8), (18, 37)])
def test_group_sums_match_those_of_every_pair(power, count):
    generator = np.random.default_rng(count)
    values = generator.integers(2, size=2**power, dtype=np.int32)
    hashes = generator.integers(2**power, size=500, dtype=np.int32)
    members = np.eye(count)[group_of := generator.integers(count, size=500)]
    plain = members.T @ values[hashes[:, None] ^ hashes] @ members
    found = group_sums(transformed(values), hashes, group_of, count)
    assert found == pytest.approx(plain, abs=0.1)


def test_a_group_too_large_for_16_bits_does_not_wrap_around():
    values, group_of = np.arange(64, dtype=np.int32) + 1, np.repeat([0, 1], [40_000, 2])
    found = group_sums(transformed(values), (5 * group_of).astype(np.int32), group_of, 2)
    assert found == pytest.approx(np.array([[40_000**2, 480_000], [480_000, 4]]), rel=1e-4)
