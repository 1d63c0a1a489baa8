"""`hushgraph report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hushgraph.cli.answers import GroupColumn, OverwriteFlag, expect_table
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import Epsilon, LedgerFile, MaxDegree, ProtectOption
from hushgraph.cli.output import JsonFlag, print_fields, print_json

if TYPE_CHECKING:
    from hushgraph.results.report import Report


@reads_graph(nodes=False)
def report(
    source: GraphInput,
    groups: Annotated[
        Path, typer.Option(metavar="FILE", help="Each person's label and group. It is the roster.")
    ],
    epsilon: Epsilon,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the page.")],
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Network report",
    group_column: GroupColumn = None,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish one web page on the network and its groups."""
    from hushgraph.cli.delivery import Delivery
    from hushgraph.mechanisms.summary.statistics import report as make_report
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.system.writing import check_destination

    exact_epsilon(epsilon)
    check_destination(out, overwrite, inputs=[source.graph, groups, ledger])
    with Delivery(ledger, out, overwrite) as delivery:
        assigned = source.read_groups(groups, group_column)
        graph = source.load_for_cuts(assigned)
        expect_table(delivery, assigned)
        made = make_report(
            graph,
            assigned,
            epsilon=epsilon,
            protect=protect,
            max_degree=max_degree,
            title=title,
            ledger=delivery,
        )
        delivery.hand_over(
            made,
            lambda file: file.write(made.html().encode()),
            lambda path: _show(made, path, as_json),
        )


def _show(made: "Report", path: Path | None, as_json: bool) -> None:
    if as_json:
        print_json({"file": str(path), **made.to_dict()})
    else:
        split = ", ".join(f"{part} ε={share:g}" for part, share in made.split.items())
        print_fields({"file": path, "privacy": made.privacy, "split": split})
