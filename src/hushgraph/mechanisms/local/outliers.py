"""Flag a figure that a few reports dominate, since a participant may lie."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.local.protocol import Collector
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.estimate import Estimate

if TYPE_CHECKING:
    from hushgraph.mechanisms.local.noisy_graph import NoisyGraph


def largest(reports: Floats | Ints) -> Bools:
    """Mark the report furthest from 0, or up to three among many, as liars hide each other."""
    marks = np.zeros(len(reports), dtype=bool)
    marks[np.argsort(-np.abs(reports))[: min(1 + len(reports) // 40, 3)]] = True
    return marks


def flagged(whole: Estimate, rest: Estimate) -> Estimate:
    """Note it if the `largest` reports move a result by more than the ``rest`` and its noise."""
    if abs(whole.value - rest.value) <= max(abs(rest.value), 5 * rest.std_error, 10):
        return whole
    warning = (
        "One report dominates this figure, or two or three do: they are from hubs, or false. "
        f"Without them it is {rest.format(rest.value)} ± {rest.format(rest.std_error)}."
    )
    return with_note(whole, warning)


def with_note(estimate: Estimate, note: str) -> Estimate:
    """The estimate with one more thing that its reader must know."""
    return replace(estimate, note=" ".join(filter(None, [estimate.note, note])))


def row_sums(noisy: NoisyGraph, response: RandomizedResponse) -> Floats:
    """The bits that each node set, beyond what flips alone would."""
    flipped = float(response.flip_probability) * np.arange(noisy.size)
    return noisy.degrees - noisy.later_degrees - flipped


def counted_in_bits(
    count: Callable[[Guarantee, NoisyGraph], Estimate],
    response: RandomizedResponse,
    collector: Collector,
) -> Estimate:
    """Collect the pair bits, and count in those among the nodes that answered."""
    from hushgraph.mechanisms.local.noisy_graph import among  # noisy degrees need no numba

    noisy, privacy = collector.ask()["bits"], collector.job.privacy
    if collector.is_simulated:
        return count(privacy, noisy)
    noisy = among(noisy, collector.answered[0])
    others = among(noisy, ~largest(row_sums(noisy, response)))
    return flagged(count(privacy, noisy), count(privacy, others))
