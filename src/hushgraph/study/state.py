"""What a participant remembers: every study that it has paid for, and every report it has made."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Cost
from hushgraph.privacy.ledger import require_affordable
from hushgraph.study.split.terms import read_terms
from hushgraph.study.terms import Terms, hash_invitation
from hushgraph.system.database import FileKind, transaction
from hushgraph.system.disks import make_private_folder

_SCHEMA = """
CREATE TABLE studies (
    id INTEGER PRIMARY KEY, invitation_hash BLOB NOT NULL, node TEXT NOT NULL, terms TEXT NOT NULL,
    position INTEGER NOT NULL, contacts BLOB, ending TEXT, UNIQUE (invitation_hash, node)
);
CREATE TABLE reports (
    study INTEGER NOT NULL, round INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (study, round)
);
"""
_FILE = FileKind("participant's state", b"hgPa", 1, _SCHEMA)


class Membership(NamedTuple):
    """One study that has been paid for."""

    id: int
    terms: Terms
    position: int
    contacts: bytes | None
    """A bit for each position, as of round 1. It is erased when no round is left to draw."""
    ending: str | None
    """How the study ended for this node, once it has."""
    reports: dict[int, bytes]


class State:
    """One invitation's view of a state folder, which threads and processes may share.

    Privacy
    -------
    A report is stored once and never replaced, and only stored reports are sent. The first is
    stored in the transaction that checks the study's whole ε against those before it. A study is
    known by its invitation or by its terms, so an invitation that is issued again draws nothing.
    """

    def __init__(self, folder: Path, invitation: str, node: str, max_epsilon: Fraction) -> None:
        self._path = folder.absolute() / "participant.db"
        self._key = hash_invitation(invitation), node
        self._max_epsilon = max_epsilon

    def membership(self, terms: Terms | None = None) -> Membership | None:
        """The study of this invitation, or else of these terms, if it has been joined."""
        if not self._path.exists():
            return None
        with self._transaction(writing=False) as database:
            known, member = self._read(database, None), self._read(database, terms)
        if member and not known:
            # The invitation was issued again. From now on it too is held to these terms.
            with self._transaction() as database:
                query = "UPDATE OR IGNORE studies SET invitation_hash = ? WHERE id = ?"
                database.execute(query, (self._key[0], member.id))
        return member

    def check_budget(self, terms: Terms) -> None:
        """Refuse early a study that `join` would refuse."""
        with self._transaction(writing=False) as database:
            self._check_budget(database, terms, self._read(database, terms))

    def join(self, terms: Terms, position: int, contacts: bytes, report: bytes) -> Membership:
        """Pay for a study and store its first report, unless another process just has."""
        with self._transaction() as database:
            if (member := self._read(database, terms)) is None:
                self._check_budget(database, terms, None)
                row = *self._key, terms.to_json(), position, contacts
                added = database.execute("INSERT INTO studies VALUES (NULL,?,?,?,?,?,NULL)", row)
                member = Membership(added.lastrowid or 0, terms, position, contacts, None, {})
                member = self._add(database, member, 1, report)
            return member

    def keep(self, member: Membership, round: int, report: bytes) -> Membership:
        """Store a later report, unless another process just has."""
        with self._transaction() as database:
            return self._add(database, member, round, report)

    def end(self, member: Membership, ending: str) -> None:
        """Record that there is nothing more to send."""
        with self._transaction() as database:
            query = "UPDATE studies SET ending = ?, contacts = NULL WHERE id = ?"
            database.execute(query, (ending, member.id))

    def _add(
        self, database: sqlite3.Connection, member: Membership, round: int, report: bytes
    ) -> Membership:
        database.execute("INSERT OR IGNORE INTO reports VALUES (?,?,?)", (member.id, round, report))
        if round == member.terms.rounds:
            database.execute("UPDATE studies SET contacts = NULL WHERE id = ?", [member.id])
        return self._read(database, member.terms) or member

    def _read(self, database: sqlite3.Connection, terms: Terms | None) -> Membership | None:
        query = """
            SELECT id, terms, position, contacts, ending FROM studies
            WHERE node = :node AND (invitation_hash = :hash OR terms = :terms)
            ORDER BY invitation_hash != :hash, id"""
        wanted = {"hash": self._key[0], "node": self._key[1], "terms": terms and terms.to_json()}
        if (row := database.execute(query, wanted).fetchone()) is None:
            return None
        study, text, position, contacts, ending = row
        reports = dict(database.execute("SELECT round, body FROM reports WHERE study = ?", [study]))
        return Membership(study, _terms(text), position, contacts, ending, reports)

    def _check_budget(
        self, database: sqlite3.Connection, terms: Terms, member: Membership | None
    ) -> None:
        studies = database.execute("SELECT id, terms FROM studies")
        spent = Cost.total(
            _terms(text).cost for id, text in studies if not member or id < member.id
        )
        budget = (
            f"max_epsilon is {float(self._max_epsilon):.15g}, and earlier studies have spent "
            f"{float(spent.epsilon):.15g}. So the folder {self._path.parent}"
        )
        advice = (
            "Decline the study, or raise max_epsilon if you accept the loss. Each person needs a "
            "state folder of their own."
        )
        left = Cost(max(self._max_epsilon, spent.epsilon)).less(spent)
        require_affordable("the study", terms.cost, left, budget, advice)

    @contextmanager
    def _transaction(self, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            self._create()
        with _FILE.opened(self._path) as database:
            database.execute("PRAGMA secure_delete = ON")
            with transaction(database, writing=writing):
                yield database

    def _create(self) -> None:
        try:
            make_private_folder(self._path.parent)
            with suppress(FileExistsError), _FILE.creating(self._path):
                pass
        except OSError as error:
            raise InputError(
                f"Can't keep the state in {self._path.parent}: {error.strerror}. "
                "Name a folder that you may write to."
            ) from None


def _terms(text: str) -> Terms:
    try:
        return read_terms(json.loads(text))
    except ValueError:
        raise sqlite3.DatabaseError("it is damaged") from None
