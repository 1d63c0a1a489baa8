"""Options that the spending commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from hushgraph.privacy.ledger import Ledger

Epsilon = Annotated[
    float, typer.Option(help="The privacy loss to spend. Less is more private; 1 is common.")
]
ProtectOption = Annotated[
    Literal["tie", "person"],
    typer.Option(help="What to hide: any one tie, or all the ties of any one person."),
]
MaxDegree = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="With --protect person: a public cap on ties.  [default: chosen privately]",
    ),
]
MaxWeight = Annotated[
    float | None,
    typer.Option(help="Sum weights, each pair's clipped to this public bound, in place of ties."),
]
MaxDownload = Annotated[
    int | None,
    typer.Option(metavar="BYTES", help="The most that a participant reads between two rounds."),
]
ClusterAddress = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, whose workers see the ties."),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The roster's column of labels, if not the first."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The files' encoding if not UTF-8, such as cp1252."),
]
LedgerFile = Annotated[
    Path | None,
    typer.Option("--ledger", metavar="FILE", help="Charge this budget, from `budget create`."),
]


def open_ledger(path: Path | None) -> "Ledger | None":
    """Open the ledger that `--ledger` names, if any."""
    from hushgraph.privacy.ledger import Ledger

    return None if path is None else Ledger(path)
