"""A whole study in one process: a real collector, and a real participant for each node."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import neighbours
from hushgraph.privacy.guarantee import Amount
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.participant import Participant
from hushgraph.study.split.helper import Helper, init_helper
from hushgraph.study.split.pins import Pins
from hushgraph.study.store import Store
from hushgraph.system.workers import Workers

_ATTEMPTS = 5
_HELPERS = ("council", "university")


def demo_form(roster: Roster) -> Form:
    """The words of the demonstration's page."""
    return Form.checked(
        roster,
        names={label: f"Person {label}" for label in roster.texts},
        title="A demonstration",
        question="Whom do you know? Everyone here is made up, so type any number.",
    )


def participants_of(
    graph: Graph,
    invitations: Mapping[str, str],
    url: str,
    folder: Path,
    max_epsilon: Amount,
    statistic: str = "triangles",
    pins: Pins | None = None,
) -> list[Participant]:
    """Give each node its own contacts, its own invitation and its own state folder."""
    labels = graph.roster.texts
    starts, members = neighbours(graph.size, graph.low, graph.high)
    return [
        Participant(
            invitations[label],
            node=label,
            neighbors=[labels[other] for other in members[starts[index] : starts[index + 1]]],
            url=url,
            state=folder / str(index),
            max_epsilon=max_epsilon,
            statistic=statistic,
            helpers=pins.helpers if pins else None,
            max_contacts=pins.max_contacts if pins else None,
        )
        for index, label in enumerate(labels)
    ]


def answer_round(participants: Sequence[Participant], label: str, at_once: int = 32) -> None:
    """Let each participant do what is due."""

    def answer(participant: Participant) -> None:
        for attempt in range(_ATTEMPTS):
            time.sleep(attempt)
            if participant.sync() or participant.reachable:
                return
        raise InputError(f"{participant.status} Check that loopback connections are allowed.")

    Workers(at_once).run(answer, participants, label)


def demo_helpers(graph: Graph, folder: Path) -> Pins:
    """Make two helpers, and let everyone name all their contacts."""
    keys = tuple(str(init_helper(folder / name)) for name in _HELPERS)
    return Pins(keys, int(graph.degrees.max()))


def run_helpers(folder: Path, url: str, max_epsilon: Amount) -> None:
    """Let both compute with the collector."""
    helpers = [Helper(folder / name, url, max_epsilon) for name in _HELPERS]
    Workers(len(helpers)).run(Helper.run, helpers, "Computing")


def wait_for_the_last(folder: Path) -> None:
    """Wait until the study is over. Ctrl-C ends it without those who are missing."""
    with Store.open(folder) as store:
        try:
            while store.open_round():
                time.sleep(0.2)
        except KeyboardInterrupt:
            store.close()
