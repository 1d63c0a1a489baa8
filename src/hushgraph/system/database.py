"""The SQLite files that must survive a crash: ledgers, studies and participants' state."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from hushgraph.errors import InputError
from hushgraph.system.writing import drafted, take_free_name

_LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class FileKind:
    """One kind of file, known by the four bytes of its mark and by its format's version."""

    name: str
    mark: bytes
    version: int
    schema: str
    private: bool = True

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
        with drafted(path, take_free_name, private=self.private) as file:
            file.write(content)

    def connect(self, path: Path) -> sqlite3.Connection:
        """Open a file of this kind. Mode rw never creates a missing one."""
        uri = f"{file_uri(path.absolute())}?mode=rw"
        database = sqlite3.connect(uri, timeout=_LOCK_WAIT_SECONDS, uri=True, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = EXTRA")
            # On macOS a plain fsync leaves the data in the drive's own cache.
            database.execute("PRAGMA fullfsync = ON")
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
                f"Can't use {path} as a {self.name}: {error}. "
                "Check the path, its permissions and the disk."
            ) from None


def file_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes in the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


@contextmanager
def transaction(database: sqlite3.Connection, *, writing: bool = True) -> Iterator[None]:
    """Commit all or nothing. A writer takes the lock first, so that what it read stays true."""
    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
    with database:
        yield
