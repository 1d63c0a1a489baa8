"""Fill the templates, which are handed results and only read them. Every value is escaped."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple

import jinja2
import numpy as np

from hushgraph.errors import STEERING

MOST_GROUPS_DRAWN = 60


def report_page(report: object) -> str:
    """The report as a whole document."""
    return _environment().get_template("page.html").render(report=report)


def study_page(outcome: object) -> str:
    """A study's result as a whole document."""
    return _environment().get_template("study.html").render(outcome=outcome)


def fragment(kind: str, result: object) -> str:
    """One result with its styles, for a notebook."""
    return _environment().get_template("fragment.html").render(kind=kind, result=result)


def _plain(value: object) -> object:
    """Keep a name from turning the text around it. What is already HTML is our own."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return STEERING.sub(" ", str(value)) if is_text else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hushgraph.display"),
        autoescape=True,
        finalize=_plain,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(math=math)
    for figure in (mostly_noise, degree_bars, heat_map, strongest_links):
        environment.globals[figure.__name__] = figure
    environment.filters["spec"] = format
    return environment


def mostly_noise(value: float, std_error: float, standard_errors: float = 2) -> bool:
    """Whether noise alone could well have made a value out of nothing."""
    return std_error > 0 and value < standard_errors * std_error


class DegreeBar(NamedTuple):
    """The people with a degree in one range."""

    label: str
    people: int
    margin: float
    noisy: bool


def degree_bars(distribution: Any) -> list[DegreeBar]:
    """Gather the degrees into ranges that double: 0, 1, 2–3, 4–7 and so on."""
    bars, everyone = [], int(distribution.values.sum())
    for low, stop in distribution.doubling_ranges():
        count = int(distribution.values[low:stop].sum())
        error = math.hypot(*(distribution.at_least(degree).std_error for degree in (low, stop)))
        label = f"{low:,}" if stop == low + 1 else f"{low:,}–{stop - 1:,}"
        bars.append(DegreeBar(label, count, min(2 * error, everyone), mostly_noise(count, error)))
    return bars


class HeatMap(NamedTuple):
    """Rows of cells, each a value and a depth of colour from 0 to 1, or None for mostly noise."""

    names: list[str]
    rows: list[list[tuple[float, float | None]]]
    threshold: float
    highest: float


def heat_map(table: Any, sizes: Sequence[int] | None = None) -> HeatMap:
    """Shade a table on a log scale. Of too many groups it keeps the largest, or else the first."""
    order = np.argsort(-np.array(sizes or [0] * len(table.groups)), kind="stable")
    kept = np.sort(order[:MOST_GROUPS_DRAWN])
    values = table.values[np.ix_(kept, kept)]
    # Among many cells, two standard errors would colour dozens of empty ones.
    thresholds = 3 * np.nan_to_num(table.std_errors[np.ix_(kept, kept)])
    least = max(float(thresholds.min()), 1.0)
    highest = max(float(values.max()), 2 * least)
    depths = np.log(np.maximum(values, least) / least) / math.log(highest / least)
    shades = np.where(values > thresholds, depths, np.nan).tolist()
    rows = [
        [(value, None if math.isnan(shade) else shade) for value, shade in zip(*row, strict=True)]
        for row in zip(values.tolist(), shades, strict=True)
    ]
    return HeatMap([str(table.groups[index]) for index in kept], rows, least, highest)


def strongest_links(table: Any, count: int = 8) -> list[tuple[Hashable, Hashable, Any]]:
    """The pairs of different groups with the most ties, where those stand clear of the noise."""
    rows, columns = np.triu_indices(len(table.groups), 1)
    top = np.argsort(-table.values[rows, columns], kind="stable")[:count]
    pairs = [(table.groups[rows[at]], table.groups[columns[at]]) for at in top]
    links = [(*pair, table[pair]) for pair in pairs]
    return [link for link in links if not mostly_noise(link[2].value, link[2].std_error, 3)]
