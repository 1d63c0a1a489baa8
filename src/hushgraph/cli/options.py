"""Options that the spending commands share."""

from pathlib import Path
from typing import Annotated

import typer

Epsilon = Annotated[
    float, typer.Option(help="The privacy loss to spend. Less is more private; 1 is common.")
]
LedgerFile = Annotated[
    Path | None,
    typer.Option("--ledger", metavar="FILE", help="Charge this budget, from `budget create`."),
]
