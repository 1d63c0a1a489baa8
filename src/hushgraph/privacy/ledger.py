"""A privacy budget in one SQLite file."""

from __future__ import annotations

import os
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_DOWN, Context
from fractions import Fraction
from pathlib import Path

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Amount, Cost, exact_delta, exact_epsilon
from hushgraph.privacy.units import Protect, check_protect
from hushgraph.system.database import FileKind, transaction

# Amounts are fractions in text, such as "1/10", so that their sums are exact.
_SCHEMA = """
CREATE TABLE budget (epsilon TEXT NOT NULL, delta TEXT NOT NULL);
CREATE TABLE spends (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, what TEXT NOT NULL,
    epsilon TEXT NOT NULL, delta TEXT NOT NULL
);
"""
# Made when first needed. Readers that don't know it still see every spend.
_RECEIPTS = "CREATE TABLE IF NOT EXISTS receipts (purchase TEXT PRIMARY KEY)"
_FILE = FileKind("ledger", b"hgLd", 2, _SCHEMA, private=False)
# The version names the unit, so that a program which knows only ties refuses a ledger of people.
_VERSIONS = {"tie": 1, "person": 2}


class BudgetError(InputError):
    """A spend that does not fit what is left, or the ledger's unit. Nothing was spent."""


@dataclass(frozen=True)
class Spend:
    """One line of a ledger."""

    time: datetime
    what: str
    cost: Cost


@dataclass(frozen=True)
class Statement:
    """A ledger at one moment."""

    total: Cost
    spends: list[Spend]
    protect: str = "tie"
    """The unit for which the budget holds."""

    @property
    def spent(self) -> Cost:
        """The sum of all spends."""
        return Cost.total(spend.cost for spend in self.spends)

    @property
    def remaining(self) -> Cost:
        """What may still be spent."""
        return self.total.less(self.spent)


class Ledger:
    """The budget for one graph. Pass it as ``ledger=``; threads and processes may share it.

    Privacy
    -------
    The ε and the δ of all spends each add up to no more than the budget. That bounds the loss even
    when each spend is chosen after seeing the last result (Rogers, Roth, Ullman and Vadhan, 2016).
    What protects a person protects each of their ties at the same cost, so a ledger of ties takes
    both kinds of spend. A ledger of people takes only those that protect a person.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Open a ledger that exists."""
        self.path = Path(path).absolute()
        if not self.path.exists():
            raise InputError(
                f"There is no ledger at {path}. Check the path, or start a new budget with "
                "`hushgraph budget create` or Ledger.create."
            )
        self.protect = self.statement().protect

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        *,
        epsilon: Amount,
        delta: Amount = 0,
        protect: Protect = "tie",
    ) -> Ledger:
        """Start a budget in a new file, for any one tie or for any one person."""
        check_protect(protect)
        total = str(exact_epsilon(epsilon, is_limit=True)), str(exact_delta(delta, is_limit=True))
        try:
            with _FILE.creating(Path(path)) as database:
                database.execute("INSERT INTO budget VALUES (?, ?)", total)
                database.execute(f"PRAGMA user_version = {_VERSIONS[protect]}")
        except FileExistsError:
            raise InputError(
                f"{path} exists, and a budget is never reset. Use it, or name another file."
            ) from None
        except OSError as error:
            raise InputError(f"Can't create {path}: {error.strerror}. Check the folder.") from None
        return cls(path)

    def statement(self) -> Statement:
        """Read the budget and every spend."""
        with _FILE.opened(self.path) as database, transaction(database, writing=False):
            return self._read(database)

    def spend(self, what: str, epsilon: Amount, delta: Amount = 0, *, protect: str = "tie") -> None:
        """Record a spend on disk, or raise `BudgetError`."""
        cost = Cost(exact_epsilon(epsilon), exact_delta(delta))
        with _FILE.opened(self.path) as database, transaction(database):
            self._add(database, what, cost, protect)

    def spend_once(self, purchase: str, what: str, cost: Cost, protect: str = "tie") -> None:
        """Spend, unless this ledger has paid for the purchase. Its name must never recur."""
        with _FILE.opened(self.path) as database, transaction(database):
            database.execute(_RECEIPTS)
            if database.execute("INSERT OR IGNORE INTO receipts VALUES (?)", [purchase]).rowcount:
                self._add(database, what, cost, protect)

    def has_paid(self, purchase: str) -> bool:
        """Whether `spend_once` has charged for a purchase."""
        with _FILE.opened(self.path) as database:
            tables = database.execute("SELECT name FROM sqlite_master").fetchall()
            query = "SELECT 1 FROM receipts WHERE purchase = ?"
            return ("receipts",) in tables and bool(database.execute(query, [purchase]).fetchall())

    def __repr__(self) -> str:
        return f"Ledger({str(self.path)!r})"

    def _add(self, database: sqlite3.Connection, what: str, cost: Cost, protect: str) -> None:
        statement = self._read(database)
        if statement.protect == "person" != protect:
            raise BudgetError(
                f"The budget in {self.path.name} protects each person, and this spend ({what}) "
                "would protect only each tie. Nothing was spent. Add --protect person "
                '(protect="person" in Python), if it can take that.'
            )
        left, advice = statement.remaining, "Ask for no more than is left."
        require_affordable(what, cost, left, f"The budget in {self.path.name}", advice)
        database.execute(
            "INSERT INTO spends VALUES (NULL, ?, ?, ?, ?)",
            (datetime.now(UTC).isoformat(timespec="seconds"), what, *map(str, cost)),
        )

    def _read(self, database: sqlite3.Connection) -> Statement:
        lines = database.execute("SELECT time, what, epsilon, delta FROM spends ORDER BY id")
        try:
            spends = [
                Spend(datetime.fromisoformat(time), what, Cost(*map(Fraction, cost)))
                for time, what, *cost in lines
            ]
            (total,) = database.execute("SELECT epsilon, delta FROM budget")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            protect = "person" if version == _VERSIONS["person"] else "tie"
            return Statement(Cost(*map(Fraction, total)), spends, protect)
        except (ValueError, TypeError, ZeroDivisionError) as error:
            raise sqlite3.DatabaseError(f"it is damaged ({error})") from None


def require_affordable(what: str, cost: Cost, left: Cost, budget: str, advice: str) -> None:
    """Refuse a cost that is more than is left of a budget, be it a ledger's or a participant's."""
    for symbol, after in zip("εδ", left.less(cost), strict=True):
        if after < 0:
            raise BudgetError(
                f"{budget} has {_rounded_down(left)} left, and {what} needs {cost}, which is "
                f"{symbol}={float(-after):.3g} too much. Nothing was spent. {advice}"
            )


def _rounded_down(cost: Cost) -> Cost:
    """An amount that fits if it is typed as shown, and never looks like one that doesn't."""
    digits = Context(prec=14, rounding=ROUND_DOWN)
    return Cost(*(Fraction(digits.divide(part.numerator, part.denominator)) for part in cost))
