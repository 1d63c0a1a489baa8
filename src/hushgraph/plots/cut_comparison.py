"""The comparison of cut methods, as one sheet of panels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hushgraph.plots.canvas import new_figure
from hushgraph.plots.errors import Rows, rows_by
from hushgraph.plots.lettering import letter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINES = [
    ("set size", "rmse", "Error against set size", "nodes in the set", "RMSE"),
    ("queries", "worst", "Worst error over k small sets", "k", "largest error"),
    ("rate", "rmse", "Error against sparsification", "rate", "RMSE on small sets"),
    ("nodes", "seconds", "Time against nodes", "nodes in a subgraph", "seconds"),
    ("ties", "seconds", "Time against ties", "ties kept", "seconds"),
    ("rate", "seconds", "Time against sparsification", "rate", "seconds"),
]
_BARS = [
    ("release", "rmse", "Error on the real groups", "RMSE"),
    ("tiny graph", "rmse", "Error on a tiny graph", "RMSE"),
    ("release", "bytes", "File size", "bytes"),
]
_COLOURS = (
    "#0072b2 #56b4e9 #009e73 #999933 #d55e00 #e69f00 #cc79a7 #882255 #7b68ee #8b5a2b #aa4499 "
    "#888888 #000000"
)
_MARKERS = "osD^v<>PX*hpd"


def comparison_plot(rows: Rows, title: str) -> Figure:
    """Draw the rows of `hushgraph.evaluation.cuts.compare_cuts`, on log scales."""
    figure = new_figure(13, 11)
    panels = list(figure.subplots(3, 3).flat)
    methods = rows_by(rows, "method")
    styles = {
        method: {"color": colour, "marker": marker}
        for method, colour, marker in zip(methods, _COLOURS.split(), _MARKERS, strict=False)
    }
    lines = {}
    for axes, (experiment, key, name, x_label, y_label) in zip(panels, _LINES, strict=False):
        for method, line in rows_by(_measured(axes, rows, experiment, key), "method").items():
            points = [row for row in line if row["x"]]
            x, y = [row["x"] for row in points], [row[key] for row in points]
            (lines[method],) = axes.loglog(x, y, linewidth=1.2, markersize=4.5, **styles[method])
        axes.set(title=name, xlabel=x_label, ylabel=y_label)
        _plain_numbers(axes.xaxis, axes.yaxis)
    for axes, (experiment, key, name, x_label) in zip(panels[len(_LINES) :], _BARS, strict=True):
        chosen = sorted(_measured(axes, rows, experiment, key), key=lambda row: -row[key])
        for row in chosen:
            axes.semilogx([row[key]], [row["method"]], markersize=7, **styles[row["method"]])
        axes.set(title=name, xlabel=x_label)
        _plain_numbers(axes.xaxis)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=6, frameon=False)
    (title,), style, _ = letter([title])
    figure.suptitle(title, **style)
    return figure


def _measured(axes: Axes, rows: Rows, experiment: str, key: str) -> Rows:
    chosen = [row for row in rows if row["experiment"] == experiment and row[key]]
    axes.set_visible(bool(chosen))
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    return chosen


def _plain_numbers(*axis_list: Any) -> None:
    from matplotlib import ticker

    for axis in axis_list:
        low, high = axis.get_view_interval()
        logs = ticker.LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5))
        axis.set_major_locator(logs if high > 6 * low else ticker.MaxNLocator(5))
        axis.set_major_formatter(
            lambda x, _: f"{x:g}" if x < 1e4 else ticker.EngFormatter(sep="")(x)
        )
        axis.set_minor_locator(ticker.NullLocator())
