"""A noisy group-by-group table, and the same table allowing for the groups' sizes."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Tabular
from hushgraph.results.estimate import Estimate, NoisySum
from hushgraph.roster import plain_label

_MOST_GROUPS_DRAWN = 60


@dataclass(frozen=True, eq=False)
class GroupTable(Tabular):
    """The ties between each two groups, and on the diagonal those inside each. Safe to publish.

    ``table["Sales", "Legal"]`` is one cell as an `Estimate`. The ``values`` are unbiased, so a
    small one can be negative; those in ``fitted`` can't.
    """

    display_as = "table"

    groups: tuple[Hashable, ...]
    values: Floats
    std_errors: Floats
    privacy: Guarantee
    note: str | None = None
    half_width: Callable[[int, int, float], float] | None = field(default=None, repr=False)
    """Maps a row, a column and a level to half the interval's width, where it is not normal.

    It is the same for cells with the same standard error.
    """
    caps: Floats | None = None
    """Where a person is protected, the most that one counts for in each cell."""
    _: KW_ONLY
    sizes: Ints | None = None
    """The number of people in each group. A study's table has none."""
    directed: bool = False
    """Whether ``table[a, b]`` runs from a to b, and so may differ from ``table[b, a]``."""
    reciprocity: Estimate | None = None
    """In a directed graph, the share of arcs among the groups' people that are returned."""

    def __getitem__(self, names: tuple[Hashable, Hashable]) -> Estimate:
        for name in names:
            if str(name) not in self._places:
                raise InputError(f"{name!r} is not one of the table's groups. Check its spelling.")
        row, column = (self._places[str(name)] for name in names)
        return self.cell(row, column)

    def cell(self, row: int, column: int) -> Estimate:
        """One cell, by its place."""
        row, column = (row, column) if self.directed else sorted((row, column))
        width = partial(self.half_width, row, column) if self.half_width else None
        value, error = float(self.values[row, column]), float(self.std_errors[row, column])
        cap = None if self.caps is None else float(self.caps[row, column])
        return Estimate(value, error, self.privacy, self.note, width, cap=cap)

    def cells(self) -> Iterator[tuple[Hashable, Hashable, Estimate]]:
        """Yield each pair of groups with its estimate, in both orders only if it is directed."""
        for row, column in zip(*(side.tolist() for side in self.places()), strict=True):
            yield self.groups[row], self.groups[column], self.cell(row, column)

    def places(self) -> tuple[Ints, Ints]:
        """The row and the column of each cell that `cells` yields."""
        listed = np.ones(self.values.shape, dtype=bool)
        rows, columns = np.nonzero(listed if self.directed else np.triu(listed))
        return rows, columns

    def largest(self) -> Ints:
        """The places, in order, of as many of the largest groups as a page can draw."""
        sizes = np.zeros(len(self.groups)) if self.sizes is None else self.sizes
        return np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS_DRAWN])

    def half_widths(self, level: float = 0.95) -> Floats:
        """Half the width of each cell's interval, as a matrix."""
        errors, firsts = np.unique(self.std_errors, return_index=True)
        cells = (self.cell(*divmod(first, len(self.groups))) for first in firsts.tolist())
        widths = np.array([cell.margin(level) for cell in cells])
        return widths[np.searchsorted(errors, self.std_errors)]

    def noise_margins(self) -> Floats:
        """What a cell must exceed, so that noise lifts an empty one in about one map of ten."""
        drawn = len(self.largest())
        cells = drawn**2 if self.directed else drawn * (drawn + 1) / 2
        return np.nan_to_num(self.half_widths(1 - min(0.05, 0.2 / cells)))

    def total(self, rows: Ints, columns: Ints, times: Floats | float = 1.0) -> Estimate:
        """Add up distinct cells, each so many times, as if their errors were uncorrelated."""
        if not len(rows):
            return Estimate(0.0, 0.0, self.privacy)
        times = np.broadcast_to(times, len(rows))
        variances = (times * self.std_errors[rows, columns]) ** 2
        value, most = float(times @ self.values[rows, columns]), int(variances.argmax())
        # The sum is near normal, but far out its tail is that of the noisiest cell.
        step = float(times.max()) if self.privacy.max_weight is None else 0
        rest = NoisySum(0, max(variances.sum() - variances[most], 0), step).estimate(self.privacy)
        noisiest = self.cell(int(rows[most]), int(columns[most]))
        width = partial(_total_width, rest, noisiest, float(times[most]))
        return Estimate(value, math.sqrt(variances.sum()), self.privacy, self.note, width)

    @cached_property
    def pairs(self) -> Floats:
        """The number of ties that each cell has room for."""
        return pairs_in_cells(self._known_sizes(), self.directed)

    @cached_property
    def most(self) -> Floats:
        """The highest value that each cell could truly have."""
        return self.pairs * (self.privacy.max_weight or 1)

    @property
    def fitted(self) -> Floats:
        """The values, brought within 0 and ``most``. That adds bias, but never error."""
        return np.clip(self.values, 0, math.inf if self.sizes is None else self.most)

    @property
    def measure(self) -> str:
        """What the values count."""
        return "Ties" if self.privacy.max_weight is None else "Weight"

    def per_person(self) -> GroupTable:
        """The contact matrix: in ``[a, b]``, the ties to b of an average member of a."""
        ends = 1 + np.eye(len(self.groups)) * (not self.directed)
        factors = ends / self._known_sizes()[:, None]
        return self._scaled(f"{self.measure} per person", factors, 0, directed=True)

    def over_expected(self) -> GroupTable:
        """Each cell over what it would hold if all pairs of people were tied alike.

        It is NaN for a cell without pairs, and everywhere if the table's total is mostly noise.
        """
        places = self.places()
        total, pairs = self.total(*places), self.pairs
        known = math.nan if total.value <= 0 or total.interval()[0] <= 0 else total.value
        factors = pairs[places].sum() / known / np.where(pairs > 0, pairs, math.nan)
        doubt = total.std_error / known
        return self._scaled("Observed over expected", factors, doubt, directed=self.directed)

    def columns(self) -> dict[str, Any]:
        """Each pair of groups that `cells` yields, with its value and standard error."""
        cells = self.places()
        first, second = ([self.groups[index] for index in side.tolist()] for side in cells)
        values, errors = self.values[cells].tolist(), self.std_errors[cells].tolist()
        caps = {} if self.caps is None else {"cap": self.caps[cells].tolist()}
        return {"group": first, "other": second, "value": values, "std_error": errors, **caps}

    def matrices(self) -> Iterator[tuple[str, Floats]]:
        """Yield each matrix of `to_dict` under its name."""
        yield from {"values": self.values, "std_errors": self.std_errors}.items()
        if self.caps is not None:
            yield "caps", self.caps
        if self.sizes is not None:
            yield "fitted", self.fitted
            yield "per_person", self.per_person().values
            yield "over_expected", self.over_expected().values

    def about(self) -> dict[str, Any]:
        """All of `to_dict` but the matrices."""
        return {
            "groups": [plain_label(name) for name in self.groups],
            **({} if self.sizes is None else {"sizes": self.sizes.tolist()}),
            "directed": self.directed,
            **({"reciprocity": self.reciprocity.to_dict()} if self.reciprocity else {}),
            **self.privacy.to_dict(),
            **({"note": self.note} if self.note else {}),
        }

    def to_dict(self) -> dict[str, Any]:
        """The groups, the matrices and the guarantee, for JSON. An unknown number is None."""
        lists = {name: np.where(np.isnan(x), None, x).tolist() for name, x in self.matrices()}  # type: ignore[call-overload]
        return self.about() | lists

    @cached_property
    def _places(self) -> dict[str, int]:
        return {str(name): place for place, name in enumerate(self.groups)}

    def _known_sizes(self) -> Floats:
        if self.sizes is None:
            raise InputError("This table can't be scaled by size. Use a table of counts.")
        return self.sizes.astype(float)

    def _scaled(self, measure: str, factors: Floats, doubt: float, directed: bool) -> GroupTable:
        """``doubt`` is the relative error that all the factors share."""
        errors = factors * np.hypot(self.std_errors, doubt * self.values)
        values, width = self.values * factors, partial(_scaled_width, self, errors)
        about = {"counts": self, "factors": factors, "label": measure, "directed": directed}
        return ScaledTable(self.groups, values, errors, self.privacy, self.note, width, **about)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, kw_only=True)
class ScaledTable(GroupTable):
    """A table of counts, each times a factor that allows for the sizes of its groups."""

    counts: GroupTable = field(repr=False)
    factors: Floats = field(repr=False)
    label: str

    def half_widths(self, level: float = 0.95) -> Floats:
        """Half the width of each cell's interval, as a matrix."""
        errors = np.where(self.counts.std_errors == 0, 1, self.counts.std_errors)
        return self.counts.half_widths(level) / errors * self.std_errors

    @cached_property
    def most(self) -> Floats:
        """The highest value that each cell could truly have."""
        return self.counts.most * self.factors

    @property
    def fitted(self) -> Floats:
        """The fitted counts, scaled."""
        return self.counts.fitted * self.factors

    @property
    def measure(self) -> str:
        """What the values count."""
        return self.label


def pairs_in_cells(sizes: Floats, directed: bool) -> Floats:
    """The pairs of people in each cell of a table, for groups of those sizes."""
    pairs = np.outer(sizes, sizes)
    np.fill_diagonal(pairs, sizes * (sizes - 1) / (1 if directed else 2))
    return pairs


def _total_width(rest: Estimate, noisiest: Estimate, times: float, level: float) -> float:
    return math.hypot(rest.margin(level), times * noisiest.margin(level))


def _scaled_width(counts: GroupTable, errors: Floats, row: int, column: int, level: float) -> float:
    cell = counts.cell(row, column)
    return float(cell.margin(level) / (cell.std_error or 1) * errors[row, column])
