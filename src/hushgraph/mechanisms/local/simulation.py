"""Run a local protocol in a process that holds the whole graph, and plays every part."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.local.protocol import (
    Collector,
    Contacts,
    LocalProtocol,
    Randomizer,
    Reports,
)
from hushgraph.mechanisms.plans import Plan, counting_bytes
from hushgraph.privacy.guarantee import Model
from hushgraph.privacy.jobs import Job
from hushgraph.system.workers import thread_count

Result = TypeVar("Result")

_BYTES_A_NODE, _SCRATCH_A_NODE = 270, 1400


@dataclass
class Simulation(Collector):
    """Answers each round by running its randomizers on everyone."""

    _contacts: Contacts
    _everyone: Bools

    is_simulated = True

    @classmethod
    def of(cls, protocol: LocalProtocol[Any], graph: Graph, job: Job) -> Self:
        """Get ready to run a protocol."""
        size, in_order = graph.size, not protocol.needs_hash_order
        positions = np.arange(size, dtype=np.int32) if in_order else graph.roster.positions
        contacts = Contacts(graph, positions, range(size), in_order)
        return cls(graph.roster, protocol.rounds, job, contacts, np.ones(size, dtype=bool))

    def answer(self, round: int, told: list[tuple[Randomizer, Any]]) -> tuple[Reports, Bools]:
        reports: Reports = {}
        for part, broadcast in told:
            reports |= part.simulate(self._contacts, broadcast, self.job)
        return reports, self._everyone


def simulated(
    protocol: LocalProtocol[Result], model: Model = Model.LOCAL, **fields: Any
) -> Plan[Result]:
    """The plan of running a protocol here. A trusted holder may run one too."""
    fields.setdefault("memory", partial(counting_bytes, a_node=_BYTES_A_NODE))
    return Plan(
        protocol.cost,
        lambda graph, job: protocol.collect(Simulation.of(protocol, graph, job)),
        model=model,
        traffic=protocol.traffic if model is Model.LOCAL else None,
        **fields,
    )


def second_round_bytes(pair_bytes: float, most_a_thread: float, graph: Graph) -> float:
    """The memory of a protocol that reads the pair bits again, in scratch space on each thread."""
    scratch = thread_count() * min(_SCRATCH_A_NODE * graph.size, most_a_thread)
    return counting_bytes(graph, _BYTES_A_NODE) + pair_bytes + scratch


def checked_rounds(rounds: int | None, usual: int) -> int:
    """The number of rounds that was asked for, or else the usual one."""
    if rounds not in (None, 1, 2):
        raise InputError(f"rounds must be 1 or 2, not {rounds!r}.")
    return rounds or usual
