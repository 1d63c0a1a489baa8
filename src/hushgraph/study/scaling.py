"""Each protocol's counts on the whole roster; `mechanisms/local/absentees.py` has the method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.mechanisms.local.absentees import (
    scale_up,
    spread_of_absent_hubs,
    spread_of_cycles,
    spread_of_shares,
)
from hushgraph.mechanisms.local.noisy_graph import among
from hushgraph.mechanisms.summary.one_round import Grouping, Lists
from hushgraph.mechanisms.triangles.one_round_estimator import estimate_variance
from hushgraph.results.estimate import Estimate
from hushgraph.results.survey import Survey
from hushgraph.study.protocols import Sent, Wire

_PEOPLE_IN = {"edges": 2, "stars": 3, "triangles": 3, "four_cycles": 4}


def scaled_to_roster(
    wire: Wire, rounds: Sequence[Sent], figures: Mapping[str, Estimate], grouping: Grouping
) -> Survey:
    """Scale the counts among ``figures``, and the table if there is one."""
    parts: list[Any] = [part for round in wire.protocol.rounds for part in round]
    reports, answered = {}, len(rounds[0])
    for round, sent in enumerate(rounds, 1):
        reports.update(wire.decode(round, sent))
    present, lists = np.isin(np.arange(wire.size), list(rounds[0])), None
    if (counts := reports.get("named", reports.get("degree"))) is not None:
        privacy = next(iter(figures.values())).privacy
        lists = Lists(np.column_stack([counts]), parts[-1].noise, present, grouping, privacy)

    def scale(name: str, figure: Estimate) -> Estimate:
        order, noise = _PEOPLE_IN[name], figure.std_error**2
        if lists and name in ("edges", "stars"):
            if len(rounds) == 1:
                return lists.scaled(name)
            shares, total = lists.shares(name)
            spread = spread_of_shares(shares, total.variance, order)
        elif len(rounds) == 2:
            spread = spread_of_shares(reports["count"], noise, order)
        else:
            noisy, response = among(reports["bits"], present), parts[0].response
            # A summary's error also holds the lot between two lists, which is no noise.
            noise = estimate_variance(noisy, response) if lists else noise
            spread = spread_of_cycles(noisy, response, order, noise)
        # Those who left sent no share, and are taken to differ as much as those who stayed.
        spread *= answered / max(len(rounds[-1]), 1)
        if name == "triangles":
            spread += spread_of_absent_hubs(reports["bits"], present, parts[0].response)
        return scale_up(figure, spread, order, answered, wire.size)

    scaled = {name: scale(name, figures[name]) for name in figures if name in _PEOPLE_IN}
    return Survey(scaled, lists.table(scaled=True) if lists else None)
