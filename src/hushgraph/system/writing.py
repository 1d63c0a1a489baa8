"""Write an output file whole or not at all, and never over another unless asked."""

from __future__ import annotations

import errno
import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hushgraph.errors import InputError
from hushgraph.system.disks import flush_names, flush_to_disk, keep_private, locked

# A spreadsheet runs text that starts so as a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r])")


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) else text


def check_destination(
    path: str | os.PathLike[str], overwrite: bool, inputs: Iterable[Path | str | None] = ()
) -> None:
    """Refuse a path at which a file can't or mustn't be written, such as one of the inputs."""
    path = Path(path)
    for needed in inputs:
        if needed and os.path.exists(needed) and path.exists() and path.samefile(needed):
            raise InputError(f"{needed} is an input, and would be lost. Name another output.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(
            f"{path} exists. Name another file, or replace it with --overwrite (overwrite=True)."
        )
    try:
        (probe := _beside(path)).touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise InputError(
            f"Can't write {path}: {error.strerror}. Name a file in a folder that you may write to."
        ) from None


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool) -> Iterator[IO[bytes]]:
    """Write a file under another name, and then give it its own."""
    check_destination(path, overwrite)
    with drafted(Path(path), os.replace if overwrite else take_free_name) as file:
        yield file


@contextmanager
def drafted(
    path: Path, give_name: Callable[[Path, Path], None], *, private: bool = False
) -> Iterator[IO[bytes]]:
    """Write a draft beside a path. Once it is all on disk, call ``give_name(draft, path)``."""
    draft = _beside(path)
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if private:
            keep_private(draft)
        with draft.open("wb") as file:
            yield file
            flush_to_disk(file)
        give_name(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    flush_names(path.parent)


def take_free_name(draft: Path, path: Path) -> None:
    """Give a draft its name, or raise FileExistsError. Of racing processes, one alone succeeds."""
    # Unlike a rename, a link never replaces a file. But FAT and many network drives have none.
    with suppress(OSError):
        os.link(draft, path)
        return
    with locked(path):
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
        draft.replace(path)


def _beside(path: Path) -> Path:
    return path.parent / f".hushgraph-{secrets.token_hex(8)}.tmp"
