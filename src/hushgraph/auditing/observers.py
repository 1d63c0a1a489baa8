"""All that an observer sees of a release or of a local protocol, in a form that can be audited."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from hushgraph.arrays import Bools, Words
from hushgraph.auditing.neighbours import FIRST, SECOND
from hushgraph.cuts.releases.base import Release
from hushgraph.graph.model import Graph
from hushgraph.local.briefing import Briefing, PairBits
from hushgraph.local.estimators.one_round import estimate_triangles, estimate_variance
from hushgraph.local.one_round import collect_pairs, owned_ties
from hushgraph.local.plan import FULL_WEIGHT, TwoRoundPlan
from hushgraph.local.randomizers.triangle_counts import randomize_counts
from hushgraph.local.two_rounds import StoredBits, run_two_rounds
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import InsecureSeed

_MOST_WORDS_AS_BITS = 16


def whole_release(release: Release) -> dict[str, Any]:
    """A release's parameters, arrays and size, and its answers about the tie."""
    between, around = release.cut([FIRST], [SECOND]), release.cut([FIRST])
    return {
        "method": release.method,
        "parameters": release.parameters,
        **{
            name: _bits(array) if array.dtype == np.uint64 else array
            for name, array in release.arrays.items()
        },
        "bytes": sum(array.nbytes for array in release.arrays.values()),
        "answers": [between.value, around.value],
        "std_errors": [between.std_error, around.std_error],
    }


def one_round_reports(graph: Graph, epsilon: Fraction, seed: InsecureSeed) -> dict[str, Any]:
    """Every node's pair bits, padding included, and what the collector makes of them."""
    response = RandomizedResponse.at(epsilon)
    noisy = collect_pairs(owned_ties(graph), response, seed.next_stream())
    return {
        "pair bits": _bits(noisy.bands[0].words[:, 0].copy()),
        "estimate": [estimate_triangles(noisy, response), estimate_variance(noisy, response)],
    }


class LoosePlan(TwoRoundPlan):
    """The plan of a very large roster, at a size that can be audited."""

    @property
    def has_tight_bounds(self) -> bool:
        """Never."""
        return False


def two_round_reports(graph: Graph, plan: TwoRoundPlan, seed: InsecureSeed) -> dict[str, Any]:
    """Every report of both rounds, and what the collector makes of them."""
    transcript = run_two_rounds(owned_ties(graph), plan, seed.next_stream())
    return {
        "pair bits": _all_bits(transcript.pairs, graph.size),
        "later degrees": transcript.later_degrees,
        "weights": transcript.weights.levels,
        "counts": transcript.counts,
        "loads": transcript.loads,
        "estimate": transcript.estimate(),
    }


def round_two_share(plan: TwoRoundPlan) -> Fraction:
    """The part of ε that the reports of round 2 claim, whatever the collector says."""
    return plan.count_noise.epsilon + plan.load_epsilon


def replies_to_lies(
    plan: TwoRoundPlan, claimed: Bools, graph: Graph, seed: InsecureSeed
) -> dict[str, Any]:
    """The reports of round 2, if the collector passes off ``claimed`` as the noisy graph."""
    rows = np.zeros((graph.size, 64), dtype=np.uint8)
    rows[:, : (graph.size + 7) // 8] = np.packbits(claimed, axis=1, bitorder="little")
    weights = np.full(graph.size, FULL_WEIGHT, dtype=np.uint8)
    briefing = Briefing(weights, np.zeros(graph.size, np.int64), StoredBits(rows.view(np.uint64)))
    counts, loads = randomize_counts(0, owned_ties(graph), plan, briefing, seed.next_stream())
    return {"counts": counts, "loads": loads}


def _all_bits(pairs: PairBits, size: int) -> Bools:
    later, earlier = np.tril_indices(size, -1)
    return pairs.bits(later << 32 | earlier)


def _bits(words: Words) -> Any:
    """Packed bits one by one or, if there are many, each word's count and its bytes."""
    if len(words) > _MOST_WORDS_AS_BITS:
        return {"set bits": np.bitwise_count(words), "bytes": words.view(np.uint8)}
    return np.unpackbits(words.view(np.uint8), bitorder="little")
