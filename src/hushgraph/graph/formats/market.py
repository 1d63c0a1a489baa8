"""Matrix Market, which SciPy parses."""

from __future__ import annotations

import io
import re

from hushgraph.files.opening import damaged, decode
from hushgraph.graph.assembling import Listing
from hushgraph.graph.matrices import check_square, from_dense, from_sparse

_KIND = "Matrix Market"
_COMMENTS = re.compile(rb"(?:[ \t]*(?:%[^\n]*)?\n)*+")


def read_market(data: bytes) -> Listing:
    """Read a matrix whose nodes count from 1."""
    from scipy.io import mmread

    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        raise damaged(_KIND, "it holds bytes that are not text")
    banner = re.match(rb"(?i)\s*%+\s*MatrixMarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+)", data)
    comments = _COMMENTS.match(data)
    body = data[comments.end() if comments else 0 :].rstrip() + b"\n"
    hidden = re.search(rb"\n%\s*(\d+ \d+ \d+)\s*$", comments[0] if comments else b"")
    if hidden and len(body[:100].split(b"\n")[0].split()) == 2:
        # Network Repository comments the sizes out.
        body = hidden[1] + b"\n" + body
    size_line, entries = body.split(b"\n", 1)
    if not re.fullmatch(rb"\s*\d{1,30}(\s+\d{1,30}){1,2}\s*", size_line):
        raise damaged(_KIND, f"{decode(size_line[:40])!r} is no line of sizes")
    sizes = list(map(int, size_line.split()))
    check_square(sizes[:2])
    if not sizes[0]:
        raise damaged(_KIND, "it states no nodes")
    # Without a banner, the entries have values unless none does. A mixture fails to parse.
    valued = not banner and re.search(rb"\S[ \t]+\S++[ \t]+\S", entries)
    layout, field, symmetry = (
        (word.lower() for word in banner.groups())
        if banner
        else (b"coordinate", b"real" if valued else b"pattern", b"general")
    )
    if (layout == b"coordinate") != (len(sizes) == 3):
        raise damaged(_KIND, "its line of sizes does not fit its first line")
    # The parser sets aside room for as many entries as the file claims.
    claimed = sizes[2] if len(sizes) == 3 else sizes[0] * (sizes[0] - 1) // 2
    if claimed > len(body) // 2:
        raise damaged(_KIND, f"it is too short for the {claimed:,} entries that it states")
    if b"," in body:
        raise damaged(_KIND, "its entries hold commas, where spaces and decimal points belong")
    undirected = symmetry != b"general"
    if layout == b"coordinate":
        # One triangle names every tie, whereas mirroring would double those listed in both.
        symmetry = b"general"
    # An integer field would cut a stray 0.5 down to no tie.
    field = b"real" if field == b"integer" else field
    try:
        head = b" ".join([b"%%MatrixMarket matrix", layout, field, symmetry])
        matrix = mmread(io.BytesIO(head + b"\n" + body))
    except (ValueError, OverflowError, RuntimeError) as error:
        above = data.count(b"\n", 0, comments.end() if comments else 0) - 1
        cause = re.sub(r"Line (\d+)", lambda m: f"line {int(m[1]) + above}", str(error))
        raise damaged(_KIND, cause) from None
    listing = from_sparse(matrix) if len(sizes) == 3 else from_dense(matrix, range(sizes[0]))
    listing.labels = list(map(str, range(1, sizes[0] + 1)))
    listing.undirected, listing.notes = undirected, {"format": _KIND}
    return listing
