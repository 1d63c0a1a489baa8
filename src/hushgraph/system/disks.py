"""Locks, flushes, free room and private files, on any system and any kind of disk."""

from __future__ import annotations

import errno
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_WINDOWS = sys.platform == "win32"
_OWNER = "*S-1-3-4"  # Windows' name for whoever owns the file


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is making this path. A lock ends with its process."""
    lock = path.with_name(f".{path.name}.lock")
    while True:
        with lock.open("ab") as file:
            _take_lock(file)
            # The holder before us removed its file, and a third process may have made another.
            try:
                if not os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield
                return
            finally:
                if _WINDOWS:
                    file.close()  # there the removal fails while anyone has the file open
                with suppress(OSError):
                    lock.unlink()


def flush_to_disk(file: IO[bytes]) -> None:
    """Return once a file would survive a loss of power."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":
        with suppress(OSError):  # network drives lack it
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def flush_names(folder: Path) -> None:
    """Put a folder's list of files on disk, where the system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def reserved(folder: Path, size: int) -> Iterator[None]:
    """Hold room on a folder's disk, in a file that vanishes even if the process is killed."""
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        try:
            os.posix_fallocate(file.fileno(), 0, size)
        except (AttributeError, OSError) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            filler = os.urandom(1 << 20)  # a disk that compresses would keep no room for zeros
            while (left := size - file.tell()) > 0:
                file.write(filler[:left])
            os.fsync(file.fileno())
        yield


def make_private_folder(folder: Path) -> None:
    """Make a folder for its owner alone. One that exists is left as it is."""
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        keep_private(folder)  # on Windows, SQLite's journals take their rights from the folder


def keep_private(path: Path) -> None:
    """See that others can't read what was just made with the mode 600 or 700, or else warn."""
    if _WINDOWS:  # which ignores the mode
        icacls = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "icacls.exe")
        grant = f"{_OWNER}:{'(OI)(CI)' if path.is_dir() else ''}F"
        command = [str(icacls), str(path.absolute()), "/inheritance:r", "/grant:r", grant]
        with suppress(OSError):
            if not subprocess.run(command, capture_output=True, check=False).returncode:
                return
    elif not path.stat().st_mode & 0o077:
        return
    logging.getLogger("hushgraph").warning(
        "Warning: this disk can't keep other users from reading the files in %s. "
        "Use another disk if you share the computer.",
        path if path.is_dir() else path.parent,
    )


def _take_lock(file: IO[bytes]) -> None:
    if sys.platform == "win32":
        while True:
            with suppress(PermissionError):
                return msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            time.sleep(0.05)
    else:
        fcntl.flock(file, fcntl.LOCK_EX)
