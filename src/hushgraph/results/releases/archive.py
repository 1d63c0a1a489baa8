"""The release file: a zip of a JSON manifest, the labels and arrays. See docs/release-format.md."""

from __future__ import annotations

import hashlib
import json
import math
import os
import zipfile
from collections.abc import Hashable, Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from hushgraph.errors import InputError
from hushgraph.roster import plain_label

FORMAT = "hushgraph-cuts"
VERSION = 1
_TYPES = {"|i1", "<i2", "<i4", "<i8", "<u8", "<f8"}


class Contents(NamedTuple):
    """All that a file holds."""

    manifest: Mapping[str, Any]
    labels: Sequence[Hashable]
    arrays: Mapping[str, NDArray[Any]]


def read(path: str | os.PathLike[str]) -> Contents:
    """Read and verify a file. Nothing larger than the file itself is allocated for an array."""
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _unpack(archive, os.fstat(file.fileno()).st_size)
    except InputError as error:
        raise InputError(f"{path} {error}") from None
    except zipfile.BadZipFile:
        raise damaged(path, "it is cut short, altered or another kind of file") from None
    except Exception as error:  # zipfile, json and NumPy each have many ways to refuse bytes
        raise damaged(path, error) from None


def damaged(path: str | os.PathLike[str], cause: object) -> InputError:
    """The error for a file that is no intact release."""
    if isinstance(cause, KeyError):
        cause = f"a part is missing: {cause}"
    return InputError(
        f"{path} is damaged, or is not a release ({cause}). "
        "Get a new copy of the file that `hushgraph release` wrote."
    )


def write(file: IO[bytes], contents: Contents) -> None:
    """Write into an open file."""
    labels = json.dumps(list(map(plain_label, contents.labels)), separators=(",", ":")).encode()
    arrays = {name: np.ascontiguousarray(array) for name, array in contents.arrays.items()}
    listed = {name: {"dtype": a.dtype.str, "shape": a.shape} for name, a in arrays.items()}
    manifest = {"format": FORMAT, "version": VERSION, **contents.manifest, "arrays": listed}
    manifest["sha256"] = _digest(manifest, labels, arrays)
    with zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so the file doesn't tell when or how fast it was made.
        archive.writestr(zipfile.ZipInfo("manifest.json"), json.dumps(manifest, indent=1))
        archive.writestr(zipfile.ZipInfo("nodes.json"), labels)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def _unpack(archive: zipfile.ZipFile, file_bytes: int) -> Contents:
    members = archive.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it has been packed again, with compression")
    if sum(member.file_size for member in members) > file_bytes:
        raise ValueError("it claims to hold more than its size")
    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format"] != FORMAT:
        raise ValueError("its manifest names another format")
    if manifest["version"] > VERSION:
        raise InputError(
            f"has format version {manifest['version']}, which is newer than the {VERSION} that "
            "this hushgraph reads. Upgrade hushgraph."
        )
    arrays = {name: _array(archive, name, **claim) for name, claim in manifest["arrays"].items()}
    labels = archive.read("nodes.json")
    if len(members) != 2 + len(arrays):
        raise ValueError("it holds a part that its manifest doesn't list")
    if manifest.pop("sha256") != _digest(manifest, labels, arrays):
        raise ValueError("it has been altered: its checksum doesn't match")
    return Contents(manifest, json.loads(labels), arrays)


def _array(archive: zipfile.ZipFile, name: str, dtype: str, shape: list[int]) -> NDArray[Any]:
    info = archive.getinfo(f"{name}.npy")
    if dtype not in _TYPES or not all(type(length) is int for length in shape):
        raise ValueError(f"its array {name!r} is of a kind that no release has")
    if math.prod(shape) * np.dtype(dtype).itemsize > info.file_size:
        raise ValueError(f"its manifest claims an array {name!r} that is larger than the file")
    with archive.open(info) as member:
        npy.read_magic(member)
        if npy.read_array_header_1_0(member) != (tuple(shape), False, np.dtype(dtype)):
            raise ValueError(f"its array {name!r} is not what its manifest says")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)


def _digest(manifest: Mapping[str, Any], labels: bytes, arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True, allow_nan=False).encode())
    digest.update(labels)
    for name in sorted(arrays):
        digest.update(arrays[name].data)
    return digest.hexdigest()
