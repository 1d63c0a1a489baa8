"""`hushgraph evaluate synthetic`."""

from dataclasses import replace
from typing import Annotated

import typer

from hushgraph.cli import evaluate
from hushgraph.cli.answers import GroupColumn, check_output
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import ProtectOption
from hushgraph.cli.output import JsonFlag
from hushgraph.cli.synthesize import GroupsFile, MaxWeight, load_with_groups
from hushgraph.cli.tables import CsvFlag
from hushgraph.errors import InputError


@reads_graph(optional=True)
def synthetic(
    source: GraphInput,
    groups: GroupsFile = None,
    group_column: GroupColumn = None,
    max_weight: MaxWeight = None,
    protect: ProtectOption = "tie",
    size: evaluate.Size = None,
    mean_degree: evaluate.MeanDegree = 20,
    clustering: evaluate.Clustering = 0.2,
    epsilon: Annotated[float, typer.Option(help="The ε of each synthetic graph.")] = 1.0,
    trials: evaluate.Trials = 5,
    seed: evaluate.Seed = 0,
    plot: evaluate.PlotFile = None,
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
        graph, assigned = evaluate.graph_or_lookalike(source, size, mean_degree, clustering), None
    options = {"groups": assigned, "max_weight": max_weight, "protect": protect}
    result = compare_synthetic(graph, epsilon, trials, seed, **options)
    evaluate.print_rows(result.rows, {"error": ".3f"}, as_csv, as_json)
    if plot:
        from hushgraph.plots.side_by_side import side_by_side

        pair = {"True": result.truth, f"Synthetic, ε={epsilon:g}": result.drawn[0]}
        side_by_side({name: (one.ties, one.communities) for name, one in pair.items()}).savefig(
            plot
        )
