"""The options that say how answers are shown, and the notes that follow them."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.results.estimate import Estimate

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


def print_notes(
    sample: "Estimate", style: Style, joint: bool | None, more: Sequence[str] = ()
) -> None:
    """Say what the answers mean and promise. ``joint`` is None where no intervals are shown."""
    notes = [*more, *([sample.note] if sample.note else [])]
    if joint is not None and sample.std_error >= 0:
        notes.append(f"Low to high: 95% intervals{' that all hold at once' if joint else ''}.")
    notes.append(f"Privacy: {sample.privacy}")
    print(*notes, sep="\n", file=sys.stderr if style == "csv" else sys.stdout)
