"""The options of a reading, and those of them that a result must state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from functools import cached_property
from numbers import Real
from typing import NamedTuple

from hushgraph.errors import InputError, check_whole
from hushgraph.files.times import FIRST_UNIX, Moment, Window

NO_WEIGHT = "none"
"""Given as the weight, makes each row weigh 1 whatever the input says."""
TABLE_OPTIONS = "columns", "weight", "split", "time_column", "since", "until", "max_recipients"
_ALWAYS = "format", "encoding", "label_column", "drop_unknown", "min_weight", "directed"
_YEAR_9999 = 2.5e11


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the caller says of an input; see `read_graph`."""

    label_column: str | int | None = None
    columns: str | Sequence[str | int] | None = None
    split: str | None = None
    weight: str | int | None = None
    min_weight: float | None = None
    time_column: str | int | None = None
    since: Moment | None = None
    until: Moment | None = None
    max_recipients: int | None = None
    directed: bool = False
    drop_unknown: bool = False
    node_key: str | None = None
    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.max_recipients is not None:
            check_whole("--max-recipients", self.max_recipients, 1, 10**9)
        least = 0 if self.min_weight is None else self.min_weight
        if not isinstance(least, Real) or not abs(least) < float("inf"):
            raise InputError(f"--min-weight must be a finite number, not {least!r}. Try 3.")
        if self.split is not None and not (self.split and isinstance(self.split, str)):
            raise InputError("--split takes the text between two names in a cell, such as ';'.")
        if self.window and self.time_column is None:
            raise InputError("--since and --until need --time-column (time_column= in Python).")

    @cached_property
    def window(self) -> Window | None:
        """The times to keep, if not all."""
        unbounded = self.since is None and self.until is None
        return None if unbounded else Window.of(self.since, self.until)

    @property
    def ends(self) -> list[str]:
        """The sender's column and the recipients', as given, or none."""
        if self.columns is None:
            return []
        given = self.columns.split(",") if isinstance(self.columns, str) else self.columns
        if not isinstance(given, Sequence) or len(given) < 2:
            raise InputError(
                "--columns takes two columns or more, by name or by number from 1, as in "
                "--columns 2,3 or --columns From,To,Cc."
            )
        return [str(column).strip() for column in given]

    @property
    def numbered_ends(self) -> list[int]:
        """The indices of the ends' columns, if the caller gives all by number."""
        return [max(int(x) - 1, 0) for x in self.ends] if all(map(str.isdecimal, self.ends)) else []

    @property
    def weight_column(self) -> str | int | None:
        """The column or attribute of weights that the caller names, if any."""
        return None if self.weight == NO_WEIGHT else self.weight

    @property
    def column_names(self) -> set[str]:
        """The names by which the caller asks for columns, in lower case."""
        given = map(str, [*self.ends, self.weight_column or "", self.time_column or ""])
        return {name.strip().casefold() for name in given if name and not name.isdecimal()}

    def given(self, *names: str) -> list[str]:
        """Those of these options that the caller set."""
        return [name for name in names if getattr(self, name) is not None]

    def allow(self, kind: str, *names: str) -> None:
        """Refuse any other option, which this kind of input would ignore."""
        for name in self.given(*(x.name for x in fields(self) if x.name not in names + _ALWAYS)):
            raise InputError(
                f"--{name.replace('_', '-')} ({name}= in Python) does not apply to {kind}. "
                "Leave it out."
            )


class Selection(NamedTuple):
    """Which rows of an input counted as ties. It follows from options alone, so it is public."""

    period: str | None = None
    """The window of time, in words."""
    max_recipients: int | None = None
    min_weight: float | None = None
    weight: str | None = None
    """The column of weights, if the caller named one."""
    columns: str | None = None
    """The columns of people, if the caller named them."""

    def narrowed(self, options: Options) -> Selection:
        """This selection, after a further reading with those options."""
        period = _period(*options.window) if options.window else None
        length = None if options.max_recipients is None else int(options.max_recipients)
        least = None if options.min_weight is None else float(options.min_weight)
        if least is not None and self.min_weight is not None:
            least = max(least, self.min_weight)
        weight = None if options.weight is None else str(options.weight)
        given = Selection(period, length, least, weight, ",".join(options.ends) or None)._asdict()
        return self._replace(**{name: x for name, x in given.items() if x is not None})


def _period(since: float, until: float) -> str:
    start, end = _moment(since), _moment(until)
    if FIRST_UNIX <= until < _YEAR_9999 and until % 86_400 == 0:
        end = str((datetime.fromtimestamp(until, UTC) - timedelta(days=1)).date())
    if since == -float("inf"):
        return f"up to {end}"
    return f"from {start}" if until == float("inf") else f"{start} to {end}"


def _moment(seconds: float) -> str:
    if not FIRST_UNIX <= seconds < _YEAR_9999:
        return f"time {seconds:.15g}"  # a log's own clock
    moment = datetime.fromtimestamp(seconds, UTC)
    return str(moment.date()) if seconds % 86_400 == 0 else f"{moment:%Y-%m-%d %H:%M:%S} UTC"
