"""A file's bytes and text, within the stated limits."""

import codecs
import gzip
import io
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from hushgraph.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 2 << 30
"""The limit on a file's size, and on its size once unpacked."""
MAX_CELLS = 500_000_000


@contextmanager
def reading(path: FilePath, encoding: str | None = None) -> Iterator[bytes]:
    """Give a file's unpacked bytes, with text as UTF-8, and put its name on any complaint."""
    try:
        yield _as_utf8(_read_bytes(Path(path)), encoding)
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    if encoding is None or data.startswith(codecs.BOM_UTF8) or is_binary_table(data):
        return data.removeprefix(codecs.BOM_UTF8)
    # An XML declaration would go on naming the old encoding.
    return re.sub(r"\A<\?xml[^>]*>", "", decode(data, encoding)).encode(errors="replace")


def is_binary_table(data: bytes) -> bool:
    return is_workbook(data) or is_parquet(data)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size, "The file")
            # A pipe has no size, so it is read up to the limit.
            data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a file that you may read.") from None
    check_size(len(data), "The file")
    return _unpack(data) if data.startswith(b"\x1f\x8b") else data


def _unpack(packed: bytes) -> bytes:
    blocks: list[bytes] = []
    for block in _blocks(packed):
        blocks.append(block)
        if len(blocks) == 64:
            # Measure the rest without keeping it, unless the trailer's size is believable.
            stated = int.from_bytes(packed[-4:], "little")
            if stated <= 1032 * len(packed):  # Deflate packs no tighter.
                check_size(stated, "Unless it is damaged, the unpacked file")
            if not len(packed) < stated < 20 * len(packed):
                deque(_blocks(packed), maxlen=0)
    return b"".join(blocks)


def _blocks(packed: bytes) -> Iterator[bytes]:
    with parsing("gzip"), gzip.open(io.BytesIO(packed)) as file:
        while block := file.read(1 << 18):
            check_size(file.tell(), "Unpacked, the file")
            yield block


def check_size(size: int, what: str) -> None:
    """Refuse more bytes than the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{what} is larger than the limit of {MAX_BYTES / 2**30:g} GiB. "
            "Leave out the columns and repeated rows that you do not need."
        )


def check_cells(cells: int, limit: int = MAX_CELLS) -> None:
    """Refuse a table that spans more cells than the limit."""
    if cells > limit:
        raise InputError(
            f"The table spans more than the limit of {limit:,} cells. "
            "Delete stray cells, and the columns that you do not need."
        )


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Take a library's failure, of whatever class, for damage to the file that it parses."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise damaged(kind, error) from None


def damaged(kind: str, cause: object) -> InputError:
    """The complaint about a file that breaks its format."""
    cause = " ".join(str(cause).split()).rstrip(".")[:200]
    return InputError(f"This is not a whole, valid {kind} file ({cause}). Export or copy it again.")


def decode(data: bytes, encoding: str = "UTF-8") -> str:
    """Turn bytes into text."""
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding of text. Try cp1252.") from None
    except UnicodeError as error:
        raise not_text(data.count(b"\n", 0, getattr(error, "start", 0)) + 1, encoding) from None


def not_text(line: int, encoding: str = "UTF-8") -> InputError:
    """The complaint about bytes that are not text."""
    return InputError(
        f"The file is damaged or is not {encoding} text, from line {line}. Name its encoding, as "
        "in --encoding cp1252 for Excel's plain CSV (encoding= in Python), or save it as UTF-8."
    )


def suffix(path: FilePath) -> str:
    """The extension that names a file's format, in lower case."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
