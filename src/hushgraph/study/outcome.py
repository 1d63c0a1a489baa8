"""A finished study's result, what each figure is about, and the figures for the whole roster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hushgraph.mechanisms.cycles.server import estimate_from_bits
from hushgraph.mechanisms.local.absentees import (
    scale_up,
    spread_of_absent_hubs,
    spread_of_cycles,
    spread_of_shares,
)
from hushgraph.mechanisms.local.noisy_graph import among
from hushgraph.mechanisms.summary.one_round import Grouping, Lists
from hushgraph.mechanisms.triangles.one_round_estimator import estimate_variance
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Summary
from hushgraph.results.survey import Survey
from hushgraph.roster import Roster
from hushgraph.study.protocols import BY_NAME, Sent, Wire, protocol_for
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.terms import Terms

ASSUMPTION = "those who answered are a random sample of the roster"
_PEOPLE_IN = {"edges": 2, "stars": 3, "triangles": 3, "four_cycles": 4}
_OF_OWN_LISTS = ("edges", "stars", "degrees", "degree_distribution", "table")


@dataclass(frozen=True)
class Outcome:
    """All that a study publishes."""

    terms: Terms
    result: Any
    answered: int
    left: int
    """Of those who answered round 1, how many did not answer the last round."""
    scaled: Survey | None
    """The counts on the whole roster under the `ASSUMPTION`, if anyone is absent."""
    title: str = ""
    invalid: int | None = None
    """With helpers, how many reports failed their checks. They don't count as answers."""

    @classmethod
    def of(
        cls,
        terms: Terms,
        rounds: Sequence[Sent],
        roster: Roster,
        grouping: Grouping,
        title: str = "",
    ) -> Outcome:
        """Estimate from the reports."""
        wire, answered = protocol_for(terms, grouping), len(rounds[0])
        result, scaled = wire.estimate(rounds, roster), None
        figures = _as_survey(terms, result).figures
        if figures and answered < terms.size:
            scaled = _scaled_to_roster(wire, rounds, figures, grouping)
        return cls(terms, result, answered, answered - len(rounds[-1]), scaled, title)

    @property
    def survey(self) -> Survey:
        """The result's numbers, table and distribution, whichever its statistic."""
        return _as_survey(self.terms, self.result)

    @property
    def scope(self) -> str:
        """Whose graph the result estimates, in words."""
        size, statistic = self.terms.size, self.terms.statistic
        who = f"all {size:,} participants"
        if self.answered < size:
            who = f"the {self.answered:,} of {size:,} participants who answered round 1"
        if isinstance(self.terms, SplitTerms):
            who = who.replace("answered round 1", "sent a valid report")
            invalid = f" ({self.invalid:,} more sent an invalid one)" if self.invalid else ""
            ties = "the mutual ties" + " and nominations" * ("nominations" in self.terms.figures)
            return f"{ties} among {who}{invalid}"
        lists = f"the contacts named by {who}"
        if statistic in _OF_OWN_LISTS:
            return lists + ", each of which counts as half a tie" * (statistic == "edges")
        if (statistic, self.terms.rounds) == ("summary", 1):
            return lists + ", and the triangles among those who answered" * (self.answered < size)
        left = f"; {self.left:,} left before round {self.terms.rounds}"
        left += ", which widens the interval" * (statistic not in BY_NAME)
        return f"the ties among {who}{left if self.left else ''}"

    @property
    def assumption(self) -> str:
        """What the scaled figures rest on, in words."""
        return ASSUMPTION + " and, for the table, of each group" * bool(self.terms.groups)

    def to_dict(self) -> dict[str, Any]:
        """The result and what it is about, for JSON."""
        terms = self.terms
        fields = {"statistic": terms.statistic, **self.result.to_dict(), "rounds": terms.rounds}
        fields |= {"graph": self.scope, "participants": terms.size}
        fields |= {"answered": self.answered, "left": self.left}
        if isinstance(terms, SplitTerms):
            fields |= {"invalid": self.invalid, "max_contacts": terms.max_contacts}
        if self.scaled:
            whole = self.scaled.figures.get(terms.statistic, self.scaled)
            fields["scaled"] = {"assumption": self.assumption, **whole.to_dict()}
        return fields

    def html(self) -> str:
        """One self-contained page, with no script and no outside link."""
        from hushgraph.display.pages import study_page

        return study_page(self)


def _as_survey(terms: Terms, result: Any) -> Survey:
    match result:
        case Survey():
            return result
        case Summary():
            return Survey(result.estimates(), None, result.degree_distribution)
        case Estimate():
            return Survey({terms.statistic: result})
    return Survey({}, None, result if isinstance(result, DegreeDistribution) else None)


def _scaled_to_roster(
    wire: Wire, rounds: Sequence[Sent], figures: Mapping[str, Estimate], grouping: Grouping
) -> Survey:
    """Scale the counts among ``figures``, and any table, as `local/absentees.py` explains."""
    parts: list[Any] = [part for round in wire.protocol.rounds for part in round]
    reports, answered = {}, len(rounds[0])
    for round, sent in enumerate(rounds, 1):
        reports.update(wire.decode(round, sent))
    present, lists = np.isin(np.arange(wire.size), list(rounds[0])), None
    if (counts := reports.get("named", reports.get("degree"))) is not None:
        privacy = next(iter(figures.values())).privacy
        lists = Lists(np.column_stack([counts]), parts[-1].noise, present, grouping, privacy)

    left = ~np.isin(sorted(rounds[0]), list(rounds[-1]))
    # Those who left sent no share, and are taken to differ at least as much as those who stayed.
    with_leavers = answered / max(len(rounds[-1]), 1)

    def of_leavers(figure: Estimate, order: int) -> float:
        if not left.any() or answered <= order:
            return 0.0
        noisy, response = among(reports["bits"], present), parts[0].response
        if order == 3:
            noise = estimate_variance(noisy, response)
        else:
            noise = estimate_from_bits(noisy, response).variance
        mean = order * figure.value / answered
        return spread_of_cycles(noisy, response, order, noise, left, mean)

    def scale(name: str, figure: Estimate) -> Estimate:
        order, noise = _PEOPLE_IN[name], figure.std_error**2
        if lists and name in ("edges", "stars"):
            if len(rounds) == 1:
                return lists.scaled(name)
            shares, total = lists.shares(name)
            spread = spread_of_shares(shares, total.variance, order) * with_leavers
        elif len(rounds) == 2:
            of_stayers = spread_of_shares(reports["count"], noise, order)
            spread = max(of_stayers * with_leavers, of_stayers + of_leavers(figure, order))
        else:
            noisy, response = among(reports["bits"], present), parts[0].response
            # A summary's error also holds the lot between two lists, which is no noise.
            noise = estimate_variance(noisy, response) if lists else noise
            spread = spread_of_cycles(noisy, response, order, noise)
        if name == "triangles":
            spread += spread_of_absent_hubs(reports["bits"], present, parts[0].response)
        return scale_up(figure, spread, order, answered, wire.size)

    scaled = {name: scale(name, figures[name]) for name in figures if name in _PEOPLE_IN}
    return Survey(scaled, lists.table(scaled=True) if lists else None)
