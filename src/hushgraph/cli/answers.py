"""How `table` and `query` show several estimates."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.output import print_json
from hushgraph.cli.tables import print_csv, print_table
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.cli.delivery import Delivery
    from hushgraph.results.estimate import Estimate
    from hushgraph.results.table import GroupTable

Style = Literal["table", "csv", "json"]

GroupColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of groups, by name or number.")
]
JointFlag = Annotated[
    bool, typer.Option("--joint", help="Widen the 95% intervals, so that all hold at once.")
]
PlotFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw a heat map: .png, .svg or .pdf.")
]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", help="Replace an existing file.")]


def check_output(as_csv: bool, as_json: bool, plot: Path | None, overwrite: bool) -> Style:
    """Check how the answers are to be shown, before anything is spent on them."""
    if as_csv and as_json:
        raise InputError("--csv and --json both choose the output. Give one of them.")
    if plot:
        from hushgraph.plots.canvas import check_picture

        check_picture(plot, overwrite)
    return "json" if as_json else "csv" if as_csv else "table"


def show_table(table: "GroupTable", style: Style, joint: bool) -> None:
    """Show each unordered pair of groups once."""
    cells = list(table.cells())
    names = [{"group": str(first), "to": str(second)} for first, second, _ in cells]
    rows = answer_rows(names, [estimate for *_, estimate in cells], joint)
    if style == "json":
        print_json({**table.to_dict(), "joint": joint, "cells": rows})
    else:
        show_rows(rows, cells[0][2], style, joint)


def draw_table(table: "GroupTable", plot: Path | None, file: IO[bytes]) -> None:
    """Write the heat map, as the kind of picture that ``plot`` names."""
    from hushgraph.plots.heat_map import heat_map

    heat_map(table).savefig(file, format=plot and plot.suffix[1:].lower())


def expect_table(delivery: "Delivery", groups: Mapping[str, str]) -> None:
    """Count on a page or a picture of a table, and on its cells in memory."""
    cells = len(set(groups.values())) ** 2
    delivery.expect(stored=128 * cells, memory=600 * cells)


def answer_rows(
    names: Sequence[Mapping[str, str]], answers: "Sequence[Estimate]", joint: bool
) -> list[dict[str, Any]]:
    """Put each answer beside its names. An unknown error or interval is None."""
    from hushgraph.results.estimate import joint_intervals

    intervals = joint_intervals(answers) if joint else [answer.interval() for answer in answers]
    return [
        {**name, "value": answer.value, "std_error": answer.std_error, "interval": interval}
        | ({} if answer.std_error >= 0 else {"std_error": None, "interval": None})
        | ({} if answer.cap is None else {"cap": answer.cap})
        for name, answer, interval in zip(names, answers, intervals, strict=True)
    ]


def show_rows(
    rows: Sequence[dict[str, Any]], sample: "Estimate", style: Style, joint: bool
) -> None:
    """Print rows, then their guarantee. With CSV that goes to standard error."""
    for row in rows:
        row["low"], row["high"] = row.pop("interval") or (None, None)
        if "cap" in row:
            row["cap"] = row.pop("cap")
    notes = [sample.note] if sample.note else []
    if rows[0]["low"] is not None:
        notes.append(f"Low to high: 95% intervals{' that all hold at once' if joint else ''}.")
    notes.append(f"Privacy: {sample.privacy}")
    if style == "csv":
        print_csv(rows)
    else:
        spec = "z,.0f" if sample.privacy.max_weight is None else f"z,.{sample.decimals}f"
        print_table(rows, dict.fromkeys(["value", "low", "high", "cap"], spec))
        print()
    print(*notes, sep="\n", file=sys.stderr if style == "csv" else sys.stdout)
