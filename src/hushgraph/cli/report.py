"""`hushgraph report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hushgraph.cli.answers import GroupColumn, OverwriteFlag
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.group_tables import GroupsFile, expect_table
from hushgraph.cli.options import Epsilon, LedgerFile, MaxDegree, MaxWeight, ProtectOption
from hushgraph.cli.output import JsonFlag, print_fields, print_json

if TYPE_CHECKING:
    from hushgraph.results.report import Report


@reads_graph(nodes=False)
def report(
    source: GraphInput,
    groups: GroupsFile,
    epsilon: Epsilon,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the page.")],
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    max_weight: MaxWeight = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SECTION",
            help="Leave out network or degrees, for more ε on the rest. Repeatable.",
        ),
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare with an earlier report's page, or its JSON."),
    ] = None,
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Network report",
    period: Annotated[
        str | None,
        typer.Option(help="The time covered, in your words.  [default: from --since and --until]"),
    ] = None,
    tie_means: Annotated[str | None, typer.Option(help="What a tie is, in your words.")] = None,
    group_column: GroupColumn = None,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish one web page on the groups and the whole network."""
    from hushgraph.cli.delivery import Delivery
    from hushgraph.mechanisms.report.plans import report as make_report
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.system.writing import check_destination

    exact_epsilon(epsilon)
    check_destination(out, overwrite, inputs=[source.graph, groups, previous, ledger])
    with Delivery(ledger, out, overwrite) as delivery:
        assigned = source.read_groups(groups, group_column)
        graph = source.load_for_cuts(assigned, max_weight, direction=True)
        expect_table(delivery, assigned, a_cell=600)
        made = make_report(
            graph,
            assigned,
            epsilon=epsilon,
            protect=protect,
            max_degree=max_degree,
            max_weight=max_weight,
            without=",".join(without) if without else (),
            previous=previous,
            title=title,
            period=period,
            tie_means=tie_means,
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
        split = ", ".join(f"{part} ε={share:.3g}" for part, share in made.split.items())
        fields = {"file": path, "privacy": made.privacy, "split": split}
        if made.merged:
            fields["merged"] = f"{len(made.merged):,} groups, as {made.table.groups[-1]!r}"
        if made.earlier:
            clear = sum(change.clear for change in made.changes.values())
            fields["changed"] = f"{clear:,} of {len(made.changes):,} figures"
        print_fields(fields)
