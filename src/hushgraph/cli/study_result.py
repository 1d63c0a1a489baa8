"""How a study's result is printed."""

from typing import Any

from hushgraph.cli.count import show_result
from hushgraph.cli.output import print_json
from hushgraph.cli.summary import print_summary
from hushgraph.cli.tables import print_table
from hushgraph.errors import printable
from hushgraph.mechanisms.catalog import listed
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Summary
from hushgraph.results.survey import Survey
from hushgraph.study.outcome import Outcome

_SHOWN_AS = {"stars": "2-stars", "four_cycles": "4-cycles", "nominations_table": "table"}


def print_outcome(outcome: Outcome, as_json: bool, **more: Any) -> None:
    """Print the result, what it is about, and its counts on the whole roster."""
    if as_json:
        print_json(outcome.to_dict() | more)
        return
    result = outcome.result
    if isinstance(result, Summary):
        print_summary(result, as_json=False)
    elif isinstance(result, Survey):
        _print_survey(result)
        print(f"\nPrivacy: {result.privacy}")
    else:
        show_result(listed([outcome.terms.statistic]), result, None, as_json=False)
    print(f"\nThis is about {outcome.scope}.")
    if outcome.scaled:
        print(f"\nScaled to all {outcome.terms.size:,}, if {outcome.assumption}:\n")
        _print_survey(outcome.scaled)


def shown_as(name: str) -> str:
    """A figure's name, for people."""
    return _SHOWN_AS.get(name, name.replace("_", " "))


def _print_survey(survey: Survey) -> None:
    figures = survey.figures.items()
    print_table([{"statistic": shown_as(name), **_columns(figure)} for name, figure in figures])
    if distribution := survey.degree_distribution:
        print()
        print_table(
            [
                {"names": f"{a:,} to {b - 1:,}" if b - a > 1 else f"{a:,}"}
                | {"people": distribution.values[a:b].sum()}
                for a, b in distribution.doubling_ranges()
            ]
        )
    for link, table in (("names", survey.table), ("mutual ties with", survey.mutual_table)):
        if table:
            print()
            cells = table.cells()
            print_table([{"group": str(a), link: str(b), **_columns(cell)} for a, b, cell in cells])
    for part in [*survey.figures.values(), survey.table]:
        if part and part.note:
            print(f"\n{printable(part.note)}")


def _columns(figure: Estimate) -> dict[str, str]:
    interval = figure.to_dict()["interval"]
    return {
        "value": figure.format(figure.value),
        "standard error": figure.format(figure.std_error) if interval else "unknown",
        "95% interval": " to ".join(map(figure.format, interval or ())),
    }
