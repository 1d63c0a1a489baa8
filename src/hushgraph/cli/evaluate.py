"""`hushgraph evaluate`: the group, what its commands share, and the short ones."""

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hushgraph.cli.answers import GroupColumn, check_output
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import MaxDegree, ProtectOption
from hushgraph.cli.output import JsonFlag, print_json
from hushgraph.cli.synthesize import GroupsFile, MaxWeight, load_with_groups
from hushgraph.cli.tables import CsvFlag, Rows, print_csv, print_table
from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import CATALOG, listed

if TYPE_CHECKING:
    from hushgraph.graph.model import Graph

app = typer.Typer(
    help="Measure errors on a public or made-up graph, to choose ε.",
    no_args_is_help=True,
)

NOTICE = "Not for publication: these figures come from exact values, and protect no tie."

Size = Annotated[int | None, typer.Option(help="Instead of GRAPH: the nodes of a look-alike.")]
MeanDegree = Annotated[float, typer.Option(help="The look-alike's ties for each person.")]
Clustering = Annotated[float, typer.Option(help="The look-alike's transitivity, from 0 to 1.")]
Trials = Annotated[int, typer.Option(help="Runs for each figure.")]
Seed = Annotated[int, typer.Option(min=0, help="Makes the runs repeatable.")]
PlotFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw a plot, as PNG, SVG or PDF.")
]
_FORMATS = {
    "epsilon": "g",
    "relative_rmse": ".2%",
    "coverage": ".0%",
    "width": ".1f",
    "median_error": ".2%",
    "cap": ",.0f",
}


def graph_or_lookalike(
    source: GraphInput, size: int | None, mean_degree: float, clustering: float
) -> "Graph":
    """Read GRAPH, or generate a look-alike of --size nodes."""
    from hushgraph.evaluation.lookalike import lookalike

    if (source.graph is None) == (size is None):
        raise InputError("Give either a public GRAPH, or --size for a look-alike of your own.")
    if size is None:
        return source.load(default_public=True)
    return lookalike(size, mean_degree, clustering)


def print_rows(rows: Rows, formats: Mapping[str, str], as_csv: bool, as_json: bool) -> None:
    """Print measured rows, with the notice."""
    if as_json:
        print_json({"notice": NOTICE, "rows": rows})
    elif as_csv:
        print_csv(rows)
        print(NOTICE, file=sys.stderr)
    else:
        print_table(rows, formats)
        print(f"\n{NOTICE}")


def statistic_command(statistic: str) -> Callable[..., None]:
    """Make the command that evaluates one statistic."""

    @reads_graph(optional=True)
    def command(
        source: GraphInput,
        size: Size = None,
        mean_degree: MeanDegree = 20,
        clustering: Clustering = 0.2,
        epsilon: Annotated[
            list[float] | None, typer.Option(help="Repeat for several.  [default: 0.5, 1, 2]")
        ] = None,
        protect: ProtectOption = "tie",
        max_degree: MaxDegree = None,
        protocol: Annotated[
            list[str] | None,
            typer.Option(
                help="A name, or your own as module:object. Repeat for several.  [default: all]"
            ),
        ] = None,
        max_download: Annotated[
            list[int] | None,
            typer.Option(
                metavar="BYTES", help="Also try two rounds of triangles under this bound."
            ),
        ] = None,
        k: Annotated[int | None, typer.Option(help="For stars: their size.  [default: 2]")] = None,
        trials: Trials = 20,
        seed: Seed = 0,
        plot: PlotFile = None,
        as_csv: CsvFlag = False,
        as_json: JsonFlag = False,
    ) -> None:
        from hushgraph.evaluation.trials import evaluate
        from hushgraph.plots.errors import plot_errors

        check_output(as_csv, as_json, plot, overwrite=True)
        with redirect_stdout(sys.stderr):  # a protocol may print
            rows = evaluate(
                graph_or_lookalike(source, size, mean_degree, clustering),
                statistic,
                protocols=protocol or None,
                epsilons=epsilon or (0.5, 1, 2),
                max_downloads=max_download or (),
                k=k,
                protect=protect,
                max_degree=max_degree,
                trials=trials,
                seed=seed,
            )
        print_rows(rows, _FORMATS | {"seconds": ".4f"}, as_csv, as_json)
        if plot:
            plot_errors(rows).savefig(plot)

    return command


for _name in CATALOG:
    _command = statistic_command(_name)
    app.command(listed([_name]), help=f"Compare the protocols for {_name.replace('_', ' ')}.")(
        _command
    )
    if "_" in _name:
        app.command(_name, hidden=True)(_command)
app.command("summary", help="Measure each part of the summary.")(statistic_command("summary"))


@app.command()
def scaling(
    trials: Trials = 40,
    seed: Seed = 0,
    plot: PlotFile = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Fit how triangle errors grow with n and ε."""
    from hushgraph.evaluation.scaling import scaling as measure
    from hushgraph.plots.errors import plot_scaling

    check_output(as_csv, as_json, plot, overwrite=True)
    rows = measure(trials=trials, seed=seed)
    print_rows(rows, _FORMATS | {"slope": ".2f"}, as_csv, as_json)
    if plot:
        plot_scaling(rows).savefig(plot)


@reads_graph(optional=True)
def synthetic(
    source: GraphInput,
    groups: GroupsFile = None,
    group_column: GroupColumn = None,
    max_weight: MaxWeight = None,
    protect: ProtectOption = "tie",
    size: Size = None,
    mean_degree: MeanDegree = 20,
    clustering: Clustering = 0.2,
    epsilon: Annotated[float, typer.Option(help="The ε of each synthetic graph.")] = 1.0,
    trials: Trials = 5,
    seed: Seed = 0,
    plot: PlotFile = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Score synthetic graphs against the graph that they are made from.

    Errors are relative, but absolute for the assortativity and for shares. That of the degrees is
    the Kolmogorov-Smirnov distance. The AMI compares Louvain's communities: 1 is best, 0 is chance.
    """
    from hushgraph.evaluation.synthetic import compare_synthetic

    check_output(as_csv, as_json, plot, overwrite=True)
    if source.graph and size is None:
        source = replace(source, nodes=source.nodes or (None if groups else "public"))
        graph, assigned = load_with_groups(source, groups, group_column, max_weight)
    elif groups or max_weight:
        raise InputError("--groups and --max-weight need a public GRAPH, and no --size.")
    else:
        graph, assigned = graph_or_lookalike(source, size, mean_degree, clustering), None
    options = {"groups": assigned, "max_weight": max_weight, "protect": protect}
    result = compare_synthetic(graph, epsilon, trials, seed, **options)
    print_rows(result.rows, {"error": ".3f"}, as_csv, as_json)
    if plot:
        from hushgraph.plots.side_by_side import side_by_side

        pair = {"True": result.truth, f"Synthetic, ε={epsilon:g}": result.drawn[0]}
        side_by_side({name: (one.ties, one.communities) for name, one in pair.items()}).savefig(
            plot
        )
