"""`hushgraph report`."""

from pathlib import Path
from typing import Annotated

import typer

from hushgraph.cli.answers import GroupColumn, OverwriteFlag
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import Epsilon, LedgerFile, open_ledger
from hushgraph.cli.output import JsonFlag, print_fields, print_json


@reads_graph(nodes=False)
def report(
    source: GraphInput,
    groups: Annotated[
        Path, typer.Option(metavar="FILE", help="Each person's label and group. It is the roster.")
    ],
    epsilon: Epsilon,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the page.")],
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Network report",
    group_column: GroupColumn = None,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish one web page on the network and its groups."""
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.statistics.report import report as make_report
    from hushgraph.writing import check_destination

    exact_epsilon(epsilon)
    check_destination(out, overwrite, inputs=[source.graph, groups, ledger])
    budget = open_ledger(ledger)
    assigned = source.read_groups(groups, group_column)
    graph = source.load_for_cuts(assigned)
    made = make_report(graph, assigned, epsilon=epsilon, title=title, ledger=budget)
    made.save(out, overwrite=overwrite)
    if as_json:
        print_json({"file": str(out), **made.to_dict()})
    else:
        split = ", ".join(f"{part} ε={share:g}" for part, share in made.split.items())
        print_fields({"file": out, "privacy": made.privacy, "split": split})
