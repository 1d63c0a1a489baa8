"""Make and save figures, through matplotlib's objects, so that no global state is touched."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from hushgraph.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")


def new_figure(width: float, height: float) -> Figure:
    """Start a figure of that size in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("Plots need matplotlib: pip install 'hushgraph[plots]'.") from None
    return Figure(figsize=(width, height), dpi=130, layout="constrained")


def check_picture(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse now a picture that could not be saved later."""
    from hushgraph.system.writing import check_destination

    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"Can't tell what picture {path} is. End it in {' or '.join(_SUFFIXES)}.")
    check_destination(path, overwrite)
    new_figure(1, 1)
