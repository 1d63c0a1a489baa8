"""A report's figures, and how they changed since an earlier report."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.files.opening import FilePath, decode, reading
from hushgraph.results.releases.sets import Partition


class _Dumped(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


Previous: TypeAlias = FilePath | Mapping[str, Any] | _Dumped
Range: TypeAlias = tuple[float, float]
Key: TypeAlias = tuple[str, ...]
"""A figure's name, and then the groups that it is about."""

_LONGEST_TEXT = 2_000
_GIVE_JSON = "Give the file that an earlier `hushgraph report --json` printed."


class Figure(NamedTuple):
    """One number of a report, fitted to what is possible."""

    value: float
    interval: Range
    joint_interval: Range
    """So wide that those of all the figures, in two such reports, hold together 95% of the time."""
    mostly_noise: bool
    caps: tuple[float, ...] = ()
    """Where a person is protected, the caps that were chosen for this figure alone."""


class Change(NamedTuple):
    """One figure in two reports."""

    before: Figure
    now: Figure
    value: float
    interval: Range
    clear: bool
    """Whether it differs from 0 even after allowing for all the figures that were compared."""

    @classmethod
    def of(cls, before: Figure, now: Figure) -> Change:
        """Subtract. The noise is independent, so the intervals' arms add in squares.

        See Zou and Donner, "Construction of Confidence Limits about Effect Measures" (2008).
        """
        value = now.value - before.value

        def interval(old: Range, new: Range) -> Range:
            down = math.hypot(now.value - new[0], old[1] - before.value)
            up = math.hypot(new[1] - now.value, before.value - old[0])
            return value - down, value + up

        low, high = interval(before.joint_interval, now.joint_interval)
        clear = (low > 0 or high < 0) and not math.isclose(before.value, now.value)
        return cls(before, now, value, interval(before.interval, now.interval), clear)


class Earlier(NamedTuple):
    """What a comparison needs of an earlier report. All of it has been published."""

    title: str
    period: str
    date: str
    epsilon: float
    settings: Mapping[str, Any]
    sizes: Mapping[str, int]
    """The people in each row of its table."""
    merged: frozenset[str]
    figures: Mapping[Key, Figure]
    caps: Floats | None

    @classmethod
    def of(cls, previous: Previous) -> Earlier:
        """Read and check a report, its ``to_dict()``, or the file of its JSON."""
        if not isinstance(previous, str | os.PathLike):
            return cls._parse(previous.to_dict() if hasattr(previous, "to_dict") else previous)
        with reading(previous) as data:
            try:
                fields = json.loads(decode(data))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"It is not JSON. {_GIVE_JSON}") from None
            return cls._parse(fields)

    def require_same(self, settings: Mapping[str, Any], groups: Iterable[Hashable]) -> None:
        """Refuse to compare figures that mean different things."""
        for name, now in settings.items():
            if _plain(before := self.settings.get(name)) != _plain(now):
                raise InputError(
                    f"The earlier report has {name}={before!r}, and this one {name}={now!r}, so "
                    "their figures can't be compared. Use the same settings, or leave out previous."
                )
        kept = list(self.sizes)[: -1 if self.merged else None]
        for name in sorted({*kept, *self.merged} ^ set(map(str, groups))):
            raise InputError(
                f"Only one of the two reports has the group {name!r}, so their figures can't be "
                "compared. Use the same groups, or leave out previous."
            )

    def same_rows(self, rows: Partition) -> Partition:
        """Give the rows their earlier order and names, and refuse one that is now a person."""
        texts, names = list(self.sizes), list(rows.names)
        if self.merged:
            names[-1] = texts[-1]
        order = np.argsort([texts.index(str(name)) for name in names])
        for row in np.flatnonzero(rows.sizes < min(2, len(names))):
            raise InputError(
                f"{str(names[row])!r} has a row in the earlier report, and is now one person, who "
                "gets none. Leave out previous, or add someone else to that group."
            )
        return Partition(tuple(names[row] for row in order), np.argsort(order)[rows.group_of])

    def changes(self, figures: Mapping[Key, Figure]) -> dict[Key, Change]:
        """The change in each figure that both reports have, with the same caps."""
        pairs = ((key, self.figures.get(key), now) for key, now in figures.items())
        return {key: Change.of(old, now) for key, old, now in pairs if old and old.caps == now.caps}

    @classmethod
    def _parse(cls, fields: Any) -> Earlier:
        if isinstance(fields, Mapping) and "split" in fields and "settings" not in fields:
            raise InputError(
                "The earlier report is from version 0.1, which did not record what counted as a "
                "tie. Leave out previous; the next report can be compared with this one."
            )
        try:
            table, texts = fields["table"], (fields[name] for name in ("title", "period", "date"))
            sizes = dict(zip(map(str, table["groups"]), map(int, table["sizes"]), strict=True))
            caps = None
            if "caps" in table:
                caps = np.abs(np.reshape(_numbers(np.ravel(table["caps"])), (len(sizes),) * 2))
            title, period, date = (check_text("earlier report", text or "") for text in texts)
            check_text("earlier report", list(sizes)[-1] if fields["merged"] else "")
            return cls(
                title,
                period,
                date,
                _numbers([fields["epsilon"]])[0],
                settings=dict(fields["settings"]),
                sizes=sizes,
                merged=frozenset(map(str, fields["merged"])),
                figures={(x["name"], *x["groups"]): _figure(x) for x in fields["figures"]},
                caps=caps,
            )
        except (LookupError, TypeError, ValueError, OverflowError):
            raise InputError(f"The earlier report is damaged, or is none. {_GIVE_JSON}") from None


def check_text(name: str, given: object) -> str:
    """Refuse words that a page or a ledger could not hold."""
    if len(text := str(given)) > _LONGEST_TEXT:
        raise InputError(f"The {name} has more than {_LONGEST_TEXT:,} characters. Shorten it.")
    if any("\ud800" <= letter <= "\udfff" for letter in text):
        raise InputError(f"The {name} {text!a} has bytes that are not UTF-8. Type it again.")
    return text


def _figure(fields: Mapping[str, Any]) -> Figure:
    (value,), (low, high) = _numbers([fields["value"]]), _numbers(fields["interval"])
    least, most = _numbers(fields["joint_interval"])
    caps = _numbers(fields["caps"])
    return Figure(value, (low, high), (least, most), bool(fields["mostly_noise"]), caps)


def _numbers(given: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, given))
    if not all(abs(number) < 1e100 for number in numbers):
        raise ValueError
    return numbers


def _plain(setting: object) -> object:
    """A column is found in any letter case."""
    return setting.strip().casefold() if isinstance(setting, str) else setting
