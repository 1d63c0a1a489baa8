"""All that an observer sees of a release, a protocol or a study, in a form that can be audited."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hushgraph.arrays import Bools
from hushgraph.auditing.cases import EPSILON, Case
from hushgraph.auditing.neighbours import FIRST, SECOND, Pair
from hushgraph.auditing.outputs import published, unpacked
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.pair_bits import DerivedBits
from hushgraph.mechanisms.local.protocol import Contacts, LocalProtocol, Randomizer, Reports
from hushgraph.mechanisms.local.simulation import Simulation
from hushgraph.mechanisms.synthetic.measurements import Measurements
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import Protect
from hushgraph.results.releases.base import Release
from hushgraph.study.protocols import Wire
from hushgraph.study.split.figures import draw_noise, plan_figures
from hushgraph.study.split.rehearsal import exact_numbers


def whole_release(release: Release) -> dict[str, Any]:
    """A release's parameters, arrays and size, and its answers about the tie."""
    answers = [release.cut([FIRST], [SECOND]), *release.cuts([[FIRST], [SECOND]])]
    return {
        **published(release),
        "answers": [answer.value for answer in answers],
        "std_errors": [answer.std_error for answer in answers],
    }


def transcript(name: str, pair: Pair, protocol: LocalProtocol[Any]) -> Case:
    """Audit every report of a simulation, and what the collector makes of them."""

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        recorder = _Recorder.of(protocol, graph, Job(seed.next_stream(), NO_GUARANTEE))
        return {"result": protocol.collect(recorder), **recorder.seen}

    return Case(name, pair, observe, float(protocol.cost.epsilon))


def replies(name: str, pair: Pair, randomizer: Randomizer, lie: Callable[[int], bytes]) -> Case:
    """Audit the reports of the first node and the last, if each position is told its ``lie``."""

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        job, sent = Job(seed.next_stream(), NO_GUARANTEE), {}
        for end, (position, tied) in _ends(graph).items():
            told = randomizer.decode_broadcast(lie(position), position)
            sent[end] = randomizer.randomize(Contacts.of_device(position, tied), told, job)
        return sent

    return Case(name, pair, observe, float(randomizer.epsilon))


def uploads(name: str, pair: Pair, wire: Wire, byte: bytes) -> Case:
    """Audit the bytes that the first node and the last send, if a broadcast repeats one byte."""

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        sent = {}
        for round, parts in enumerate(wire.protocol.rounds, 1):
            for end, (position, tied) in _ends(graph).items():
                lie = byte * wire.broadcast_size(round, position)
                report = wire.randomize(round, position, tied, lie, seed.next_stream())
                # Any pair bits come first, and then the numbers.
                layout = np.dtype([field[:2] for part in parts for field in part.fields(position)])
                numbers = report[len(report) - layout.itemsize :]
                values = np.frombuffer(numbers, layout).item() if numbers else ()
                sent[f"{end}, round {round}"] = {
                    "bytes": report,
                    **dict(zip(layout.names or (), values, strict=True)),
                }
        return sent

    return Case(name, pair, observe, float(wire.protocol.cost.epsilon))


def opened(statistic: str, protect: Protect, pair: Pair, groups: int = 0) -> Case:
    """Audit what a cheating server learns from helpers: the figures, and one helper's noise.

    The bound on contacts is the largest degree, so that the pair is as hard as any.
    """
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


def measurements(
    name: str, pair: Pair, measuring: Callable[..., Measurements], protect: Protect = "tie"
) -> Case:
    """Audit what `synthesize` measures. A graph is drawn from that alone, so it shows no more."""
    epsilon = 3

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        found = measuring(graph, Fraction(epsilon), Job(seed.next_stream(), NO_GUARANTEE))
        estimates = found.ties, found.triangles, found.clustering, found.assortativity
        return {
            "together": float(found.blocks[FIRST] == found.blocks[SECOND]),
            "blocks": found.blocks,
            "sequence": found.degrees,
            "degrees": found.node_degrees.values if found.node_degrees else None,
            "table": found.table.values[:2, :2],
            "weights": found.weights.counts[:, -2:] if found.weights else None,
            "weight_sums": found.weight_sums.values if found.weight_sums else None,
            "figures": [[one.value, one.std_error] for one in estimates if one],
        }

    return Case(name, pair, observe, epsilon, protect=protect)


@dataclass
class _Recorder(Simulation):
    seen: dict[str, Any] = field(default_factory=dict)

    def answer(self, round: int, told: list[tuple[Randomizer, Any]]) -> tuple[Reports, Bools]:
        reports, answered = super().answer(round, told)
        for name, values in reports.items():
            if isinstance(values, NoisyGraph):
                values = unpacked(values.bands[0].words[:, 0])  # with their padding
            elif isinstance(values, DerivedBits):
                later, earlier = np.tril_indices(len(answered), -1)
                values = values.bits(later << 32 | earlier, np.arange(len(answered)))
            self.seen[f"{name}, round {round}"] = values
        return reports, answered


def _ends(graph: Graph) -> dict[str, tuple[int, Bools]]:
    ties = np.zeros((graph.size, graph.size), dtype=bool)
    ties[graph.roster.positions[graph.low], graph.roster.positions[graph.high]] = True
    ties |= ties.T
    return {"first": (0, ties[0]), "last": (graph.size - 1, ties[-1])}
