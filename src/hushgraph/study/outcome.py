"""A finished study's result, what each figure is about, and the figures for the whole roster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hushgraph.mechanisms.summary.one_round import Grouping
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Summary
from hushgraph.results.survey import Survey
from hushgraph.roster import Roster
from hushgraph.study.protocols import Sent, protocol_for
from hushgraph.study.scaling import scaled_to_roster
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.terms import Terms

ASSUMPTION = "those who answered are a random sample of the roster"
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
            scaled = scaled_to_roster(wire, rounds, figures, grouping)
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
        effect = "get no value" if statistic == "core_numbers" else "widen the interval"
        left = f"; the {self.left:,} who left before round {self.terms.rounds} {effect}"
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
