"""The options of a reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hushgraph.errors import InputError

NO_WEIGHT = "none"
"""Given as the weight, makes each row weigh 1 whatever the input says."""


@dataclass(frozen=True)
class Options:
    """What the caller says of an input; see `read_graph`."""

    columns: str | Sequence[str | int] | None = None
    weight: str | int | None = None
    header: bool | None = None
    node_key: str | None = None
    format: str | None = None
    sheet: str | None = None

    @property
    def pair(self) -> list[str]:
        """The two endpoint columns as given, or none."""
        if self.columns is None:
            return []
        given = self.columns.split(",") if isinstance(self.columns, str) else self.columns
        if not isinstance(given, Sequence) or len(given) != 2:
            raise InputError(
                "--columns takes two columns, by name or by number from 1, as in --columns 2,3."
            )
        return [str(column).strip() for column in given]

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse options that this kind of input would ignore."""
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(
                    f"--{name.replace('_', '-')} ({name}= in Python) does not apply to {kind}. "
                    "Leave it out."
                )
