"""The rows of a random projection: Σ ξ_e·(e_u − e_v) over the ties, plus noise, in integers."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import check_whole
from hushgraph.graph.model import Graph
from hushgraph.kernels.incidence import LEVELS, WIDTH, add_sampled, add_signs, add_thinned
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Draw, Drawing, narrowed
from hushgraph.privacy.composition import Coefficient
from hushgraph.privacy.inversion import gaps, in_bulk
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian
from hushgraph.privacy.units import Unit
from hushgraph.results.releases.projection import ProjectionRelease
from hushgraph.system.memory import require_memory
from hushgraph.system.workers import thread_count

MAX_ROWS = 100_000
_SKIPPING_RATE = Fraction(1, 10)  # below it, skipping to the kept places beats trying each
_DRAWS_AT_ONCE = 1 << 16
_TIES_AT_ONCE = 1 << 12


class Ties(NamedTuple):
    """Ties with the same kind of coefficient. Each is kept with probability level/LEVELS."""

    coefficient: Coefficient
    low: Ints
    high: Ints
    levels: Ints

    @classmethod
    def of(
        cls,
        graph: Graph,
        coefficient: Coefficient,
        max_weight: float | None,
        source: Randomness,
        chosen: Bools | slice = slice(None),
    ) -> Ties:
        """Scale the weights into [0, 1]. The rate is a multiple of 1/LEVELS."""
        top = LEVELS if coefficient.rate < _SKIPPING_RATE else int(LEVELS * coefficient.rate)
        if max_weight is None:
            levels = np.full(graph.edge_count, top)
        else:
            levels = Unit(max_weight=max_weight, step=max_weight / top, top=top).steps(
                graph.weights, graph.edge_count, source
            )
        return cls(
            coefficient, graph.low[chosen], graph.high[chosen], levels[chosen].astype(np.int32)
        )


class Overlay(NamedTuple):
    """A row's noise: a discrete Gaussian on each node, or on each edge i, i + offset mod n."""

    variance: Fraction
    offsets: tuple[int, ...] = ()


def checked_rows(request: CutRequest) -> int:
    """The rows asked for, or else as many as make a file of about 64 MB, from 128 to 2,048."""
    rows = request.rows
    if rows is None:
        rows = min(max(2**25 // request.size // WIDTH * WIDTH, 128), 2048)
    check_whole("rows", rows, 1, MAX_ROWS)
    require_memory(
        f"A projection with {rows:,} rows",
        request.size,
        lambda nodes: nodes * (8 * rows + 16 * WIDTH * thread_count()),
        "Lower rows.",
    )
    return int(rows)


def planned(draw: Draw, request: CutRequest, rows: int) -> Drawing:
    """The plan of a projection, whose sums take up to 32 bits each."""
    blocks = min(thread_count(), -(-rows // WIDTH))
    return Drawing(draw, lambda _: (4 * rows * request.size, 8 * WIDTH * blocks * request.size))


def project(
    request: CutRequest,
    nodes: int,
    rows: int,
    parts: Sequence[Ties],
    overlay: Overlay,
    job: Job,
) -> Draft:
    """Draw the rows. All coefficients, and all noise, are independent of each other.

    Every part must have the same rate·size², by which answers are divided.
    """
    blocks = [min(WIDTH, rows - start) for start in range(0, rows, WIDTH)]
    sums = job.draw(partial(_block, nodes, parts, overlay), blocks, "Projecting")
    arrays = {"sums": np.hstack(sums)}
    if overlay.offsets:
        arrays["offsets"] = np.array(overlay.offsets, dtype=np.int64)
    rate, size = parts[0].coefficient
    parameters = {
        "variance": DiscreteGaussian(overlay.variance).variance,
        "scale": (request.max_weight or 1) / float(rate * size**2),
        "rate": float(min(part.coefficient.rate for part in parts)),
    }
    return Draft(ProjectionRelease, parameters, arrays)


def _block(
    size: int, parts: Sequence[Ties], overlay: Overlay, rows: int, source: Randomness
) -> Ints:
    sums = np.zeros((size, WIDTH), dtype=np.int32)
    for part in parts:
        _add_ties(sums, part, source.child())
    sums = sums[:, :rows]
    noise = in_bulk(DiscreteGaussian(overlay.variance))
    stride = _DRAWS_AT_ONCE // rows
    for start in range(0, size, stride):
        own = sums[start : start + stride]
        for offset in overlay.offsets or (None,):
            drawn = noise.sample(own.size, source).reshape(own.shape)
            own += drawn
            if offset is not None:
                before_end = sums[(start + offset) % size :][: len(own)]
                before_end -= drawn[: len(before_end)]
                sums[: len(own) - len(before_end)] -= drawn[len(before_end) :]
    return narrowed(sums)


def _add_ties(sums: Ints, ties: Ties, source: Randomness) -> None:
    (rate, size), low, high, levels = ties
    if rate < _SKIPPING_RATE:
        place, end = -1, WIDTH * len(low)
        while place < end - 1:
            count = min(int((end - place) * rate) + 64, _DRAWS_AT_ONCE)
            draws, skips = source.bytes(2 * count).view(np.uint16), gaps(rate).sample(count, source)
            place = add_sampled(sums, low, high, size, levels, draws, skips, place)
    elif (levels == LEVELS).all():
        add_signs(sums, low, high, size, source.words(len(low)))
    else:
        for start in range(0, len(low), _TIES_AT_ONCE):
            part = slice(start, start + _TIES_AT_ONCE)
            draws = source.bytes(2 * WIDTH * len(low[part])).view(np.uint16)
            add_thinned(sums, low[part], high[part], size, levels[part], draws)
