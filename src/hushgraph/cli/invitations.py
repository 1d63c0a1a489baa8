"""The files that are handed to participants: invitations, and lists of contacts."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from hushgraph.cli.tables import to_csv
from hushgraph.errors import InputError
from hushgraph.files.cells import is_value
from hushgraph.files.headers import GROUP, PERSON, names_one_of
from hushgraph.files.opening import reading
from hushgraph.files.tables import read_table
from hushgraph.files.text import WHOLE_LINES, split_line
from hushgraph.study.terms import INVITATION


def invitations_csv(invitations: dict[str, str], url: str = "") -> str:
    """The text of invitations.csv, with links if the page has an address."""
    return to_csv(
        [
            {"node": node, "invitation": text} | ({"link": f"{url}#{text}"} if url else {})
            for node, text in invitations.items()
        ]
    )


def read_invitation(path: Path, node: str) -> str:
    """Find a node's invitation, in a file that holds it alone or in invitations.csv."""
    with reading(path) as data:
        table = read_table(data, known={node})
        rows = zip(*map(table.cells, range(table.width)), strict=True)
        lines = [(row, found[0]) for row in rows if (found := INVITATION.search(" ".join(row)))]
        if not lines:
            raise InputError("The file holds no invitation. One is 'hg' and 40 hexadecimal digits.")
        if len(lines) > 1:
            # A label that a spreadsheet would run is written after an apostrophe.
            exact = [line for line in lines if node in line[0]]
            lines = exact or [line for line in lines if f"'{node}" in line[0]]
        if len(invitations := {invitation for _, invitation in lines}) != 1:
            raise InputError(
                f"The file holds {len(invitations)} invitations for {node!r}. Check the label, or "
                "put the one invitation in a file of its own."
            )
        return invitations.pop()


def read_contacts(path: Path, node: str) -> list[str]:
    """Read one label a line, or the column of labels in a table that has a header.

    Privacy
    -------
    A line of a list is read by itself. If the other lines decided whether it is split, or is a
    header or a comment, one tie could change many bits. The roster can't help either, or the
    collector could steer how the file is read.
    """
    with reading(path) as data:
        # As known labels, words such as "#ops" never begin a comment.
        words = set(data.decode("utf-8-sig", "replace").split())
        table = read_table(data, choose=lambda lines: _contact_separator(lines, node), known=words)
    if table.separator == WHOLE_LINES or (table.width <= 1 and table.separator is None):
        return table.cells(0)
    named = [i for i, name in enumerate(table.names or table.head[0]) if names_one_of(name, PERSON)]
    own = sum(table.cells(column).count(node) for column in range(table.width))
    if own > 1 or table.spans or not named:
        raise InputError(
            f"{path}: This may be a list of ties, or has a quote that runs over lines. Write one "
            "contact a line."
        )
    return [cell for cell in table.cells(named[0], slice(table.names is None, None)) if cell]


def _contact_separator(lines: Sequence[str], node: str) -> str:
    """The separator of a header on the first line. Without one, rows of cells are refused."""
    marks = [mark for mark in "\t;|," if mark not in node]
    bare = [re.sub(r'^"([^"]|"")*"$', "", line.strip()) for line in lines]
    for (row, line), mark in product(enumerate(bare), marks):
        cells = split_line(line, mark)
        named = [names_one_of(cell, PERSON | GROUP) for cell in cells]
        is_name = len(cells) == 2 and ", " in line and not all(named)
        if len(cells) < 2 or (is_name and not (node in cells or cells[0].isdigit())):
            continue
        is_header = any(names_one_of(cell, PERSON) for cell in cells) and not any(
            map(is_value, cells)
        )
        if (
            row == 0
            and is_header
            and (all(named) or ", " not in line)
            and all(mark in x for x in bare)
        ):
            return mark
        raise InputError(
            f"{line!r:.50} may be one label or several cells. Write one contact a line, in double "
            "quotes if need be, or a table whose first line is a header such as name,team."
        )
    return WHOLE_LINES
