"""What a cheating server of a study with helpers learns: the figures, and one helper's noise."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import EPSILON, Case
from hushgraph.auditing.person_pairs import hub_of_clique
from hushgraph.graph.model import Graph
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import Protect
from hushgraph.study.split.figures import draw_noise, plan_figures
from hushgraph.study.split.rehearsal import exact_numbers


def _opened(statistic: str, protect: Protect, pair: neighbours.Pair, groups: int = 0) -> Case:
    """The bound on contacts is the largest degree, so that the pair is as hard as any."""
    epsilon = EPSILON if statistic == "triangles" else 3 * EPSILON
    most = max(int(graph.degrees.max()) for graph in pair)
    figures = plan_figures(statistic, epsilon, protect, most, groups)

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        names = np.zeros((graph.size, graph.size))
        names[graph.low, graph.high] = names[graph.high, graph.low] = 1
        members = np.arange(graph.size) % max(groups, 1)
        exact = exact_numbers(figures, csr_array(names), members, groups)
        return exact + draw_noise(figures, seed.next_stream())

    return Case(
        f"Participant/helpers/{statistic}/{protect}", pair, observe, float(epsilon), protect=protect
    )


HELPER_CASES = [
    _opened("triangles", "tie", neighbours.shared_neighbours(4)),
    _opened("summary", "tie", neighbours.shared_neighbours(4), groups=2),
    _opened("triangles", "person", hub_of_clique(5)),
]
