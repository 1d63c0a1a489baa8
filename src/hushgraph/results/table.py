"""A noisy group-by-group table."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Tabular
from hushgraph.results.estimate import Estimate
from hushgraph.roster import plain_label


@dataclass(frozen=True, eq=False)
class GroupTable(Tabular):
    """The ties between each two groups, and on the diagonal those inside each. Safe to publish.

    ``table["Sales", "Legal"]`` is one cell as an `Estimate`.
    """

    display_as = "table"

    groups: tuple[Hashable, ...]
    values: Floats
    std_errors: Floats
    privacy: Guarantee
    note: str | None = None
    half_width: Callable[[int, int, float], float] | None = field(default=None, repr=False)
    """Maps a row, a column and a level to half the interval's width, where it is not normal."""
    caps: Floats | None = None
    """Where a person is protected, the most that one counts for in each cell."""

    def __getitem__(self, names: tuple[Hashable, Hashable]) -> Estimate:
        texts = list(map(str, self.groups))
        for name in names:
            if str(name) not in texts:
                raise InputError(f"{name!r} is not one of the table's groups. Check its spelling.")
        return self._cell(*sorted(texts.index(str(name)) for name in names))

    def cells(self) -> Iterator[tuple[Hashable, Hashable, Estimate]]:
        """Yield each unordered pair of groups once, with its estimate."""
        for row, column in itertools.combinations_with_replacement(range(len(self.groups)), 2):
            yield self.groups[row], self.groups[column], self._cell(row, column)

    def columns(self) -> dict[str, Any]:
        """Each unordered pair of groups once, with its value and standard error."""
        cells = np.triu_indices(len(self.groups))
        first, second = ([self.groups[index] for index in side] for side in cells)
        values, errors = self.values[cells].tolist(), self.std_errors[cells].tolist()
        caps = {} if self.caps is None else {"cap": self.caps[cells].tolist()}
        return {"group": first, "other": second, "value": values, "std_error": errors, **caps}

    def to_dict(self) -> dict[str, Any]:
        """The groups, the two matrices and the guarantee, for JSON. An unknown error is None."""
        errors = self.std_errors.astype(object)
        errors[np.isnan(self.std_errors)] = None
        return {
            "groups": [plain_label(name) for name in self.groups],
            "values": self.values.tolist(),
            "std_errors": errors.tolist(),
            **({} if self.caps is None else {"caps": self.caps.tolist()}),
            **self.privacy.to_dict(),
            **({"note": self.note} if self.note else {}),
        }

    def _cell(self, row: int, column: int) -> Estimate:
        width = partial(self.half_width, row, column) if self.half_width else None
        value, error = float(self.values[row, column]), float(self.std_errors[row, column])
        cap = None if self.caps is None else float(self.caps[row, column])
        return Estimate(value, error, self.privacy, self.note, width, cap=cap)
