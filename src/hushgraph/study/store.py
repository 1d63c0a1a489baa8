"""A study as the collector keeps it: one SQLite file, which several processes may use at once."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hushgraph.errors import InputError
from hushgraph.study.terms import Terms, hash_invitation
from hushgraph.system.database import FileKind, transaction

FILE_NAME = "study.db"
_SCHEMA = """
CREATE TABLE study (terms TEXT NOT NULL, round_seconds REAL, seed BLOB NOT NULL, roster BLOB);
CREATE TABLE nodes (position INTEGER PRIMARY KEY, label TEXT NOT NULL, invitation_hash BLOB UNIQUE);
CREATE TABLE rounds (
    round INTEGER PRIMARY KEY, expected INTEGER NOT NULL, received INTEGER NOT NULL DEFAULT 0,
    deadline REAL, closed_by TEXT
);
CREATE TABLE reports (
    round INTEGER NOT NULL, position INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (position, round)
);
"""
FILE = FileKind("study", b"hgSt", 1, _SCHEMA)


class Refusal(Exception):
    """A request that changes nothing, with its HTTP status and a word that programs can test."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Round(NamedTuple):
    """A round that has opened."""

    round: int
    expected: int
    received: int
    deadline: float | None
    closed_by: str | None


class Upload(NamedTuple):
    """A report that has passed its protocol's checks."""

    round: int
    position: int
    body: bytes


class Store:
    """One connection to a study, for one thread."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA journal_mode = WAL")
        self.terms, self.round_seconds, self.seed = read_settings(database)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Store]:
        """Open the study in a folder."""
        if not (folder / FILE_NAME).exists():
            raise InputError(
                f"There is no study in {folder}. Check the path, or run `hushgraph study create`."
            )
        with FILE.opened(folder / FILE_NAME) as database:
            yield cls(database)

    @cached_property
    def roster(self) -> bytes:
        """The roster, as it is sent."""
        return self._database.execute("SELECT roster FROM study").fetchone()[0]

    def invited(self, invitation: str) -> tuple[int, str] | None:
        """The position and the label of the node that an invitation is for."""
        return self._database.execute(
            "SELECT position, label FROM nodes WHERE invitation_hash = ?",
            [hash_invitation(invitation)],
        ).fetchone()

    def rounds(self) -> list[Round]:
        """The rounds so far. Only the last can be open."""
        return [Round(*row) for row in self._database.execute("SELECT * FROM rounds ORDER BY 1")]

    def open_round(self) -> int:
        """The number of the open round, or 0 once the study is over."""
        last = self.rounds()[-1]
        return 0 if last.closed_by else last.round

    def received_from(self, position: int) -> int:
        """How many rounds a node has answered."""
        query = "SELECT count(*) FROM reports WHERE position = ?"
        return self._database.execute(query, [position]).fetchone()[0]

    def reports(self, round: int) -> dict[int, bytes]:
        """A round's reports, by position."""
        query = "SELECT position, body FROM reports WHERE round = ?"
        return dict(self._database.execute(query, [round]))

    def accept(self, uploads: Sequence[Upload]) -> list[Refusal | None]:
        """Put reports on disk in one commit, and say of each why not."""
        with transaction(self._database):
            self._close_if_due()
            round = self.open_round()
            refusals = [self._add(upload, round) for upload in uploads]
            self._close_if_due()
        return refusals

    def keep_time(self, *, serving: bool) -> None:
        """Close a round at its deadline. Its clock starts only when it is first served."""
        if self.round_seconds is None:
            return
        with transaction(self._database):
            self._close_if_due()
            if serving:
                self._database.execute(
                    "UPDATE rounds SET deadline = ? + (SELECT round_seconds FROM study) "
                    "WHERE closed_by IS NULL AND deadline IS NULL",
                    [time.time()],
                )

    def restart(self, round_seconds: float | None) -> bool:
        """Open round 1 afresh with another deadline, unless anyone or the operator has acted."""
        with transaction(self._database):
            first = self.rounds()[0]
            if first.received or first.closed_by == "operator":
                return False
            self._database.execute("UPDATE study SET round_seconds = ?", [round_seconds])
            self._database.execute("UPDATE rounds SET deadline = NULL, closed_by = NULL")
        return True

    def close(self, round: int | None = None) -> None:
        """Close the open round, which must be ``round`` if that is given."""
        with transaction(self._database):
            last = self.rounds()[-1]
            if last.closed_by:
                raise InputError("The study is over. See `hushgraph study result`.")
            if round not in (None, last.round):
                raise InputError(f"Round {last.round} is open, not {round}. Nothing was closed.")
            self._close(last, "operator")

    def _add(self, upload: Upload, open_round: int) -> Refusal | None:
        round, position, body = upload
        query = "SELECT body FROM reports WHERE round = ? AND position = ?"
        if held := self._database.execute(query, (round, position)).fetchone():
            if held[0] == body:
                return None
            return Refusal(409, "different_report", "This node has sent another report already.")
        if round != open_round:
            return not_open(round)
        if round > 1 and self.received_from(position) < round - 1:
            return missed_round()
        self._database.execute("INSERT INTO reports VALUES (?, ?, ?)", upload)
        self._database.execute("UPDATE rounds SET received = received + 1 WHERE round = ?", [round])
        return None

    def _close_if_due(self) -> None:
        last = self.rounds()[-1]
        if last.closed_by:
            return
        if last.received == last.expected:
            self._close(last, "answers")
        elif last.deadline is not None and time.time() >= last.deadline:
            self._close(last, "deadline")

    def _close(self, last: Round, cause: str) -> None:
        self._database.execute(
            "UPDATE rounds SET closed_by = ? WHERE round = ?", (cause, last.round)
        )
        if last.round < self.terms.rounds and last.received:
            self._database.execute(
                "INSERT INTO rounds (round, expected) VALUES (?, ?)",
                (last.round + 1, last.received),
            )


def read_settings(database: sqlite3.Connection) -> tuple[Terms, float | None, bytes]:
    """A study's terms, the seconds that a round stays open, and its seed."""
    terms, seconds, seed = database.execute(
        "SELECT terms, round_seconds, seed FROM study"
    ).fetchone()
    return Terms.from_dict(json.loads(terms)), seconds, seed


def not_open(round: int) -> Refusal:
    """The refusal of a round that is closed, or yet to open."""
    return Refusal(409, "round_not_open", f"Round {round} is not open.")


def missed_round() -> Refusal:
    """The refusal of a node that comes too late."""
    return Refusal(403, "missed_round", "Only those who answered round 1 take part in round 2.")
