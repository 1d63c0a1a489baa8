"""All that an observer sees of a release or of a local protocol, in a form that can be audited."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.auditing.neighbours import FIRST, SECOND
from hushgraph.auditing.outputs import published, unpacked
from hushgraph.cuts.releases.base import Release
from hushgraph.graph.model import Graph
from hushgraph.kernels.sampling import sample_starts
from hushgraph.local.briefing import Briefing, PairBits, PairSample
from hushgraph.local.estimators.one_round import estimate_triangles, estimate_variance
from hushgraph.local.plan import FULL_WEIGHT, TwoRoundPlan
from hushgraph.local.randomizers.triangle_counts import randomize_counts
from hushgraph.local.runs.one_round import collect_pairs, owned_ties
from hushgraph.local.runs.two_rounds import run_two_rounds
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import InsecureSeed


def whole_release(release: Release) -> dict[str, Any]:
    """A release's parameters, arrays and size, and its answers about the tie."""
    answers = [release.cut([FIRST], [SECOND]), *release.cuts([[FIRST], [SECOND]])]
    return {
        **published(release),
        "answers": [answer.value for answer in answers],
        "std_errors": [answer.std_error for answer in answers],
    }


def one_round_reports(epsilon: Fraction, graph: Graph, seed: InsecureSeed) -> dict[str, Any]:
    """Every node's pair bits, padding included, and what the collector makes of them."""
    response = RandomizedResponse.at(epsilon)
    noisy = collect_pairs(owned_ties(graph), response, seed.next_stream())
    return {
        "pair bits": unpacked(noisy.bands[0].words[:, 0]),
        "estimate": [estimate_triangles(noisy, response), estimate_variance(noisy, response)],
    }


class LoosePlan(TwoRoundPlan):
    """The plan of a very large roster, at a size that can be audited."""

    @property
    def has_tight_bounds(self) -> bool:
        """Never."""
        return False


def two_round_reports(plan: TwoRoundPlan, graph: Graph, seed: InsecureSeed) -> dict[str, Any]:
    """Every report of both rounds, and what the collector makes of them."""
    transcript = run_two_rounds(owned_ties(graph), plan, seed.next_stream())
    return {
        "pair bits": _all_bits(transcript.pairs, graph.size),
        "counts": transcript.counts,
        "loads": transcript.loads,
        "estimate": transcript.estimate(),
    }


def reply_to_lie(plan: TwoRoundPlan, told: int, graph: Graph, seed: InsecureSeed) -> dict[str, Any]:
    """The last node's reply in round 2, if each byte of its noisy pairs is ``told``."""
    last = graph.size - 1
    stride = int(plan.strides(np.array([last]))[0])
    content = np.full(sample_starts(last, stride, 0)[-1], told, dtype=np.uint8)
    weights = np.full(graph.size, FULL_WEIGHT, dtype=np.uint8)
    briefing = Briefing(weights, np.zeros(1, np.int64), PairSample(last, stride, 0, content))
    owned = owned_ties(graph).block(last, graph.size)
    count, load = randomize_counts(last, owned, plan, briefing, seed.next_stream())
    return {"count": count, "load": load}


def _all_bits(pairs: PairBits, size: int) -> Bools:
    later, earlier = np.tril_indices(size, -1)
    return pairs.bits(later << 32 | earlier, np.arange(size))
