"""A group-by-group table as a heat map."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from hushgraph.plots.canvas import new_figure
from hushgraph.plots.lettering import ADVICE, letter
from hushgraph.results.table import GroupTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMES = 60
_MOST_NUMBERED = 14
_LONGEST_NAME = 28
_FAINT = "#f0f0f0"


def heat_map(table: GroupTable) -> Figure:
    """Draw a table on a log scale. Cells within two standard errors of 0 are left grey.

    Parameters
    ----------
    table
        From `group_table`, or from a release's ``table``.

    Returns
    -------
    A matplotlib figure. Save it with its ``savefig``.

    Privacy
    -------
    It reads only what has been published, and so spends nothing.

    References
    ----------
    docs/cuts.md explains tables and their errors.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> figure = hg.heat_map(hg.group_table(graph, {1: "a", 2: "a", 3: "b"}, epsilon=100))
    """
    count = len(table.groups)
    side = min(max(4.5, 0.62 * count), 9.0)
    figure = new_figure(side + 2, side + 1)
    from matplotlib import colormaps, colors, ticker

    axes = figure.add_subplot(facecolor=_FAINT)
    clear = np.ma.masked_where(~(table.values > 2 * np.nan_to_num(table.std_errors)), table.values)
    low, high = (clear.min(), clear.max()) if clear.count() else (1, 10)
    scale = colors.LogNorm(min(low, high / 10), high)
    palette = colors.ListedColormap(colormaps["YlGnBu"](np.linspace(0.15, 1, 256)))
    image = axes.imshow(clear, norm=scale, cmap=palette, interpolation="none")
    unit = table.measure
    ticks = ticker.LogLocator(subs=(1, 2, 5) if high < 1e4 * low else (1,))
    bar = figure.colorbar(image, shrink=0.6, ticks=ticks, format="{x:,.10g}", label=unit)
    bar.minorticks_off()
    bar.outline.set_visible(False)
    notes = [_about_errors(table), textwrap.fill(str(table.privacy), 100)]
    if table.caps is not None:
        notes.insert(1, textwrap.fill(table.note or "", 100))
    if not _name_groups(axes, table):
        notes.append(f"{ADVICE}\nThose groups are numbered in the table's order.")
    if count <= _MOST_NUMBERED:
        for (row, column), value in np.ndenumerate(table.values):
            faint = clear[row, column] is np.ma.masked
            colour = "#777777" if faint else "white" if scale(value) > 0.45 else "black"
            is_whole = 10 <= high < 1e6 and (unit in ("Ties", "Weight") or abs(value) >= 10)
            text = f"{value:z,.0f}" if is_whole else f"{value:z.2g}"
            text = "" if np.isnan(value) else text
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    reading = (
        "from each row to each column" if table.directed else "between groups, and inside them"
    )
    axes.set_title(f"{unit}, {reading}", fontsize=11)
    figure.supxlabel("\n".join(notes), fontsize=8, color="#555555")
    return figure


def _name_groups(axes: Axes, table: GroupTable) -> bool:
    """Label the axes, and say whether every name could be drawn."""
    count = len(table.groups)
    places = range(0, count, -(-count // _MOST_NAMES))
    names = [str(table.groups[place]) for place in places]
    names = [n if len(n) <= _LONGEST_NAME else n[: _LONGEST_NAME - 1] + "…" for n in names]
    names, style, is_complete = letter(names, [f"group {place + 1}" for place in places])
    style["fontsize"] = 9 if count <= 30 else 8
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, names, **style, **(slant if max(map(len, names)) > 2 else {}))
    axes.set_yticks(places, names, **style)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if count <= _MOST_NAMES:
        borders = np.arange(count - 1) + 0.5
        axes.hlines(borders, -0.5, count - 0.5, colors="white", linewidth=0.6)
        axes.vlines(borders, -0.5, count - 0.5, colors="white", linewidth=0.6)
    return is_complete


def _about_errors(table: GroupTable) -> str:
    errors = table.std_errors[~np.isnan(table.values)]
    if not len(errors):
        return "The table's total is mostly noise, so nothing can be expected."
    if np.isnan(errors).any():
        return "These values are biased, and their error is not known."
    low, high = (
        format(error, ",.3g" if error < 100 else ",.0f") for error in (errors.min(), errors.max())
    )
    spread = low if low == high else f"{low} to {high}"
    return f"Standard error of a cell: {spread}. Grey: less than twice that above 0."
