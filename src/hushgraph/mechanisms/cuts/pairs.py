"""Noise on every pair: `rr`, `degrees-rr`, `laplace`, `degrees-laplace` and `gaussian`."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.graph.model import Graph
from hushgraph.kernels.bitmatrix import band_degrees, band_ranges
from hushgraph.kernels.pair_sums import value_row_sums
from hushgraph.kernels.sparse import Adjacency, adjacency
from hushgraph.mechanisms.cuts.request import (
    CutRequest,
    Draft,
    Drawing,
    narrowed,
    narrowest,
    summed,
)
from hushgraph.mechanisms.local.pair_bits import randomize_pairs
from hushgraph.privacy.calibration import gaussian_variance
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.inversion import in_bulk
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace
from hushgraph.privacy.units import Unit
from hushgraph.results.releases.least_squares import Question
from hushgraph.results.releases.pairs import PairRelease
from hushgraph.results.releases.tails import Noise
from hushgraph.system.memory import require_memory
from hushgraph.system.workers import thread_count

Additive: TypeAlias = DiscreteLaplace | DiscreteGaussian
PairNoise: TypeAlias = RandomizedResponse | Additive

_VALUES_A_BLOCK = 1 << 20
_DEGREE_SHARES = [Fraction(part, 40) for part in range(1, 13)]


def pair_unit(request: CutRequest) -> Unit:
    """The pair methods' unit. Its grid is fine beside their noise, yet mostly within 16 bits."""
    return Unit.weighted(request.max_weight, request.epsilon, 64)


def pure_noise(unit: Unit, epsilon: Fraction) -> RandomizedResponse | DiscreteLaplace:
    """The noise that makes one pair's value private at a pure ε."""
    if unit.max_weight is None:
        return RandomizedResponse.at(epsilon)
    return unit.sum_noise(epsilon)


@lru_cache(maxsize=256)
def degree_share(size: int, epsilon: Fraction, unit: Unit, *, optional: bool = False) -> Fraction:
    """The share of ε for degrees that gives cuts of all sizes the least error, in the log mean.

    If ``optional`` it may be 0, which is best for a tiny graph or a large ε. It is at most 30%,
    which at ε=1 keeps the error of the largest cuts within 4% of randomized response's.
    """
    sets = np.geomspace(1, size / 2, 12).round()
    question = Question(size, sets, size - sets)

    def log_variance(share: Fraction) -> float:
        pairs = Noise("laplace", pure_noise(unit, epsilon * (1 - share)).variance)
        degrees = Noise("laplace", unit.degree_noise(epsilon * share).variance) if share else None
        terms = question.errors(question.best_factors(pairs, degrees), pairs, degrees)
        return float(np.log(sum(term.variance for term in terms) + 1e-12).mean())

    shares = [
        share for share in _DEGREE_SHARES if unit.top / (epsilon * share) < 2**40
    ] or _DEGREE_SHARES[-1:]
    return min([Fraction(0)] * optional + shares, key=log_variance)


def split_noise(
    request: CutRequest, unit: Unit
) -> tuple[RandomizedResponse | DiscreteLaplace, DiscreteLaplace]:
    """The noise of the pairs and that of the degrees, at two parts of ε that add up to it."""
    part = request.epsilon * degree_share(request.size, request.epsilon, unit)
    return pure_noise(unit, request.epsilon - part), unit.degree_noise(part)


def plan_plain(request: CutRequest) -> Drawing:
    """Randomized response on every pair or, with weights, discrete Laplace noise.

    Privacy
    -------
    Pure ε. Neighbouring graphs differ in one stored value: a bit, which is flipped at odds of e^ε,
    or a number that moves by up to ``top`` steps and gets noise of scale top/ε. All values get
    independent noise, and the row sums are computed from the noisy ones.
    """
    unit = pair_unit(request)
    return _plan(request, unit, pure_noise(unit, request.epsilon), None)


def plan_with_degrees(request: CutRequest) -> Drawing:
    """The same, and noisy degrees, which carry most of what a small cut asks.

    Privacy
    -------
    Pure ε. The degrees (`Unit.degree_noise`) and the pairs (`plan_plain`) get independent noise, at
    two parts of ε that add up to it exactly. The split depends on n, ε and max_weight alone.
    """
    unit = pair_unit(request)
    return _plan(request, unit, *split_noise(request, unit))


def plan_gaussian(request: CutRequest) -> Drawing:
    """Discrete Gaussian noise on every pair.

    Privacy
    -------
    (ε, δ). Neighbouring graphs differ in one stored value, by up to ``top`` steps, and
    `gaussian_variance` is calibrated for that shift of the discrete distribution.
    """
    unit = pair_unit(request)
    variance = gaussian_variance(request.epsilon, request.delta, unit.top)
    return _plan(request, unit, DiscreteGaussian(variance), None)


def describe(unit: Unit, noise: PairNoise, degrees: DiscreteLaplace | None) -> dict[str, Any]:
    """The public parameters from which a release is read."""
    if isinstance(noise, RandomizedResponse):
        fields = {"noise": "bit", "flip_probability": float(noise.flip_probability)}
    else:
        shape = "laplace" if isinstance(noise, DiscreteLaplace) else "gaussian"
        fields = {"noise": shape, "variance": noise.variance}
    return fields | {"step": unit.step} | ({"degree_variance": degrees.variance} if degrees else {})


def _value_bytes(noise: PairNoise, largest: int) -> float:
    """The bytes in which a true value of up to ``largest`` is stored, once it has noise."""
    if isinstance(noise, RandomizedResponse):
        return 1 / 8
    return np.dtype(narrowest(largest + 20 * noise.variance**0.5)).itemsize


def noisy_sizes(noise: PairNoise, largest: int, count: int) -> tuple[float, float]:
    """The bytes of so many noisy values, and of the blocks that are being drawn at one time."""
    at_once = min(count, thread_count() * _VALUES_A_BLOCK)
    scratch = at_once * (8 if isinstance(noise, RandomizedResponse) else 48)
    return count * _value_bytes(noise, largest), scratch


def noisy_degrees(graph: Graph, steps: Ints, noise: DiscreteLaplace, source: Randomness) -> Ints:
    """Release each node's sum of steps."""
    degrees = summed(graph.size, graph.low, steps) + summed(graph.size, graph.high, steps)
    return narrowed(degrees + noise.sample(graph.size, source))


def noisy_values(count: int, places: Ints, steps: Ints, noise: Additive, job: Job) -> Ints:
    """Make ``count`` noisy values. The true ones are 0, but for the steps added at their places."""
    order = np.argsort(places)
    places, steps = places[order], steps[order]
    blocks = []
    for start in range(0, count, _VALUES_A_BLOCK):
        stop = min(start + _VALUES_A_BLOCK, count)
        own = slice(*np.searchsorted(places, [start, stop]))
        blocks.append((stop - start, places[own] - start, steps[own]))
    return np.concatenate(job.draw(partial(_value_block, noise), blocks, "Adding noise"))


def _plan(
    request: CutRequest, unit: Unit, noise: PairNoise, degrees: DiscreteLaplace | None
) -> Drawing:
    pair_bytes = _value_bytes(noise, unit.top)
    require_memory(
        "Noise on every pair",
        request.size,
        lambda nodes: 1.1 * pair_bytes * nodes**2,  # half the square, in blocks and then joined
        "Use the method 'auto', which hashes the pairs of a large graph.",
    )
    sizes = noisy_sizes(noise, unit.top, request.size**2 // 2)
    return Drawing(partial(_draw, unit, noise, degrees), lambda _: sizes)


def _draw(
    unit: Unit, noise: PairNoise, degrees: DiscreteLaplace | None, graph: Graph, job: Job
) -> Draft:
    steps = unit.steps(graph.weights, graph.edge_count, job.noise)
    arrays: dict[str, Any] = {}
    if isinstance(noise, RandomizedResponse):
        arrays["pairs"], sums = _noisy_bits(graph, noise, job)
    else:
        places = graph.high.astype(np.int64) * (graph.high - 1) // 2 + graph.low
        count = graph.size * (graph.size - 1) // 2
        arrays["pairs"] = noisy_values(count, places, steps, noise, job)
        sums = value_row_sums(arrays["pairs"], graph.size)
    arrays["row_sums"] = narrowed(sums)
    if degrees:
        arrays["degrees"] = noisy_degrees(graph, steps, degrees, job.noise)
    return Draft(PairRelease, describe(unit, noise, degrees), arrays)


def _noisy_bits(graph: Graph, noise: RandomizedResponse, job: Job) -> tuple[Words, Ints]:
    ties = adjacency(graph.size, graph.high, graph.low)
    bands = job.draw(partial(_bit_block, ties, noise), band_ranges(graph.size), "Randomizing")
    sums = np.zeros(graph.size, dtype=np.int64)
    for _, part in bands:
        sums[: len(part)] += part
    return np.concatenate([words for words, _ in bands]), sums


def _bit_block(
    ties: Adjacency, noise: RandomizedResponse, rows: tuple[int, int], source: Randomness
) -> tuple[Words, Ints]:
    """A band's noisy rows without their padding, and what it adds to the row sums."""
    band = randomize_pairs(rows[0], ties.block(*rows), noise, source)
    used = 64 * np.arange(band.words.shape[1]) < np.arange(*rows)[:, None]
    return band.words[used], band_degrees(*band)


def _value_block(noise: Additive, block: tuple[int, Ints, Ints], source: Randomness) -> Ints:
    count, places, steps = block
    values = in_bulk(noise).sample(count, source).astype(np.int64, copy=False)
    np.add.at(values, places, steps)
    return narrowed(values)
