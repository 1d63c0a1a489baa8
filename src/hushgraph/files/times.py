"""Which rows of a log fall in a window of time."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from hushgraph.arrays import Bools, Floats
from hushgraph.errors import InputError
from hushgraph.files.table import Table

Moment: TypeAlias = str | int | float | date

FIRST_UNIX = 1e8
"""Below this (1973), a number may be a year, a spreadsheet's day, or seconds from any start."""
_MONTHS = "january february march april may june july august september october november december"
_PARTS = (
    r"^(?P<day>.*?)(?:T?(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r"(?P<half>[\s\pZ]*(?i:[ap]\.?m\.?))?(?P<rest>.*))?$"
)
_ZONE = re.compile(r"(?:\b(?:z|utc?|gmt)\b)?\s*(?:([+-])(\d\d?)(?::?([0-5]\d))?\b)?\s*(\(.*\))?")
_ORDERS = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}


class Window(NamedTuple):
    """From `since` up to but not including `until`, in seconds since 1970."""

    since: float
    until: float

    @classmethod
    def of(cls, since: Moment | None, until: Moment | None) -> Window:
        """Read the bounds, which are ISO dates or Unix times."""
        window = cls(_bound("since", since, -np.inf), _bound("until", until, np.inf))
        if window.since >= window.until:
            raise InputError("--since must come before --until, which is not itself included.")
        return window

    def rows(
        self, table: Table, column: int, start: int, needed: Bools
    ) -> tuple[Bools, list[Bools]]:
        """Which rows are inside? The `needed` ones must have a time that can be read.

        Also marks, for each order of a date that would keep other rows, those that rule it out.
        """
        own_clock = any(0 < abs(bound) < FIRST_UNIX for bound in self)
        readings = _read_times(table, column, start, own_clock)
        fix = "Write all times like 2026-04-01 or 2026-04-01T09:30:00+02:00, or as Unix times."
        if own_clock:
            fix = "It is not a number, as --since or --until is. Give those like 2026-04-01."
        unread = {order: np.isnan(times) & needed for order, times in readings.items()}
        inside = {order: (self.since <= x) & (x < self.until) for order, x in readings.items()}
        fitting = [order for order in readings if not unread[order].any()]
        if not fitting:
            row, fault = max(int(rows.argmax()) for rows in unread.values()), "cannot be read"
        else:
            # No one row may pick the order, so it takes two to rule one out.
            rivals = [x for x in readings if np.count_nonzero(unread[x]) < 2]
            kept = inside[fitting[0]]
            changes = {x: (inside[x] != kept) & needed & ~unread[x] for x in readings}
            if not (differ := np.any([changes[x] for x in rivals], axis=0)).any():
                return kept, [unread[x] for x in readings if changes[x].any()]
            row, fault = int(differ.argmax()), f"may be {' or '.join(rivals)}"
        (text,) = table.cells(column, slice(start + row, start + row + 1))
        raise InputError(f"The time {text[:60]!r} on {table.place(start + row)} {fault}. {fix}")


def _bound(name: str, given: Moment | None, absent: float) -> float:
    if given is None:
        return absent
    text = str(given).strip()
    with suppress(ValueError):
        if not re.fullmatch(r"-?\d+(\.\d*)?", text):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).timestamp()
        seconds = _unix(np.array([float(text)]), own_clock=False)[0]
        return float(text) if np.isnan(seconds) else seconds
    raise InputError(f"--{name} takes a date such as 2026-04-01, or a Unix time, not {text!r}.")


def _read_times(table: Table, column: int, start: int, own_clock: bool) -> dict[str, Floats]:
    """Each row's time in seconds, or NaN, for each order that a date's numbers may be in."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from hushgraph.files.texts import distinct, strings, to_numpy

    cells = pc.utf8_trim_whitespace(table.texts(column, start))
    for kind in (pa.float64(), *[pa.timestamp("ns"), pa.timestamp("ns", "UTC")] * (not own_clock)):
        with suppress(pa.ArrowInvalid):
            # A cast fails slowly on many cells, and so is tried on a few first.
            cells[:100].cast(kind)
            if kind == pa.float64():
                return {"": _unix(to_numpy(cells.cast(kind).combine_chunks()), own_clock)}
            return {"": to_numpy(cells.cast(kind).cast("int64").combine_chunks()) // 10**9 * 1.0}

    # Days, times of day and zones repeat, so Python reads each distinct one once.
    day, clock, half, rest = pc.extract_regex(
        pc.replace_substring(cells, "\n", " "), _PARTS
    ).flatten()
    bar = strings(["|"])[0]
    days, day_codes = distinct(pc.binary_join_element_wise(day, rest, bar))
    clocks, clock_codes = distinct(pc.binary_join_element_wise(clock, half, bar))
    seconds = _each(_clock, clocks.to_pylist())[clock_codes]
    texts = days.to_pylist()
    numbers = _unix(_each(lambda text: float(text.removesuffix("|")), texts), own_clock)
    if own_clock:
        return {"": numbers[day_codes]}
    return {
        name: np.fmin(numbers, _each(partial(_day, order), texts))[day_codes] + seconds
        for name, order in _ORDERS.items()
    }


def _each(read: Callable[[str], float], texts: list[str]) -> Floats:
    values = np.full(len(texts), np.nan)
    for index, text in enumerate(texts):
        with suppress(ValueError, OverflowError):
            values[index] = read(text)
    return values


def _unix(numbers: Floats, own_clock: bool) -> Floats:
    """Seconds, from Unix times in any usual unit and from dates such as 20260401."""
    if own_clock:
        return numbers
    units = np.array([np.nan, 1, 1e3, 1e6, 1e9, np.nan])
    seconds = numbers / units[np.searchsorted([FIRST_UNIX, 1e11, 1e14, 1e17, 1e20], numbers)]
    for digits in (8, 12, 14):
        dated = (numbers / 10 ** (digits - 2) >= 19) & (numbers / 10 ** (digits - 2) < 21)
        days, clock = np.divmod(numbers[dated] * 10 ** (14 - digits), 10**6)
        found, codes = np.unique(days, return_inverse=True)
        midnights = _each(lambda day: _bound("", day, 0), [f"{day:.0f}T00" for day in found])
        seconds[dated] = midnights[codes] + clock - 40 * (clock // 100) - 2400 * (clock // 10**4)
    return seconds


def _clock(text: str) -> float:
    clock, _, half = text.lower().partition("|")
    hour, *rest = map(int, (clock or "0").split(":"))
    if half and hour > 12:
        raise ValueError
    moment = time(hour % 12 + 12 * ("p" in half) if half else hour, *rest)  # type: ignore[arg-type]
    return 3600 * moment.hour + 60 * moment.minute + moment.second


def _day(order: tuple[int, int, int], text: str) -> float:
    """When a day begins, from what stands before its time of day and, past a bar, after it."""
    before, _, after = " ".join(text.lower().split()).partition("|")
    # As in "Wed Apr 1 09:30:00 UTC 2026", the year may come last.
    year = re.search(r"(?<![-+\d:])\d{4}\b", after)
    zone = _ZONE.fullmatch((after.replace(year[0], "") if year else after).strip())
    before = re.sub(
        r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bat\b", "", before
    )
    fields = re.findall(r"\d+|[^\W\d]+", f"{before} {year[0] if year else ''}")
    if zone is None or len(fields) != 3:
        raise ValueError
    numbers = [field for field in fields if field.isdecimal()]
    if len(numbers) < 3:
        (name,) = set(fields) - set(numbers)
        (month,) = (n for n, full in enumerate(_MONTHS.split(), 1) if full.startswith(name[:9]))
        fields, order = [numbers[0], str(month), numbers[1]], (2, 1, 0)
    y, m, d = (fields[place] for place in ((0, 1, 2) if len(fields[0]) == 4 else order))
    if len(y) not in (2, 4) or len(d) > 2:
        raise ValueError
    century = 0 if len(y) == 4 else 2000 if y < "69" else 1900
    offset = int(f"{zone[1]}1") * (3600 * int(zone[2]) + 60 * int(zone[3] or 0)) if zone[1] else 0
    return datetime(century + int(y), int(m), int(d), tzinfo=UTC).timestamp() - offset
