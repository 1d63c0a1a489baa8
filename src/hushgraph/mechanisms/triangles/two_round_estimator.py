"""The two-round triangle count: the sum of the counts, and its error.

The variance has two parts:

- each node's own noise, which shows in how its count scatters;
- σ²·Σ c_jk², where σ² is the variance of a debiased bit, and c_jk is the number of nodes that read
  the bit of j and k. No single report shows this, since the readers share that error.

Σ c_jk² is also half the sum, over each two readers, of their squared number of shared contacts. At
a small ε no transcript pins that down. So it is taken as the largest of what the bits show among
the most named nodes, and of what the reports would mean in three shapes of graph: cliques,
two-sided blocks, and hubs who name nobody. All of it comes from the later ends, who read the bits.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.kernels.bitmatrix import pair_overlaps
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, debiased_degrees
from hushgraph.mechanisms.triangles.client import FULL_WEIGHT, TwoRoundParameters
from hushgraph.mechanisms.triangles.one_round_estimator import common_neighbours
from hushgraph.privacy.flips import RandomizedResponse

_HUBS = 96


def estimate_triangles(
    parameters: TwoRoundParameters,
    counts: Floats,
    loads: Ints,
    noisy: NoisyGraph | None,
    present: Bools,
    stayed: Bools,
) -> tuple[float, float]:
    """Add up the counts of round 2. Returns the sum and its variance.

    ``present`` and ``stayed`` mark the positions that answered each round.
    ``noisy`` holds the bits among the present, where they are stored.
    """
    positions = np.flatnonzero(stayed)
    ranks = np.cumsum(present)[positions] - 1
    # With fewer than two nodes before it, a node closes no triangle, and reports only noise.
    useful = ranks > 1
    if not useful.any():
        return 0.0, 0.0
    positions, ranks, counts = positions[useful], ranks[useful], counts[useful]
    degrees, scale = loads[useful] / FULL_WEIGHT, float(1 / parameters.load_epsilon)

    # Noise alone rarely pushes any report above this threshold.
    threshold = scale * math.log(2 * len(degrees))
    clear = degrees > threshold
    overlaps = np.minimum(degrees, ranks) * clear
    shared = 1.0
    if noisy is not None and parameters.has_tight_bounds and clear.any():
        fractions, shared = _shared_fractions(noisy, parameters)
        overlaps *= fractions[ranks]
    total, squares = _moments(degrees[~clear], scale)
    # A loose bound is the number of neighbours itself.
    likely = (
        overlaps / parameters.largest_term
        if parameters.has_tight_bounds
        else np.maximum(degrees, 0)
    )
    own = _own_variance(positions, counts, likely, clear, parameters)

    in_small_blocks = shared * squares * min(squares / total, threshold, ranks[-1]) / 3.5
    shapes = [_in_cliques(counts), _in_blocks(overlaps) + in_small_blocks]
    if noisy is None:
        shapes.append(1.5 * shapes[-1])  # no bits can show a few large blocks
    else:
        named = times_named(noisy, parameters.response)
        shapes.append(_around_silent_hubs(named, parameters.response, degrees, scale))
        shapes.append(_among_hubs(noisy, parameters.response, named) + in_small_blocks)
    size = int(present.sum())
    in_one_clique = size * (size - 1) ** 2 * (size - 2) / 12
    return float(counts.sum()), own + parameters.response.variance * min(max(shapes), in_one_clique)


def _in_cliques(counts: Floats) -> float:
    """Σ c_jk² if each node's triangles lie in a clique. Noise cancels, since the power is odd."""
    return float(np.sum(counts * np.sqrt(np.abs(counts))))


def _in_blocks(overlaps: Floats) -> float:
    """Σ c_jk² if each reader shares its contacts with as many others as in a two-sided block."""
    falling = np.sort(overlaps[overlaps > 0])[::-1]
    return float(np.sum(np.minimum(np.arange(len(falling)), falling / 4) * falling**2))


def times_named(noisy: NoisyGraph, response: RandomizedResponse) -> Floats:
    """How many later nodes name each one, by the column sums of the bits."""
    flipped = float(response.flip_probability) * np.arange(noisy.size)[::-1]
    return (noisy.later_degrees - flipped) / float(response.gain)


def _among_hubs(noisy: NoisyGraph, response: RandomizedResponse, named: Floats) -> float:
    """Σ c_jk² over the pairs of the most named nodes, less one deviation of its noise."""
    flip, gain, variance = float(response.flip_probability), float(response.gain), response.variance
    hubs = np.sort(np.argsort(-named)[:_HUBS])
    rows = noisy.full_rows(hubs)
    is_later = np.arange(64 * rows.shape[1], dtype=np.int32) > hubs[:, None].astype(np.int32)
    masks = np.packbits(is_later, axis=1, bitorder="little").view(np.uint64)
    rows &= masks
    both, either = pair_overlaps(rows, rows), pair_overlaps(rows, masks)
    pairs = np.tril_indices(len(hubs), -1)
    readers, set_bits = noisy.size - 1 - hubs[pairs[0]], (either + either.T)[pairs]
    common = (both[pairs] - flip * set_bits + flip**2 * readers) / gain**2
    noise = variance * ((set_bits - 2 * flip * readers) / gain + variance * readers)
    return float(np.sum(common**2 - noise) - np.sqrt(2 * np.sum(noise**2)))


def _around_silent_hubs(
    named: Floats, response: RandomizedResponse, degrees: Floats, scale: float
) -> float:
    """Σ c_jk² from being named more often than one names, which two-sided lists never show.

    A node that w later ones name shares at most w readers with each of their other contacts.
    """
    later = np.arange(len(named))[::-1]
    total, squares = _moments(degrees, scale)
    excess = float(np.sum(named**2 - response.variance * later)) - squares
    # Those who name many count for more, as far as the loads show them beyond their noise.
    surely = squares - 2 * math.sqrt(10 * len(degrees)) * scale**2
    return excess * max(degrees.mean() * 4 / 3, min(surely / total, 10), 1) / 2


def _moments(degrees: Floats, scale: float) -> tuple[float, float]:
    """The sum of true degrees, taken no lower than its noise, and the sum of their squares."""
    # A true degree is never negative, and Laplace noise forgets how far it has come. So a negative
    # report can stand for its mean, 0, which keeps the square unbiased and halves its variance.
    squares = np.where(degrees > 0, degrees**2 - 2 * scale**2, 0).sum()
    return max(float(degrees.sum()), scale * math.sqrt(2 * len(degrees)), 1), max(float(squares), 0)


def _shared_fractions(noisy: NoisyGraph, parameters: TwoRoundParameters) -> tuple[Floats, float]:
    """The largest part of each node's contacts that another may share, and its mean among hubs."""
    degrees, response = debiased_degrees(noisy, parameters.response), parameters.response
    hubs = np.sort(np.argsort(-degrees)[:_HUBS])
    common, _ = common_neighbours(noisy, response, hubs)
    np.fill_diagonal(common, 0)
    noise = math.sqrt(response.variance**2 * noisy.size + response.variance * max(degrees.max(), 0))
    fractions = np.ones(noisy.size)
    fractions[hubs] = np.clip((common.max(axis=1) + noise) / np.maximum(degrees[hubs], 1), 0, 1)
    return fractions, float(fractions[hubs].mean())


def _own_variance(
    positions: Ints, counts: Floats, likely: Floats, clear: Bools, parameters: TwoRoundParameters
) -> float:
    """Estimate the variance that the nodes add independently, from the squares of their counts.

    A large count is mostly signal. It is charged the noise of a node with just enough neighbours
    to close so many triangles, or with its ``likely`` bound if that is more.
    """
    strides = parameters.strides(positions)
    steps = parameters.largest_term * strides
    closed = np.abs(counts)
    bounds = np.maximum(np.sqrt(2 * closed / strides), likely / strides)
    implied = steps**2 * parameters.count_noise.variance(bounds)
    implied += 2 * (strides - 1) * (1 + parameters.response.variance) * closed
    # Noise is symmetric, so the negative counts also stand for what is cut from the positive ones.
    capped = np.minimum(counts**2, implied)
    scatter = np.where(counts < 0, 2 * counts**2 - capped, capped)
    least = np.sum(steps**2) * parameters.count_noise.variance(np.array(0.0))
    # A few hubs are too small a sample to judge by.
    of_hubs = np.sum(steps**2 * parameters.count_noise.variance(likely / strides), where=clear)
    return float(max(scatter.sum(), least, of_hubs))
