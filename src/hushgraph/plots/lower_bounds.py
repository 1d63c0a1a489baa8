"""A secret beside its reconstruction, and measured errors beside the lower bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hushgraph.plots.canvas import new_figure
from hushgraph.plots.errors import Rows, draw_lines, rows_by

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_reconstruction(result: Any) -> Figure:
    """Draw a `Reconstruction`'s secret, what was recovered, and where the two differ."""
    figure = new_figure(7.5, 3.2)
    panels = {
        "Secret": (result.secret, "Greys"),
        f"Recovered: {result.fraction_correct:.1%} right": (result.recovered, "Greys"),
        "Wrong bits": (result.secret != result.recovered, "Reds"),
    }
    for axes, (title, (bits, colours)) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.imshow(bits, cmap=colours, vmin=0, vmax=1.2, interpolation="none")
        axes.set(xticks=[], yticks=[])
        axes.set_title(title, fontsize=10)
    allowed = (
        "" if result.ceiling is None else f"The claim allows {result.ceiling:.1%} on average: "
    )
    figure.supxlabel(allowed + result.verdict, fontsize=9, color="#555555")
    return figure


def plot_bounds(rows: Rows) -> Figure:
    """Plot the rows of `measure_bounds`."""
    figure = new_figure(6.4, 4.4)
    axes = figure.add_subplot()
    sizes = {row["n"]: row for row in sorted(rows, key=lambda row: row["n"])}
    for key, style, label in (
        ("one_round_bound", "--", "n², the order of the bound for one round"),
        ("any_round_bound", ":", "n^1.5/ε, the order of the bound for any number"),
    ):
        axes.plot(list(sizes), [row[key] for row in sizes.values()], style, color="k", label=label)
    named = [{**row, "line": f"{row['protocol']}, {row['graph']} graph"} for row in rows]
    draw_lines(axes, rows_by(named, "line"), "n", "rmse")
    axes.set_title(f"Triangle error on the hard graphs, at ε={rows[0]['epsilon']:g}", fontsize=10)
    return figure
