"""`hushgraph table` and `hushgraph release`: the cut commands that spend."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hushgraph.cli.answers import GroupColumn, JointFlag, OverwriteFlag, PlotFile, check_output
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.group_tables import (
    GroupsFile,
    MatrixFlag,
    Scale,
    check_scale,
    draw_table,
    expect_table,
    scaled,
    show_table,
)
from hushgraph.cli.options import (
    ClusterAddress,
    Epsilon,
    LedgerFile,
    MaxDegree,
    MaxWeight,
    ProtectOption,
)
from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.cli.tables import CsvFlag

if TYPE_CHECKING:
    from hushgraph.results.releases.base import Release


@reads_graph(nodes=False)
def table(
    source: GraphInput,
    groups: GroupsFile,
    epsilon: Epsilon,
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    group_column: GroupColumn = None,
    max_weight: MaxWeight = None,
    scale: Scale = "count",
    matrix: MatrixFlag = False,
    joint: JointFlag = False,
    plot: PlotFile = None,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Publish the ties between each two groups.

    If you know the groups now, this is far more accurate than a release.
    """
    from hushgraph.cli.delivery import Delivery
    from hushgraph.mechanisms.cuts.tables import group_table
    from hushgraph.privacy.guarantee import exact_epsilon

    exact_epsilon(epsilon)
    style = check_output(as_csv, as_json, plot, overwrite)
    check_scale(scale, matrix, style, joint)
    with Delivery(ledger, plot, overwrite) as delivery:
        assigned = source.read_groups(groups, group_column)
        graph = source.load_for_cuts(assigned, max_weight, direction=True)
        expect_table(delivery, assigned)
        result = group_table(
            graph,
            assigned,
            epsilon=epsilon,
            protect=protect,
            max_degree=max_degree,
            max_weight=max_weight,
            ledger=delivery,
        )
        delivery.hand_over(
            result,
            lambda file: draw_table(scaled(result, scale), plot, file),
            lambda _: show_table(result, style, joint, scale, matrix),
        )


@reads_graph()
def release(
    source: GraphInput,
    epsilon: Epsilon,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the release.")],
    protect: Annotated[
        Literal["tie", "person"], typer.Option(help="A release can hide only each tie.")
    ] = "tie",
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, degrees-rr, hashed-rr, rr, degrees-laplace, hashed-laplace, laplace, "
            "gaussian, jl, jl-fast, jl-expander, jl-sparsified, mwem or exponential.",
        ),
    ] = "auto",
    delta: Annotated[float, typer.Option(help="For gaussian and the jl methods. Try 1e-6.")] = 0.0,
    max_weight: MaxWeight = None,
    rows: Annotated[int | None, typer.Option(help="jl methods: how many projections.")] = None,
    rate: Annotated[
        float | None,
        typer.Option(help="jl-fast, jl-sparsified: the lowest share of rows that keep a tie."),
    ] = None,
    sparsifier: Annotated[
        Literal["local", "global"] | None,
        typer.Option(help="jl-sparsified: set rates by degrees, or by effective resistances."),
    ] = None,
    workload: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="mwem: labels and groups to fit the cuts of."),
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="mwem: how many cuts to measure.")] = None,
    cluster: ClusterAddress = None,
    overwrite: OverwriteFlag = False,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish one file that answers any cut, for `query`.

    If you know the groups now, use `table`: its error is far lower.
    """
    from hushgraph.cli.delivery import Delivery, label_bytes
    from hushgraph.files.labels import read_groups
    from hushgraph.mechanisms.cuts.methods import release_cuts
    from hushgraph.privacy.guarantee import exact_epsilon
    from hushgraph.system.writing import check_destination

    exact_epsilon(epsilon)
    check_destination(out, overwrite, inputs=[source.graph, source.nodes, workload, ledger])
    with Delivery(ledger, out, overwrite) as delivery:
        graph = source.load_for_cuts(None, max_weight)
        sets: dict[str, list[str]] = {}
        groups = (
            read_groups(workload, known=graph.roster, encoding=source.encoding) if workload else {}
        )
        for label, group in groups.items():
            sets.setdefault(group, []).append(label)
        labels = label_bytes(graph.nodes)
        delivery.expect(stored=labels, memory=3 * labels + 16 * graph.size)
        made = release_cuts(
            graph,
            epsilon=epsilon,
            protect=protect,
            delta=delta,
            method=method,
            max_weight=max_weight,
            rows=rows,
            rate=rate,
            sparsifier=sparsifier,
            workload=sets.values() if workload else None,
            rounds=rounds,
            cluster=cluster,
            ledger=delivery,
        )
        delivery.hand_over(made, made.write, lambda path: _show_release(made, path or out, as_json))


def _show_release(made: "Release", path: Path, as_json: bool) -> None:
    facts = {"file": str(path), "bytes": path.stat().st_size, "method": made.method}
    note = {"note": made.note} if made.note else {}
    if as_json:
        print_json({**facts, "node_count": made.size, **made.privacy.to_dict(), **note})
    else:
        print_fields({**facts, "nodes": made.size, "privacy": made.privacy, **note})
