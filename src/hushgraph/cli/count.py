"""`hushgraph count`."""

from typing import Annotated, Literal

import typer

from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import Epsilon, LedgerFile, MaxDownload, open_ledger
from hushgraph.cli.output import JsonFlag, print_estimate


@reads_graph()
def count(
    statistic: Annotated[Literal["triangles"], typer.Argument(metavar="STATISTIC")],
    source: GraphInput,
    epsilon: Epsilon,
    model: Annotated[
        Literal["central", "local"],
        typer.Option(help="central: you hold the graph. local: each person adds their own noise."),
    ] = "central",
    rounds: Annotated[
        int | None, typer.Option(help="1 or 2 (the default), in the local model.")
    ] = None,
    max_download: MaxDownload = None,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish a count, with its error."""
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.statistics.triangles import triangles

    exact_epsilon(epsilon)
    budget = open_ledger(ledger)
    estimate = triangles(
        source.load(),
        epsilon=epsilon,
        model=model,
        rounds=rounds,
        max_download=max_download,
        ledger=budget,
    )
    print_estimate(statistic, estimate, as_json=as_json)
