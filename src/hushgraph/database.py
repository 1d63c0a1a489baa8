"""The SQLite files that must survive a crash: ledgers, studies and participants' state."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hushgraph.errors import InputError
from hushgraph.writing import drafted

_LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class FileKind:
    """One kind of file, known by the four bytes of its mark and by its format's version."""

    name: str
    mark: bytes
    version: int
    schema: str
    permissions: int = 0o600

    @contextmanager
    def creating(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Fill a database, which then appears whole, and replaces nothing."""
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(
                f"PRAGMA application_id = {int.from_bytes(self.mark)};"
                f"PRAGMA user_version = {self.version}; {self.schema}"
            )
            yield database
            database.commit()
            content = database.serialize()
        with drafted(path, os.link, self.permissions) as file:
            file.write(content)

    def connect(self, path: Path) -> sqlite3.Connection:
        """Open a file of this kind. Mode rw never creates a missing one."""
        uri = f"{path.absolute().as_uri()}?mode=rw"
        database = sqlite3.connect(uri, timeout=_LOCK_WAIT_SECONDS, uri=True, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = EXTRA")
            if database.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(self.mark):
                raise InputError(f"{path} is not a hushgraph {self.name}. Check the path.")
            if database.execute("PRAGMA user_version").fetchone()[0] > self.version:
                raise InputError(f"{path} is from a newer hushgraph. Upgrade to use it.")
        except BaseException:
            database.close()
            raise
        return database

    @contextmanager
    def opened(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Hold a connection, and turn SQLite's complaints into one message."""
        try:
            with closing(self.connect(path)) as database:
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"Can't use {path} as a {self.name}: {error}. Check the path and its permissions."
            ) from None


@contextmanager
def transaction(database: sqlite3.Connection, *, writing: bool = True) -> Iterator[None]:
    """Commit all or nothing. A writer takes the lock first, so that what it read stays true."""
    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
    with database:
        yield
