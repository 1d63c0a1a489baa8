"""What a server stores, so that a run after a crash opens the same numbers."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Cost
from hushgraph.privacy.ledger import require_affordable
from hushgraph.study.split.shares import Stopped, from_bytes
from hushgraph.study.terms import Terms
from hushgraph.system.database import FileKind, transaction

SCHEMA = """
CREATE TABLE computations (
    study TEXT PRIMARY KEY, epsilon TEXT NOT NULL, inputs BLOB NOT NULL, noise BLOB, verdict BLOB,
    result BLOB, signature BLOB, runs INTEGER NOT NULL, least_unit TEXT NOT NULL
);
"""
CHANGED = "The study's terms or reports have changed since its first run."
MAX_RUNS = 8192
"""Each run gives a cheat a tiny chance, so their number is bounded."""


class Journal:
    """A server's record of each study, which threads and processes may share.

    Privacy
    -------
    The inputs, the noise and the verdict are each written once, and before the result can be
    opened. A run on other rows, or with other noise, would be a second spend.
    """

    def __init__(
        self, kind: FileKind, path: Path, max_epsilon: Fraction | None = None, protect: str = "tie"
    ) -> None:
        self._protect = protect
        self._kind, self._path, self._max_epsilon = kind, path, max_epsilon

    def check_budget(self, terms: Terms) -> None:
        """Refuse early a study that `begin` would refuse for its ε."""
        with self._transaction() as database:
            self._check_budget(database, terms)

    def begin(self, terms: Terms, inputs: bytes, noise: bytes) -> bytes | None:
        """Pay for a study and keep this noise, or return what was kept: None once it is erased."""
        with self._transaction() as database:
            self._check_budget(database, terms)
            database.execute(
                "INSERT OR IGNORE INTO computations VALUES (?, ?, ?, ?, NULL, NULL, NULL, 0, ?)",
                (terms.id, str(terms.epsilon), inputs, noise, self._protect),
            )
            database.execute("UPDATE computations SET runs = runs + 1 WHERE study = ?", [terms.id])
            query = "SELECT inputs, noise, runs FROM computations WHERE study = ?"
            agreed, kept, runs = database.execute(query, [terms.id]).fetchone()
        if agreed != inputs:
            raise Stopped(CHANGED)
        if runs > MAX_RUNS:
            raise Stopped(f"The study has been started {MAX_RUNS:,} times, which is the limit.")
        return kept

    def settle(self, terms: Terms, verdict: bytes) -> None:
        """Record which rows count, or stop if an earlier run counted others."""
        with self._transaction() as database:
            query = "UPDATE computations SET verdict = ? WHERE study = ? AND ifnull(verdict = ?, 1)"
            if not database.execute(query, (verdict, terms.id, verdict)).rowcount:
                raise Stopped("This run would count other reports than an earlier one did.")

    def finish(self, terms: Terms, result: bytes, signature: bytes | None = None) -> bytes:
        """Keep a result and erase the noise. Returns the first result that was kept."""
        query = """
            UPDATE computations SET result = :result, noise = NULL,
                signature = ifnull(signature, :signature)
            WHERE study = :study AND ifnull(result = :result, 1)"""
        with self._transaction() as database:
            # Nobody can open a result before all three have stored which rows count.
            counted = "SELECT length(verdict) / 4 FROM computations WHERE study = ?"
            if database.execute(counted, [terms.id]).fetchone() != (int(from_bytes(result)[1]),):
                raise Stopped("This is not the result of a run that this server has verified.")
            database.execute(query, {"study": terms.id, "result": result, "signature": signature})
        return self.lookup(terms)[1] or result

    def signed_copy(self, terms: Terms) -> bytes | None:
        """The result and the first signature of it that a helper handed in."""
        with self._kind.opened(self._path) as database:
            query = (
                "SELECT result, signature FROM computations WHERE study = ? AND signature NOTNULL"
            )
            return b"".join(database.execute(query, [terms.id]).fetchone() or ()) or None

    def lookup(self, terms: Terms) -> tuple[bytes | None, bytes | None]:
        """The digest of a study's inputs, and its result, as far as it has come."""
        with self._kind.opened(self._path) as database:
            query = "SELECT inputs, result FROM computations WHERE study = ?"
            return database.execute(query, [terms.id]).fetchone() or (None, None)

    def _check_budget(self, database: sqlite3.Connection, terms: Terms) -> None:
        paid = dict(database.execute("SELECT study, epsilon FROM computations"))
        if self._max_epsilon is None or terms.id in paid:
            return
        # One study of ties would undo a limit for people, whether it came earlier or later.
        query = "SELECT least_unit FROM computations WHERE least_unit != ?"
        for (other,) in database.execute(query, [self._protect]).fetchall()[:1]:
            raise InputError(
                f"The helper in {self._path.parent} has run with --protect {other}, and its limit "
                "can hold for one unit only. Keep to that, or make another folder and key."
            )
        spent = sum(map(Fraction, paid.values()), Fraction(0))
        budget = (
            f"--max-epsilon is {float(self._max_epsilon):.15g}, and earlier studies have spent "
            f"{float(spent):.15g}. So the helper in {self._path.parent}"
        )
        left = Cost(max(self._max_epsilon - spent, Fraction(0)))
        advice = "Decline the study, or raise --max-epsilon if the participants accept the loss."
        require_affordable("the study", terms.cost, left, budget, advice)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._kind.opened(self._path) as database:
            database.execute("PRAGMA secure_delete = ON")
            with transaction(database):
                yield database
