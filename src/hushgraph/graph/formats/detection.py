"""Which format a file is in."""

from __future__ import annotations

import re

from hushgraph.errors import InputError
from hushgraph.graph.formats.metis import looks_like_metis

FORMATS = ("edgelist", "matrix", "mtx", "metis", "pajek", "gml", "graphml", "gexf")
_ALIASES = {"net": "pajek", "matrixmarket": "mtx"} | dict.fromkeys(
    ("csv", "tsv", "txt", "snap", "konect", "xlsx", "parquet"), "table"
)
_SUFFIXES = {".mtx": "mtx", ".metis": "metis", ".paj": "pajek"}
_SUFFIXES |= {f".{name}": name for name in ("gml", "graphml", "gexf")}
_OPENINGS = {
    "mtx": rb"(?i)%+\s*MatrixMarket",
    "graphml": rb"(?i)<(\?xml|!--|!DOCTYPE|(\w+:)?(graphml|gexf|html)\b)",
    "pajek": rb"(?i)([^*\r\n][^\r\n]*+\s++)*+\*(network\b|vertices\s+\d)",
    "gml": rb'((#[^\r\n]*+|(?!graph\b)\w++[ \t]++("[^"]*+"|[\d.]++))\s++){0,50}+graph\s*\[',
}
_UNREAD = {
    rb"(?i)(strict\s+)?(di)?graph\b[^\n,;]*\s*\{\s*[\r\n]": "Graphviz DOT",
    rb'[\[{]\s*[\[{"]': "JSON",
    rb"(?i)dl[\s,]+n[rc]?\s*=": "UCINET DL",
    rb"(?i)nodedef>": "GDF",
    rb"(?i)\*node data": "VNA",
    rb"(c\b[^\n]*\n\s*)*p (edge|col|sp|max|tw) \d+ \d+": "DIMACS",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b": "packed, and not by one gzip",
}


def detect_format(data: bytes, suffix: str, stated: str | None) -> str:
    """One of `FORMATS`, or "table" for what may be an edge list or a matrix."""
    if stated is not None:
        name = re.sub(r"[-_ .]", "", stated.lower())
        if name not in FORMATS and name not in _ALIASES:
            raise InputError(f"{stated!r} is not a format. Give one of: {', '.join(FORMATS)}.")
        return _ALIASES.get(name, name)
    opening = data[: 1 << 16].removeprefix(b"\xef\xbb\xbf").lstrip()
    for name, pattern in _OPENINGS.items():
        if re.match(pattern, opening):
            return name
    for pattern, name in _UNREAD.items():
        if re.match(pattern, opening):
            raise InputError(
                f"The file seems to be {name}, which is not read. Save it as a CSV edge list, or "
                "give --format edgelist if it is one."
            )
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    return "metis" if suffix == ".graph" or looks_like_metis(data) else "table"
