"""The files that are handed to participants: invitations, and lists of contacts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hushgraph.cli.tables import to_csv
from hushgraph.errors import InputError
from hushgraph.files import read_labels
from hushgraph.files.opening import reading
from hushgraph.files.tables import read_table
from hushgraph.files.text import WHOLE_LINES, choose_separator
from hushgraph.study.terms import INVITATION


@contextmanager
def writing_invitations(path: Path) -> Iterator[dict[str, str]]:
    """Claim a file that only its owner can read, then write to it what the block fills in."""
    is_new = not path.parent.exists()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(
            f"{path} exists, and no study is run twice. Name another folder."
        ) from None
    with open(descriptor, "w", encoding="utf-8", newline="") as file:
        invitations: dict[str, str] = {}
        try:
            yield invitations
        except InputError:
            path.unlink()
            if is_new:
                path.parent.rmdir()
            raise
        file.write(to_csv([{"node": n, "invitation": i} for n, i in invitations.items()]))
        file.flush()
        os.fsync(descriptor)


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
    """Read one label a line, or a table's column of labels.

    The roster can't help here, or the collector could steer how the file is read. So no line of a
    plain list is guessed to be a header: one that is will simply not be on the roster.
    """

    def choose(lines: Sequence[str]) -> str:
        mark = choose_separator(lines)
        return WHOLE_LINES if mark == " " or mark in node else mark

    with reading(path) as data:
        table = read_table(data, choose=choose)
    if table.width <= 1:
        return table.cells(0)
    labels = read_labels(path, allow_empty=True)
    own = sum(table.cells(column).count(node) for column in range(table.width))
    if labels and (len(table) == 1 or own >= min(2, len(table) - 1)):
        raise InputError(
            f"{path}: This may be a row of labels or a list of ties, and only one column would be "
            "read. Write one contact a line."
        )
    return labels
