"""Which format a file is in."""

from __future__ import annotations

import re

from hushgraph.errors import InputError

FORMATS = (
    "edgelist",
    "matrix",
    "adjlist",
    "sif",
    "mtx",
    "metis",
    "pajek",
    "gml",
    "graphml",
    "gexf",
)
_ALIASES = {"net": "pajek", "matrixmarket": "mtx"} | dict.fromkeys(
    ("csv", "tsv", "txt", "snap", "konect", "xlsx", "parquet"), "table"
)
_SUFFIXES = {".graph": "metis", ".paj": "pajek", ".adj": "adjlist"}
_SUFFIXES |= {f".{name}": name for name in FORMATS[2:]}
_UNREAD_SUFFIXES = {".tgf": "TGF", ".lgl": "LGL", ".gw": "LEDA", ".leda": "LEDA", ".tlp": "Tulip"}
_UNREAD_SUFFIXES |= dict.fromkeys((".dot", ".gv"), "Graphviz DOT") | {".dl": "UCINET DL"}
_UNREAD_SUFFIXES |= dict.fromkeys((".g6", ".s6", ".d6", ".graph6", ".sparse6"), "graph6")
_UNREAD_SUFFIXES |= dict.fromkeys((".dimacs", ".col", ".clq", ".gr"), "DIMACS")
_UNREAD_SUFFIXES |= {f".{x}": x.upper() for x in ("gdf", "vna", "nnf", "xgmml", "gxl", "cx", "hgr")}
_OPENINGS = {
    "mtx": rb"(?i)%+\s*MatrixMarket",
    "graphml": rb"(?i)<(\?xml|!--|!DOCTYPE|(\w+:)?(graphml|gexf|html)\b)",
    "pajek": rb"(?i)([^*\r\n][^\r\n]*+\s++)*+\*(network\b|vertices\s+\d)",
    "gml": rb'((#[^\r\n]*+|(?!graph\b)\w++[ \t]++("[^"]*+"|[\d.]++))\s++){0,50}+graph\s*\[',
}
_UNREAD = {
    rb"(?i)(strict\s+)?(di)?graph\b[^\n,;{]*+\s*+\{[ \t]*+[\r\n]": "Graphviz DOT",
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
    opening = data[: 1 << 16].lstrip()
    for name, pattern in _OPENINGS.items():
        if re.match(pattern, opening):
            return name
    unread = (name for pattern, name in _UNREAD.items() if re.match(pattern, opening))
    if found := _UNREAD_SUFFIXES.get(suffix) or next(unread, None):
        raise InputError(
            f"The file seems to be {found}, which is not read. Save it as a CSV edge list, or "
            "give --format edgelist if it is one."
        )
    return _SUFFIXES.get(suffix, "table")
