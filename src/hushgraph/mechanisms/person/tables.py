"""The ties between public groups, with a cap for each cell."""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from functools import partial
from typing import TypeAlias

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies
from hushgraph.mechanisms.person.climb import choose_cap, most_ties
from hushgraph.mechanisms.person.counts import release_capped
from hushgraph.mechanisms.person.noise import GridNoise
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.units import Unit
from hushgraph.results.estimate import Estimate
from hushgraph.results.table import GroupTable
from hushgraph.system.workers import with_progress

Cell: TypeAlias = tuple[int, int]

_CLIMB_SHARE = _ROUGH_SHARE = Fraction(1, 10)
_HEADROOM, _ROUGH_CAP_DIVISOR, _STEEPNESS = 4, 16, 1.2
# With fewer people than this times groups²/ε, a table is off by a third of all ties or more.
_PEOPLE_NEEDED = 30


def least_group_size(epsilon: Fraction, groups: int) -> float:
    """The people that each of so many groups needs, for its row to be more than noise."""
    return max(2, float(_PEOPLE_NEEDED * groups / epsilon))


def require_enough_people(people: int, groups: int, epsilon: Fraction, share: Fraction) -> None:
    """Refuse a table that gets this share of ε, if its public sizes show it would be all noise."""
    fitting = math.isqrt(math.floor(people * epsilon * share / _PEOPLE_NEEDED))
    if groups > fitting:
        way_out = "Not even 2 groups would work. Raise"
        if fitting > 1:
            way_out = (
                f"At most {fitting} groups would work, and fewer work better. Merge some, raise"
            )
        needed = math.ceil(10 * _PEOPLE_NEEDED * groups**2 / (max(people, 1) * share)) / 10
        raise InputError(
            f"With each person protected, a table of {groups:,} groups among {people:,} people "
            f"would be all noise at ε={float(epsilon):g}. {way_out} epsilon to {needed:.15g}, "
            "or protect each tie instead. Nothing was spent."
        )


def capped_table(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    names: tuple[Hashable, ...],
    group_of: Ints,
    unit: Unit,
    max_degree: int | None = None,
    directed: bool = False,
    earlier_caps: Floats | None = None,
) -> GroupTable:
    """Release each cell as a capped count of its own. Group ``len(names)`` is left out.

    Privacy
    -------
    Pure ``epsilon``. Unless the caps are given, `_choose_caps` spends a share of it. The rest pays
    for the table. With direction it pays, in halves, for two tables of simple graphs: the arcs up
    the order of the groups, and those down it. A pair's weight in each follows from that pair
    alone. Weights are rounded as in `Unit.steps`.
    """
    groups = len(names)
    sizes = np.bincount(group_of, minlength=groups)[:groups]
    ways = (
        [unit.arc_steps(way, job.noise) for way in graph.up_and_down(group_of)]
        if directed
        else [unit.steps(graph.weights, graph.edge_count, job.noise)]
    )
    cells = [cell_ties(graph, group_of, groups, weights) for weights in ways]
    # What a cap of one tie lets a person count for. Inside a group, both directions add up.
    scale = unit.top * unit.step * (1 + directed * np.eye(groups))
    if earlier_caps is not None:
        # The rows' parts of ε rest on symmetry, so that is not left to whoever wrote the file.
        symmetric = np.minimum(earlier_caps, earlier_caps.T) / scale
        caps = np.minimum(_partners(sizes), np.rint(symmetric)).astype(np.int64)
    elif max_degree is not None:
        caps = np.minimum(_partners(sizes), max_degree)
    else:
        heavier = np.max(ways, axis=0)
        either = cell_ties(graph, group_of, groups, heavier) if directed else cells[0]
        caps = _choose_caps(graph, heavier, either, group_of, sizes, unit, epsilon, job)
        epsilon *= 1 - _CLIMB_SHARE - _ROUGH_SHARE
    released = [release_cells(way, unit, job, caps, epsilon / len(ways)) for way in cells]
    parts = {cell: [released[-(cell[0] > cell[1])][cell]] for cell in released[0]}
    parts |= {(at, at): [way[at, at] for way in released] for at in range(groups)}
    values, errors = np.empty((2, groups, groups))
    for cell, counts in parts.items():
        values[cell] = sum(count.value for count in counts)
        errors[cell] = math.hypot(*(count.std_error for count in counts))
    note = _note(caps * scale, "ties" if unit.max_weight is None else "in weight")
    about = job.privacy, note, partial(_half_width, parts), caps * scale
    return GroupTable(names, values, errors, *about, sizes=sizes, directed=directed)


def _choose_caps(
    graph: Graph,
    weights: Ints,
    cells: dict[Cell, CappedTies],
    group_of: Ints,
    sizes: Ints,
    unit: Unit,
    epsilon: Fraction,
    job: Job,
) -> Ints:
    """Spend one share of ε to climb on all the ties, and another on a rough table."""
    grouped = np.maximum(group_of[graph.low], group_of[graph.high]) < len(sizes)
    ties = CappedTies(graph.size, graph.low[grouped], graph.high[grouped], weights[grouped])
    most, share = unit.top * most_ties(int(sizes.sum())), epsilon * _CLIMB_SHARE
    cap = (
        choose_cap(ties, share, job.noise, headroom=_HEADROOM, most=most, unit=unit.top) / unit.top
    )
    low_caps = np.minimum(_partners(sizes), math.ceil(cap / _ROUGH_CAP_DIVISOR))
    rough = release_cells(cells, unit, job, low_caps, epsilon * _ROUGH_SHARE)
    wanted = np.ceil(cap * cap_shares(rough, sizes, epsilon)).astype(np.int64)
    return np.minimum(_partners(sizes), wanted)


def _partners(sizes: Ints) -> Ints:
    """The most ties that a person could have in each cell."""
    return np.maximum.outer(sizes, sizes) - np.eye(len(sizes), dtype=np.int64)


def release_cells(
    cells: dict[Cell, CappedTies], unit: Unit, job: Job, caps: Ints, epsilon: Fraction
) -> dict[Cell, Estimate]:
    """Release each cell at its public cap, which is in ties of the greatest weight.

    Privacy
    -------
    Pure ``epsilon``. A cell's count depends on its own ties alone, so a person in group a moves
    only the cells of row a. No row's parts of ε add up to more than all of it.
    """
    parts, estimates = row_parts(caps), {}
    whole = int(parts.sum(axis=1).max())
    for (row, column), ties in with_progress(iter(cells.items()), len(cells), "Counting"):
        noise = GridNoise.of(epsilon * Fraction(int(parts[row, column]), whole))
        estimates[row, column] = estimates[column, row] = release_capped(
            ties, unit.top * int(caps[row, column]), noise, job, "", unit.step
        )
    return estimates


def cap_shares(rough: dict[Cell, Estimate], sizes: Ints, epsilon: Fraction) -> Floats:
    """Each cell's share of the cap: about the share of a mean person's ties that its people have.

    At a larger ε the shares move toward 1, since a high cap then costs less than its bias.
    """
    ends = np.empty((len(sizes),) * 2)
    for (row, column), cell in rough.items():
        ends[row, column] = max(cell.value, cell.std_error / math.sqrt(2)) * (1 + (row == column))
    if not ends.any():
        return ends
    shares = ends / np.minimum.outer(sizes, sizes) / (ends.sum() / sizes.sum())
    return np.minimum(shares, 1) ** (_STEEPNESS / max(float(epsilon), 1) ** 0.25)


def cell_ties(graph: Graph, group_of: Ints, groups: int, weights: Ints) -> dict[Cell, CappedTies]:
    """The ties of each unordered cell, among the people of its two groups alone."""
    by_group = np.argsort(group_of, kind="stable")
    starts = np.searchsorted(group_of[by_group], np.arange(groups + 2))
    place = np.empty(graph.size, dtype=np.int32)
    place[by_group] = np.arange(graph.size) - starts[group_of[by_group]]
    swapped = group_of[graph.low] > group_of[graph.high]
    first = np.where(swapped, graph.high, graph.low)
    second = np.where(swapped, graph.low, graph.high)
    keys = group_of[first].astype(np.int64) * (groups + 1) + group_of[second]
    order = np.argsort(keys, kind="stable")
    ends = np.searchsorted(keys[order], np.arange((groups + 1) ** 2 + 1))
    sizes, cells = np.diff(starts).tolist(), {}
    for row, column in zip(*(side.tolist() for side in np.triu_indices(groups)), strict=True):
        key, offset = row * (groups + 1) + column, 0 if row == column else sizes[row]
        ties = order[ends[key] : ends[key + 1]]
        cells[row, column] = CappedTies(
            offset + sizes[column], place[first[ties]], offset + place[second[ties]], weights[ties]
        )
    return cells


def row_parts(caps: Ints) -> Ints:
    """Symmetric whole numbers whose rows have like sums, and that grow as the caps' square roots.

    Parts of ε in these proportions make the sum of the cells' errors about the least.
    """
    parts = np.sqrt(np.maximum(caps, 1))
    for _ in range(20):
        roots = np.sqrt(parts.sum(axis=1))
        parts /= np.outer(roots, roots)
    return np.ceil(parts * 2**20).astype(np.int64)


def _note(caps: Floats, what: str) -> str:
    least, most = (f"{cap:,.15g}" for cap in (caps.min(), caps.max()))
    return (
        f"The cap is {most if least == most else f'from {least} to {most}'} {what} for each person "
        "in each cell. People over it count only up to it, so a whole cell may be higher. The "
        "errors and the intervals are those of the capped cells."
    )


def _half_width(parts: dict[Cell, list[Estimate]], row: int, column: int, level: float) -> float:
    return math.hypot(*(count.margin(level) for count in parts[row, column]))
