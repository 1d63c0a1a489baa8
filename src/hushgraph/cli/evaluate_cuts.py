"""`hushgraph evaluate cuts`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hushgraph.cli import evaluate
from hushgraph.cli.answers import GroupColumn, check_output
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.output import JsonFlag
from hushgraph.cli.tables import CsvFlag, Rows, print_table
from hushgraph.errors import printable

_SECTIONS = [
    ("set size", "rmse", "RMSE on random sets", "s="),
    ("queries", "worst", "Worst error over k random sets of 10 nodes", "k="),
    ("rate", "rmse", "RMSE on random sets of 10 nodes, by sparsification rate", ""),
    ("rate", "seconds", "Seconds, by sparsification rate", ""),
    ("nodes", "seconds", "Seconds on random subgraphs", "n="),
    ("ties", "seconds", "Seconds on random shares of the ties", "m="),
    ("tiny graph", "rmse", "RMSE over all cuts among the busiest few nodes", "n="),
]


@reads_graph(optional=True)
def cuts(
    source: GraphInput,
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Labels and groups: random sets alone can mislead."),
    ] = None,
    group_column: GroupColumn = None,
    size: evaluate.Size = None,
    mean_degree: evaluate.MeanDegree = 20,
    clustering: evaluate.Clustering = 0.2,
    epsilon: Annotated[float, typer.Option(help="The ε of every method.")] = 1.0,
    delta: Annotated[float, typer.Option(help="The δ of the methods that need one.")] = 1e-6,
    method: Annotated[
        list[str] | None, typer.Option(help="Repeat for several.  [default: all]")
    ] = None,
    rows: Annotated[int, typer.Option(help="The rows of the jl methods.")] = 1000,
    trials: evaluate.Trials = 5,
    seed: evaluate.Seed = 0,
    plot: evaluate.PlotFile = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare every way to publish cuts."""
    from hushgraph.evaluation.cuts import CONTESTANTS, compare_cuts

    check_output(as_csv, as_json, plot, overwrite=True)
    assigned = source.read_groups(groups, group_column) if groups else None
    if assigned and source.graph and not source.nodes and size is None:
        graph = source.load_for_cuts(assigned)
    else:
        graph = evaluate.graph_or_lookalike(source, size, mean_degree, clustering)
    result = compare_cuts(
        graph,
        epsilon=epsilon,
        delta=delta,
        groups=assigned,
        methods=list(dict.fromkeys(method or CONTESTANTS)),
        rows=rows,
        trials=trials,
        seed=seed,
    )
    name = printable(source.graph.name) if source.graph else "A look-alike"
    title = (
        f"{name}: {graph.size:,} nodes, "
        f"{graph.edge_count:,} ties; ε={epsilon:g}, δ={delta:g}, {rows:,} rows, {trials} trials"
    )
    if as_csv or as_json:
        evaluate.print_rows(result.rows, {}, as_csv, as_json)
    else:
        print(title)
        _print_sections(result.rows)
        print(f"\n{evaluate.NOTICE}")
    for name, reason in result.skipped.items():
        typer.echo(f"Left out on the whole graph: {name}. {reason}", err=True)
    if plot:
        from hushgraph.plots.cut_comparison import comparison_plot

        comparison_plot(result.rows, title).savefig(plot)


def _print_sections(rows: Rows) -> None:
    names = {
        "method": "method",
        "rmse": "RMSE on the groups",
        "seconds": "seconds",
        "bytes": "bytes",
    }
    print()
    print_table(
        [{names[key]: row[key] for key in names} for row in rows if row["experiment"] == "release"]
    )
    for experiment, key, heading, prefix in _SECTIONS:
        lines: dict[str, dict[str, Any]] = {}
        for row in rows:
            if row["experiment"] == experiment:
                column = f"{prefix}{row['x']:,}" if prefix else f"1/{1 / row['x']:g}"
                lines.setdefault(row["method"], {"method": row["method"]})[column] = row[key]
        if lines:
            print(f"\n{heading}")
            print_table(list(lines.values()))
