"""`hushgraph query`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hushgraph.cli.answers import (
    GroupColumn,
    JointFlag,
    OverwriteFlag,
    PlotFile,
    Style,
    check_output,
    print_notes,
)
from hushgraph.cli.group_tables import draw_table, show_table
from hushgraph.cli.options import Encoding
from hushgraph.cli.output import JsonFlag, print_estimate, print_json
from hushgraph.cli.tables import CsvFlag, print_csv, print_table
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.results.estimate import Estimate
    from hushgraph.results.releases.base import Release


def query(
    file: Annotated[Path, typer.Argument(metavar="RELEASE", help="A file from `release`.")],
    sets: Annotated[
        list[Path] | None,
        typer.Option("--set", metavar="FILE", help="Count the ties that leave these. Repeatable."),
    ] = None,
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Count only the ties to these labels.")
    ] = None,
    inside: Annotated[
        bool, typer.Option("--inside", help="Count the ties inside the set instead.")
    ] = False,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels and groups, for a whole table.")
    ] = None,
    group_column: GroupColumn = None,
    sparsify: Annotated[
        float | None,
        typer.Option(
            metavar="ACCURACY",
            help="List a cut sparsifier; try 0.5. For a realistic graph use `synthesize`.",
        ),
    ] = None,
    encoding: Encoding = None,
    joint: JointFlag = False,
    plot: PlotFile = None,
    overwrite: OverwriteFlag = False,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Ask a release about cuts. It needs no graph, and spends nothing."""
    from hushgraph.files.labels import read_groups, read_labels
    from hushgraph.results.releases.loading import load_release
    from hushgraph.system.writing import new_file

    if bool(sets) + bool(groups) + (sparsify is not None) != 1:
        raise InputError(
            "Give either --set FILE for a cut, --groups FILE for a table, or --sparsify."
        )
    if (to and inside) or (not sets and (to or inside)):
        raise InputError("--to and --inside each go with --set alone. Drop one option.")
    if not groups and (plot or group_column):
        raise InputError("--plot and --group-column go with --groups. Drop them, or give that.")
    style = check_output(as_csv, as_json, plot, overwrite)
    release = load_release(file)
    if sparsify is not None:
        _show_sparse_graph(release, sparsify, style)
        return
    if groups:
        assigned = read_groups(groups, column=group_column, known=release.roster, encoding=encoding)
        table = release.table(assigned)
        if plot:
            with new_file(plot, overwrite) as picture:
                draw_table(table, plot, picture)
        show_table(table, style, joint)
        return

    def labels(path: Path) -> list[str]:
        return read_labels(path, known=release.roster, encoding=encoding)

    others = labels(to) if to else None
    paths = sets or []
    answers = [release.inside(s) if inside else release.cut(s, others) for s in map(labels, paths)]
    if len(answers) == 1 and style != "csv" and not (joint and release.note):
        print_estimate("inside" if inside else "cut", answers[0], as_json=as_json)
    else:
        _show_answers(release, paths, answers, style, joint)


def _show_answers(
    release: "Release", paths: list[Path], answers: "list[Estimate]", style: Style, joint: bool
) -> None:
    """Print each answer beside its set's file. An unknown error or interval is None."""
    from hushgraph.results.estimate import joint_intervals

    intervals = joint_intervals(answers) if joint else [answer.interval() for answer in answers]
    rows: list[dict[str, Any]] = [
        {"set": str(path), "value": answer.value, "std_error": answer.std_error, "interval": ends}
        | ({} if answer.std_error >= 0 else {"std_error": None, "interval": None})
        for path, answer, ends in zip(paths, answers, intervals, strict=True)
    ]
    if style == "json":
        note = {"note": release.note} if release.note else {}
        print_json({"answers": rows, "joint": joint, **release.privacy.to_dict(), **note})
        return
    for row in rows:
        row["low"], row["high"] = row.pop("interval") or (None, None)
    if style == "csv":
        print_csv(rows)
    else:
        decimals = 0 if release.privacy.max_weight is None else answers[0].decimals
        print_table(rows, dict.fromkeys(["value", "low", "high"], f"z,.{decimals}f"))
        print()
    print_notes(answers[0], style, joint)


def _show_sparse_graph(release: "Release", accuracy: float, style: Style) -> None:
    from hushgraph.results.releases.sparsifier import sparsify

    graph = sparsify(release, accuracy)
    rows = [{"source": str(u), "target": str(v), "weight": w} for u, v, w in graph.edges()]
    if style == "json":
        print_json({"edges": rows, "distortion": graph.distortion, **graph.privacy.to_dict()})
    else:
        (print_csv if style == "csv" else print_table)(rows)
