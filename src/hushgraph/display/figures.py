"""Lay out the bars, maps and lists of a page, and write its numbers."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Floats

SHARES = ("outside_share", "reciprocity", "transitivity")
# Among many cells, two standard errors would colour dozens of empty ones.
_CLEAR_ERRORS = 3
MOST_CHANGES = 12
_MOST_LINKS, _STANDING_OUT, _MOST_DOUBLINGS = 6, 1.25, 4


def number_format(value: float, interval: tuple[float, float], is_share: bool = False) -> str:
    """A format with the decimals that the interval justifies, and three digits if it is tiny."""
    low, high = interval
    if is_share:
        return "z.0%" if high - low >= 0.02 else "z.1%"
    if all(float(number).is_integer() for number in (value, low, high)):
        return "z,.0f"
    scale = max((high - low) / 2, abs(value) / 300)
    return f"z,.{min(max(-math.floor(math.log10(scale)), 0), 12)}f"


def short(value: float, is_whole: bool) -> str:
    """A number of about four characters, for a cell of a map."""
    for power, letter in ((12, "T"), (9, "G"), (6, "M"), (3, "k")):
        if abs(value) >= (9999.5 if power == 3 else 0.9995 * 10**power):
            return f"{value / 10**power:.3g}{letter}"
    return f"{value:z.0f}" if is_whole or abs(value) >= 10 else f"{value:z.2g}"


class DegreeBar(NamedTuple):
    """The people with a degree in one range."""

    label: str
    people: int
    low: float
    high: float
    noisy: bool


def degree_bars(distribution: Any) -> list[DegreeBar]:
    """Gather the degrees into ranges that double: 0, 1, 2–3, 4–7 and so on."""
    bars, everyone = [], int(distribution.values.sum())
    for start, stop in distribution.doubling_ranges():
        count = int(distribution.values[start:stop].sum())
        margin = 2 * math.hypot(*(distribution.at_least(end).std_error for end in (start, stop)))
        last = min(stop, max(everyone, start + 1)) - 1
        label = f"{start:,}" if last == start else f"{start:,}–{last:,}"
        noisy = margin >= 0.5 and (count < margin or 4 * margin > everyone)
        low, high = max(count - margin, 0), min(count + margin, everyone)
        bars.append(DegreeBar(label, count, low, high, noisy))
    return bars


class Cell(NamedTuple):
    """One square of a map. Its depth runs from −1 to 1, and is None for mostly noise."""

    text: str
    depth: float | None


class HeatMap(NamedTuple):
    """Rows of cells, and the values at the ends of the scale."""

    names: list[str]
    rows: list[list[Cell]]
    lowest: str
    highest: str


def count_map(table: Any, values: Floats) -> HeatMap:
    """Shade a table's values, or its fitted ones, on a log scale."""
    drawn = np.ix_(*[table.largest()] * 2)
    values, thresholds = values[drawn], _CLEAR_ERRORS * np.nan_to_num(table.std_errors[drawn])
    highest = max(float(values.max()), 2 * float(thresholds.min())) or 1
    least = max(float(thresholds.min()), min(float(values.min()), highest / 2), highest / 10_000)
    depths = np.log(np.maximum(values, least) / least) / math.log(highest / least)
    is_whole = least >= 1 or table.measure == "Ties"
    texts = [[short(value, is_whole) for value in row] for row in values.tolist()]
    ends = short(least, is_whole), short(highest, is_whole)
    return _map(table, texts, np.where(values > thresholds, depths, np.nan), *ends)


def ratio_map(table: Any) -> HeatMap | None:
    """Shade observed over expected, from a sixteenth to sixteen, if it is known at all."""
    scaled, drawn = table.over_expected(), np.ix_(*[table.largest()] * 2)
    ratios, errors = scaled.fitted[drawn], scaled.std_errors[drawn]
    if np.isnan(ratios).all():
        return None
    depths = np.clip(np.log2(np.maximum(ratios, 1e-9)) / _MOST_DOUBLINGS, -1, 1)
    # An empty cell says much, where many ties were expected.
    depths[~(_CLEAR_ERRORS * errors < np.maximum(ratios, 1))] = np.nan
    texts = [[f"{x:.{int(x < 9.95)}f}" if x >= 0 else "" for x in row] for row in ratios.tolist()]
    return _map(table, texts, depths, f"1/{2**_MOST_DOUBLINGS}", str(2**_MOST_DOUBLINGS))


def _map(table: Any, texts: list[list[str]], depths: Floats, *ends: str) -> HeatMap:
    rows = [
        [Cell(text, None if math.isnan(depth) else depth) for text, depth in zip(*row, strict=True)]
        for row in zip(texts, depths.tolist(), strict=True)
    ]
    return HeatMap([str(table.groups[place]) for place in table.largest()], rows, *ends)


def leading(changes: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """The changes that are largest beside their intervals, in their own order."""

    def doubt(at: int) -> float:
        change = changes[at][1]
        return float((change.interval[1] - change.interval[0]) / abs(change.value))

    return [changes[at] for at in sorted(sorted(range(len(changes)), key=doubt)[:MOST_CHANGES])]


class Link(NamedTuple):
    """Two groups, their ties, and those over what their sizes would give."""

    first: str
    second: str
    ties: Any
    ratio: Any


def links(table: Any) -> tuple[list[Link], list[Link]]:
    """The closest pairs of groups for their size, and the most distant.

    Each stands out from the pairs of different groups as a whole. They are chosen by the cautious
    end of a wide interval, so that noise lifts no small pair.
    """
    scaled, (rows, columns) = table.over_expected(), table.places()
    between = rows[rows != columns], columns[rows != columns]
    ratios, margins = scaled.fitted[between], _CLEAR_ERRORS * scaled.std_errors[between]

    def link(at: int) -> Link:
        cell = int(between[0][at]), int(between[1][at])
        ties = table.cell(*cell).fitted(float(table.most[cell]))
        ratio = scaled.cell(*cell).fitted(float(scaled.most[cell]))
        return Link(str(table.groups[cell[0]]), str(table.groups[cell[1]]), ties, ratio)

    usual = np.average(ratios, weights=table.pairs[between])
    low, high = ratios - margins, ratios + margins
    close = [at for at in np.argsort(-low)[:_MOST_LINKS] if low[at] > usual * _STANDING_OUT]
    far = [at for at in np.argsort(high)[:_MOST_LINKS] if high[at] < usual / _STANDING_OUT]
    close.sort(key=lambda at: -ratios[at])
    far.sort(key=lambda at: ratios[at])
    return list(map(link, close)), list(map(link, far))
