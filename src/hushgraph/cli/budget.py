"""`hushgraph budget create` and `show`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.cli.tables import print_table

if TYPE_CHECKING:
    from hushgraph.privacy.guarantee import Cost

app = typer.Typer(help="Keep a privacy budget that refuses to be overspent.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help="The ledger's file.")]


@app.command()
def create(
    file: File,
    epsilon: Annotated[float, typer.Option(help="All that may ever be spent on the graph.")],
    delta: Annotated[float, typer.Option(help="Likewise, for the methods that need δ.")] = 0.0,
    protect: Annotated[
        Literal["tie", "person"],
        typer.Option(help="person: refuse every spend that would protect only each tie."),
    ] = "tie",
    as_json: JsonFlag = False,
) -> None:
    """Start a budget. Pass its file to the other commands as --ledger."""
    from hushgraph.privacy.ledger import Ledger

    Ledger.create(file, epsilon=epsilon, delta=delta, protect=protect)
    show(file, as_json=as_json)


@app.command()
def show(
    file: File,
    in_words: Annotated[
        bool, typer.Option("--statement", help="Print it in plain words, for an impact assessment.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List each spend, and what is left."""
    from hushgraph.privacy.assessment import in_plain_words
    from hushgraph.privacy.ledger import Ledger

    statement = Ledger(file).statement()
    words = {"statement": in_plain_words(statement, date.today())} if in_words else {}
    sums = {"budget": statement.total, "spent": statement.spent, "remaining": statement.remaining}
    spends = [
        {"when": spend.time.isoformat(), "what": spend.what, **_floats(spend.cost)}
        for spend in statement.spends
    ]
    if as_json:
        amounts = {name: _floats(cost) for name, cost in sums.items()}
        print_json({**amounts, "protect": statement.protect, "spends": spends, **words})
        return
    if words:
        print(words["statement"], end="")
        return
    if spends:
        print_table(spends, {"epsilon": "g", "delta": "g"})
        print()
    print_fields({"protects": f"any one {statement.protect}", **sums})


def _floats(cost: "Cost") -> dict[str, float]:
    return {"epsilon": float(cost.epsilon), "delta": float(cost.delta)}
