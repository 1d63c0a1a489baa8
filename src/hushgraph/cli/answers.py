"""How `table` and `query` show several estimates."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.tables import print_csv, print_table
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


def answer_rows(
    names: Sequence[Mapping[str, str]], answers: "Sequence[Estimate]", joint: bool
) -> list[dict[str, Any]]:
    """Put each answer beside its names. An unknown error or interval is None."""
    from hushgraph.results.estimate import joint_intervals

    intervals = joint_intervals(answers) if joint else [answer.interval() for answer in answers]
    return [
        {**name, "value": answer.value, "std_error": answer.std_error, "interval": interval}
        | ({} if answer.std_error >= 0 else {"std_error": None, "interval": None})
        for name, answer, interval in zip(names, answers, intervals, strict=True)
    ]


def show_rows(
    rows: Sequence[dict[str, Any]], sample: "Estimate", style: Style, joint: bool
) -> None:
    """Print rows, then their guarantee. With CSV that goes to standard error."""
    for row in rows:
        row["low"], row["high"] = row.pop("interval") or (None, None)
    if style == "csv":
        print_csv(rows)
    else:
        spec = "z,.0f" if sample.privacy.max_weight is None else f"z,.{sample.decimals}f"
        print_table(rows, dict.fromkeys(["value", "low", "high"], spec))
        print()
    print_notes(sample, style, joint)


def print_notes(
    sample: "Estimate", style: Style, joint: bool | None, more: Sequence[str] = ()
) -> None:
    """Say what the answers mean and promise. ``joint`` is None where no intervals are shown."""
    notes = [*more, *([sample.note] if sample.note else [])]
    if joint is not None and sample.std_error >= 0:
        notes.append(f"Low to high: 95% intervals{' that all hold at once' if joint else ''}.")
    notes.append(f"Privacy: {sample.privacy}")
    print(*notes, sep="\n", file=sys.stderr if style == "csv" else sys.stdout)
