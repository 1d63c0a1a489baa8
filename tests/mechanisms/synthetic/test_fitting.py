import numpy as np
import pytest

from hushgraph.mechanisms.synthetic.degree_sequence import (
    degree_cuts,
    sequence_from_sums,
    sequence_from_tails,
)
from hushgraph.mechanisms.synthetic.figures import modularity
from hushgraph.mechanisms.synthetic.fitting import strengthen
from hushgraph.mechanisms.synthetic.measurements import WeightCounts
from hushgraph.mechanisms.synthetic.weight_classes import class_floors
from hushgraph.mechanisms.synthetic.weights import WeightModel


def test_exact_tails_give_the_exact_degrees():
    assert sequence_from_tails(5, np.array([4.0, 2, 1, 1])).tolist() == [4, 2, 1, 1, 0]


def test_sums_over_wide_ranges_give_back_the_degrees_and_the_hub():
    degrees = np.append(np.random.default_rng(0).lognormal(2.5, 0.8, 4999).astype(int), 900)
    cuts = degree_cuts(degrees, 30)
    sums = np.diff(np.minimum(degrees[:, None], cuts).sum(axis=0))
    fitted = np.rint(sequence_from_sums(5000, cuts, sums, 1))
    assert len(cuts) < 30
    assert np.abs(fitted - np.sort(degrees)[::-1]).sum() < 0.015 * degrees.sum()
    assert fitted[0] == pytest.approx(900, rel=0.03)


@pytest.mark.parametrize("degree", [3, 4, 10, 30])
def test_equal_degrees_keep_all_their_ties(degree):
    cuts = np.array([0, 1, 2, 4, 7, 12, 20, 33, 53])
    sums = 3000.0 * np.diff(np.minimum(degree, cuts))
    assert sequence_from_sums(3000, cuts, sums, 1).mean() == pytest.approx(degree, rel=0.005)


@pytest.mark.parametrize(("wanted", "count"), [(0.4, 2), (0.7, 4), (0.85, 8)])
def test_blocks_are_strengthened_and_if_need_be_split(wanted, count):
    table, random = np.array([[60.0, 80], [80, 60]]), np.random.default_rng(0)
    blocks, mixing = strengthen(np.arange(200) % 2, table, wanted, random)
    assert len(mixing) == len(set(blocks)) == count
    assert modularity(mixing - np.diag(mixing.diagonal()) / 2) == pytest.approx(wanted)


def fitted_weights(weights, max_weight, noise, random):
    floors = class_floors(max_weight)
    counts = np.bincount(np.searchsorted(floors[1:], weights, "right"), minlength=len(floors))
    noisy = counts + random.laplace(0, noise / np.sqrt(2), (2, len(floors)))
    model = WeightModel.fit(WeightCounts(floors, noisy, noise))
    return model.draw(np.zeros(len(weights), dtype=bool), random)


@pytest.mark.parametrize(
    ("weights", "max_weight"),
    [
        (np.ones(5000), 1000),
        (np.full(5000, 50.0), 10),
        (np.repeat([1.0, 360], [4500, 500]), 1000),
        (np.linspace(0.001, 0.999, 5000), 1),
    ],
    ids=["all 1", "all over the cap", "two peaks", "a sharp edge"],
)
def test_weights_that_are_not_smooth_keep_their_mean(weights, max_weight):
    drawn = fitted_weights(weights, max_weight, 3, np.random.default_rng(0))
    assert drawn.mean() == pytest.approx(np.minimum(weights, max_weight).mean(), rel=0.12)


@pytest.mark.statistical
@pytest.mark.parametrize(("unit", "max_weight"), [(1, 20), (1, 100_000), (0.001, 0.5)])
def test_weights_keep_their_mean_however_generous_the_cap(unit, max_weight):
    """The median of five runs failed for none of 200 seeds."""
    random = np.random.default_rng(0)
    weights = unit * np.ceil(random.lognormal(1.5, 1, 5000))
    drawn = [fitted_weights(weights, max_weight, 10, random) for _ in range(5)]
    mean = np.minimum(weights, max_weight).mean()
    assert np.median(np.mean(drawn, axis=1)) == pytest.approx(mean, rel=0.15)
    assert np.max(drawn) <= max_weight
    assert (np.mean(np.array(drawn) % 1 == 0) > 0.5) == (unit == 1)
