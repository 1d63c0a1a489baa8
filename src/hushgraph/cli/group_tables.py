"""How `table` and `query` show a table of groups, which may have millions of cells."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.answers import Style, print_notes
from hushgraph.cli.tables import Columns, print_columns, print_csv_columns, written
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.cli.delivery import Delivery
    from hushgraph.results.table import GroupTable

GroupsFile = Annotated[
    Path, typer.Option(metavar="FILE", help="Each person's label and group. It is the roster.")
]
Scale = Annotated[
    Literal["count", "per-person", "over-expected"],
    typer.Option(help="Allow for size: an average member's ties, or observed over expected."),
]
MatrixFlag = Annotated[
    bool, typer.Option("--matrix", help="Print a square matrix, with no impossible value.")
]


def check_scale(scale: str, matrix: bool, style: Style, joint: bool) -> None:
    """Refuse an option that the output would ignore."""
    if style == "json" and (matrix or scale != "count"):
        raise InputError("--json holds every matrix, at every scale. Drop --matrix and --scale.")
    if matrix and joint:
        raise InputError("A matrix has no intervals. Drop --matrix or --joint.")


def scaled(table: "GroupTable", scale: str) -> "GroupTable":
    """The table that --scale asks for."""
    if scale == "count":
        return table
    return table.per_person() if scale == "per-person" else table.over_expected()


def expect_table(delivery: "Delivery", groups: Mapping[str, str], a_cell: int = 200) -> None:
    """Count on a page or a picture of a table, and on so many bytes of memory for a cell."""
    count = len(set(groups.values()))
    delivery.expect(stored=512 * min(count, 400) ** 2 + 2000 * count, memory=a_cell * count**2)


def draw_table(table: "GroupTable", plot: Path | None, file: IO[bytes]) -> None:
    """Write the heat map, as the kind of picture that ``plot`` names."""
    from hushgraph.plots.heat_map import heat_map

    heat_map(table).savefig(file, format=plot and plot.suffix[1:].lower())


def show_table(
    counts: "GroupTable", style: Style, joint: bool, scale: str = "count", matrix: bool = False
) -> None:
    """Show each cell with its interval, or a square matrix; and then the guarantee."""
    if joint and not (counts.std_errors >= 0).all():  # only a biased release has unknown errors
        raise InputError(f"These answers have no intervals. {counts.note}")
    table = scaled(counts, scale)
    columns = _square(table) if matrix else _cells(table, joint)
    if style == "json":
        sys.stdout.writelines(_json(table, joint, columns))
        return
    if style == "csv":
        print_csv_columns(columns)
    else:
        _print_aligned(table, columns)
    notes = [f"{table.measure}{', from each group to the other' * table.directed}."]
    notes = notes if table.directed or table is not counts else []
    if matrix:
        notes.append("A value that noise made impossible is shown as the nearest possible one.")
    if alone := 0 if counts.sizes is None else int((counts.sizes == 1).sum()):
        notes.append(f"Groups of one person: {alone:,}. Their rows are about those people alone.")
    if (share := counts.reciprocity) is not None:
        low, high = share.interval()
        about = f"Reciprocity: {share.value:.1%} of ties are returned ({low:.1%} to {high:.1%})."
        notes.append(f"{about} {share.note or ''}".rstrip())
    print_notes(counts.cell(0, 0), style, None if matrix else joint, notes)


def _cells(table: "GroupTable", joint: bool) -> Columns:
    import numpy as np

    places, names = table.places(), np.array(list(map(str, table.groups)), dtype=object)
    values = table.values[places]
    margins = table.half_widths(1 - 0.05 / (len(values) if joint else 1))[places]
    return [
        ("group", names[places[0]]),
        ("to", names[places[1]]),
        ("value", values),
        ("std_error", table.std_errors[places]),
        ("low", values - margins),
        ("high", values + margins),
        *([] if table.caps is None else [("cap", table.caps[places])]),
    ]


def _square(table: "GroupTable") -> Columns:
    names = list(map(str, table.groups))
    return [("group", names), *zip(names, table.fitted.T, strict=True)]


def _print_aligned(table: "GroupTable", columns: Columns) -> None:
    import numpy as np

    from hushgraph.results.estimate import Estimate

    known = table.std_errors[table.std_errors >= 0]
    decimals = 0
    if table.measure != "Ties":
        decimals = Estimate(0, float(known.max(initial=0))).decimals
    if table.measure not in ("Ties", "Weight"):
        decimals = max(decimals, 2)
    shown, specs = [], list[str | None]()
    for place, (heading, values) in enumerate(columns):
        is_error = (place, heading) == (3, "std_error")
        is_number = isinstance(values, np.ndarray) and values.dtype.kind == "f" and not is_error
        # Rounded, there are few distinct values to write.
        shown.append(
            (
                "std error" if is_error else heading,
                np.round(values, decimals) if is_number else values,
            )
        )
        specs.append(f"z,.{decimals}f" if is_number else None)
    print_columns(shown, specs)
    print()


def _json(table: "GroupTable", joint: bool, columns: Columns) -> Iterator[str]:
    """What `json.dumps` would make of the table and a list of its cells, a piece at a time."""
    yield json.dumps({**table.about(), "joint": joint}).removesuffix("}")
    for name, matrix in table.matrices():
        blocks = written([(name, matrix.ravel())], [_json_value])
        texts = (text for block in blocks for (text,) in block)
        rows = map(", ".join, zip(*[texts] * len(matrix), strict=True))
        yield f', "{name}": [[{next(rows)}]'
        yield from map(", [{}]".format, rows)
        yield "]"
    cap = ', "cap": %s' * (table.caps is not None)
    form = f'{{"group": %s, "to": %s, "value": %s, "std_error": %s, "interval": [%s, %s]{cap}}}'
    for index, block in enumerate(written(columns, [_json_value] * len(columns))):
        cells = ", ".join(map(form.__mod__, block))
        # In a label the quotes are escaped, so this matches only the key.
        yield (", " if index else ', "cells": [') + cells.replace(
            '"interval": [null, null]', '"interval": null'
        )
    yield "]}\n"


def _json_value(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value)
    return repr(value) if value == value else "null"
