"""`hushgraph synthesize`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hushgraph.cli.answers import GroupColumn, OverwriteFlag
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import Epsilon, LedgerFile, MaxDegree, ProtectOption
from hushgraph.cli.output import JsonFlag, print_json
from hushgraph.errors import InputError, printable

if TYPE_CHECKING:
    from hushgraph.graph.model import Graph
    from hushgraph.mechanisms.synthetic.result import SyntheticGraph

GroupsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Labels and groups, whose mixing is kept. It is the roster."),
]
MaxWeight = Annotated[
    float | None, typer.Option(help="Give the ties weights, each clipped to this public bound.")
]


@reads_graph()
def synthesize(
    source: GraphInput,
    epsilon: Epsilon,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="NAME.graphml, NAME.gexf, or NAME.csv with NAME.nodes.csv."
        ),
    ],
    groups: GroupsFile = None,
    group_column: GroupColumn = None,
    max_weight: MaxWeight = None,
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    keep_labels: Annotated[
        bool,
        typer.Option("--keep-labels", help="Use the real labels. Ties may be taken for facts."),
    ] = False,
    samples: Annotated[
        int,
        typer.Option(
            min=1, max=1000, help="Graphs to draw for the same ε: NAME, NAME-2 and so on."
        ),
    ] = 1,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Make up a graph that resembles the real one, to hand over.

    It keeps the degrees, the communities or the mixing between groups, the triangles, the
    clustering and the assortativity. No tie in it is a fact about anyone.
    """
    from hushgraph.cli.delivery import Delivery
    from hushgraph.mechanisms.synthetic import files, plans
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.system.writing import check_destination

    exact_epsilon(epsilon)
    writers = [files.writers(out)]
    writers += [files.writers(out.with_stem(f"{out.stem}-{n + 1}")) for n in range(1, samples)]
    for path in (path for sample in writers for path in sample):
        check_destination(path, overwrite, inputs=[source.graph, source.nodes, groups, ledger])
    with Delivery(ledger, out, overwrite) as delivery:
        graph, assigned = load_with_groups(source, groups, group_column, max_weight)
        label = files.escaped_bytes(graph.nodes if keep_labels else [f"s{graph.size}"])
        group = files.escaped_bytes(set((assigned or {}).values()))
        ties = plans.most_drawn_ties(graph, epsilon, protect)
        delivery.expect(
            stored=samples * files.most_bytes(graph.size, ties, label, group),
            memory=3 * files.most_bytes(graph.size, min(ties, 1 << 16), label, group),
        )
        made = plans.synthesize(
            graph,
            epsilon=epsilon,
            groups=assigned,
            max_weight=max_weight,
            protect=protect,
            max_degree=max_degree,
            keep_labels=keep_labels,
            ledger=delivery,
        )
        saved = []
        for number, sample in enumerate(writers):
            drawn = made.sample() if number else made
            saved += [delivery.save(path, partial(write, drawn)) for path, write in sample.items()]
        delivery.show(partial(_show, made, [str(path) for path in saved if path], as_json))


def load_with_groups(
    source: GraphInput, groups: Path | None, column: str | None, max_weight: float | None
) -> "tuple[Graph, dict[str, str] | None]":
    """Read the graph and any groups, which are the roster unless --nodes gives one."""
    if column and not groups:
        raise InputError("--group-column chooses a column of --groups FILE. Give that too.")
    if not groups and not source.nodes:
        raise InputError(
            "Say who the nodes are: --nodes FILE with a list of people, --groups FILE with their "
            "groups too, or --nodes public if the graph's own nodes may be known."
        )
    assigned = source.read_groups(groups, column) if groups else None
    return source.load_for_cuts(None if source.nodes else assigned, max_weight), assigned


def _show(made: "SyntheticGraph", paths: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"files": paths, **made.to_dict()})
    else:
        named = paths if len(paths) < 5 else [*paths[:2], "...", paths[-1]]
        print(f"{made}\n\nWritten: {printable(', '.join(named))}")
