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
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.split.terms import read_terms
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
_ADDED_IN_VERSION_2 = "CREATE TABLE form (content TEXT NOT NULL, page_url TEXT)"
FILE = FileKind("study", b"hgSt", 2, _SCHEMA + _ADDED_IN_VERSION_2)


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
        upgrade(database)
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

    @cached_property
    def people(self) -> Roster:
        """The roster, in the order of the form's lists."""
        return self.terms.read_roster(self.roster)

    @cached_property
    def form(self) -> Form:
        """What the page shows, and where the collector is."""
        return read_form(self._database)

    def page_url(self) -> str | None:
        """Where someone else hosts the page, if anyone does."""
        return self._database.execute("SELECT page_url FROM form").fetchone()[0]

    def move_page(self, url: str) -> None:
        """Record where someone else hosts the page."""
        self._database.execute("UPDATE form SET page_url = ?", [url])

    def reissue(self, label: str, invitation: str) -> tuple[int, bytes]:
        """Replace a node's invitation. Returns its position, and the hash of the old one."""
        with transaction(self._database):
            query = "SELECT position, invitation_hash FROM nodes WHERE label = ?"
            if (row := self._database.execute(query, [label]).fetchone()) is None:
                raise InputError(f"{label!r} is not on the roster. Check its spelling.")
            self._database.execute(
                "UPDATE nodes SET invitation_hash = ? WHERE position = ?",
                (hash_invitation(invitation), row[0]),
            )
        return row

    def missing(self) -> list[str]:
        """The labels of those who could answer the latest round, and have not."""
        query = """
            SELECT label FROM nodes
            WHERE (SELECT count(*) FROM reports WHERE position = nodes.position) = ?"""
        rows = self._database.execute(query, [len(self.rounds()) - 1])
        return Roster.of(label for (label,) in rows).texts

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
            last = self._close_if_due(self.rounds()[-1])
            changes = self._database.total_changes
            refusals = [self._add(upload, last) for upload in uploads]
            received = last.received + self._database.total_changes - changes
            query = "UPDATE rounds SET received = ? WHERE round = ?"
            self._database.execute(query, (received, last.round))
            self._close_if_due(last._replace(received=received))
        return refusals

    def keep_time(self, *, serving: bool) -> None:
        """Close a round at its deadline. Its clock starts only when it is first served."""
        if self.round_seconds is None:
            return
        with transaction(self._database):
            self._close_if_due(self.rounds()[-1])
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

    def extend(self, seconds: float, round: int | None = None) -> None:
        """Put off the deadline of the open round, which must be ``round`` if that is given."""
        self.keep_time(serving=False)
        with transaction(self._database):
            last = self._still_open(round, "extended")
            if self.round_seconds is None:
                raise InputError("The study has no deadline. It is open until you close it.")
            if last.deadline is None:
                raise InputError("The round's clock has not started. Serve the study first.")
            self._database.execute(
                "UPDATE rounds SET deadline = deadline + ? WHERE round = ?", (seconds, last.round)
            )

    def close(self, round: int | None = None) -> None:
        """Close the open round, which must be ``round`` if that is given."""
        with transaction(self._database):
            self._close(self._still_open(round, "closed"), "operator")

    def _still_open(self, round: int | None, to_be: str) -> Round:
        last = self.rounds()[-1]
        if last.closed_by:
            raise InputError("The study is over. See `hushgraph study result`.")
        if round not in (None, last.round):
            raise InputError(f"Round {last.round} is open, not {round}. Nothing was {to_be}.")
        return last

    def _add(self, upload: Upload, last: Round) -> Refusal | None:
        round, position, body = upload
        is_open = round == last.round and not last.closed_by
        if is_open and round > 1 and self.received_from(position) < round - 1:
            return missed_round()
        query = "INSERT INTO reports VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        if is_open and self._database.execute(query, upload).rowcount:
            return None
        query = "SELECT body FROM reports WHERE round = ? AND position = ?"
        if (held := self._database.execute(query, (round, position)).fetchone()) is None:
            return not_open(round)
        if held[0] != body:
            return Refusal(409, "different_report", "This node has sent another report already.")
        return None

    def _close_if_due(self, last: Round) -> Round:
        """Returns the round that is the last one then."""
        is_full = last.received == last.expected
        is_late = last.deadline is not None and time.time() >= last.deadline
        if last.closed_by or not (is_full or is_late):
            return last
        self._close(last, "answers" if is_full else "deadline")
        return self.rounds()[-1]

    def _close(self, last: Round, cause: str) -> None:
        self._database.execute(
            "UPDATE rounds SET closed_by = ? WHERE round = ?", (cause, last.round)
        )
        if last.round < self.terms.rounds and last.received:
            self._database.execute(
                "INSERT INTO rounds (round, expected) VALUES (?, ?)",
                (last.round + 1, last.received),
            )


def upgrade(database: sqlite3.Connection) -> None:
    """Give a study of format 1 an empty form, in one commit. Nothing that it holds is touched."""

    def is_old() -> bool:
        return database.execute("PRAGMA user_version").fetchone()[0] == 1

    if is_old():
        with transaction(database):
            if is_old():  # another process may have been first
                database.execute(_ADDED_IN_VERSION_2)
                write_form(database, Form())
                database.execute("PRAGMA user_version = 2")


def write_form(database: sqlite3.Connection, form: Form) -> None:
    """Give a study its form."""
    database.execute("INSERT INTO form VALUES (?, NULL)", [form.to_json()])


def read_form(database: sqlite3.Connection) -> Form:
    """A study's form."""
    return Form(**json.loads(database.execute("SELECT content FROM form").fetchone()[0]))


def read_settings(database: sqlite3.Connection) -> tuple[Terms, float | None, bytes]:
    """A study's terms, the seconds that a round stays open, and its seed."""
    terms, seconds, seed = database.execute(
        "SELECT terms, round_seconds, seed FROM study"
    ).fetchone()
    return read_terms(json.loads(terms)), seconds, seed


def not_open(round: int) -> Refusal:
    """The refusal of a round that is closed, or yet to open."""
    return Refusal(409, "round_not_open", f"Round {round} is not open.")


def missed_round() -> Refusal:
    """The refusal of a node that comes too late."""
    return Refusal(403, "missed_round", "Only those who answered each round go on to the next.")
