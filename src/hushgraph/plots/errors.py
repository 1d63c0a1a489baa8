"""Measured errors, on log axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hushgraph.plots.canvas import new_figure
from hushgraph.plots.lettering import letter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Rows = Sequence[Mapping[str, Any]]
_AXIS_NAMES = {
    "epsilon": "ε",
    "nodes": "nodes",
    "n": "n, for graphs of 3n nodes",
    "bytes_received": "most bytes that a participant downloads",
    "rmse": "RMSE",
    "relative_rmse": "RMSE as a share of the truth",
}


def plot_errors(rows: Rows) -> Figure:
    """Plot the rows of `evaluate`: error against ε, and against any download bounds.

    Parameters
    ----------
    rows
        What `evaluate` returned.

    Returns
    -------
    A matplotlib figure. Save it with its ``savefig``.

    Privacy
    -------
    None. The rows come from exact values, and the figure says so.

    References
    ----------
    docs/researcher.md explains the measures.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> figure = hg.plot_errors(hg.evaluate(graph, "edges", trials=5))
    """
    error = "relative_rmse" if all(row["relative_rmse"] is not None for row in rows) else "rmse"
    free = [row for row in rows if "≤" not in row["protocol"] and row["epsilon"] is not None]
    traded = [row for row in rows if row["protocol"].startswith("two-rounds")]
    panels = [(rows_by(free, "protocol"), "epsilon")] if free else []
    if any("≤" in row["protocol"] for row in rows):
        lines = {f"two-rounds, ε={key:g}": line for key, line in rows_by(traded, "epsilon").items()}
        panels.append((lines, "bytes_received"))
    figure = new_figure(5.2 * len(panels), 3.8)
    for axes, (lines, against) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        draw_lines(axes, lines, against, error)
    figure.supxlabel("Made from exact values: not for publication", fontsize=8, color="#555555")
    return figure


def plot_scaling(rows: Rows) -> Figure:
    """Plot the rows of `scaling`, one panel for each sweep."""
    figure = new_figure(10, 7)
    for axes, (name, sweep) in zip(
        figure.subplots(2, 2).flat, rows_by(rows, "sweep").items(), strict=True
    ):
        lines = {
            f"{protocol}: slope {line[0]['slope']:.2f}, bound {line[0]['bound_slope']:g}": line
            for protocol, line in rows_by(sweep, "protocol").items()
        }
        draw_lines(axes, lines, sweep[0]["against"], "rmse")
        axes.set_title(f"Error {name}", fontsize=10)
    return figure


def rows_by(rows: Rows, key: str) -> dict[Any, Rows]:
    """The rows that have each value of a key, in the order in which the values first come."""
    return {row[key]: [other for other in rows if other[key] == row[key]] for row in rows}


def draw_lines(axes: Axes, lines: Mapping[str, Rows], against: str, error: str) -> None:
    """Draw one named line of rows for each entry, on log axes."""
    from matplotlib import ticker

    names, style, _ = letter(list(lines))
    for name, line in zip(names, lines.values(), strict=True):
        points = sorted((row[against], row[error]) for row in line)
        axes.loglog(*zip(*points, strict=True), marker="o", markersize=4, label=name)
    axes.set(xlabel=_AXIS_NAMES[against], ylabel=_AXIS_NAMES[error])
    if against == "bytes_received":
        axes.xaxis.set_major_formatter(ticker.EngFormatter("B"))
    else:
        ticks = sorted({row[against] for line in lines.values() for row in line})
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    if error == "relative_rmse":
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        )
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:,.6g}%")
        axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    for text in axes.legend(fontsize=8, frameon=False).get_texts():
        text.set(**style)
