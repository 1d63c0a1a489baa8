"""Excel workbooks."""

import io
import re
import zipfile
from functools import partial

from hushgraph.errors import InputError
from hushgraph.files.cells import text_of, words
from hushgraph.files.opening import check_cells, check_size, parsing
from hushgraph.files.table import RowTable, Table

MAX_SHEET_CELLS = 50_000_000


def read_sheet(data: bytes, sheet: str | None, topics: frozenset[str]) -> Table:
    """Read the named sheet, or the only one that is filled, or the only one named for a topic."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with parsing("xlsx"):
        _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            found = [name for name in book.sheet_names if name.casefold() == sheet.casefold()]
        else:
            named = [name for name in shown if topics & set(words(name))] or shown
            found = [name for name in named if len(named) == 1 or load(name).end] or named[:1]
        if len(found) != 1:
            raise InputError(
                f"The workbook has the sheets {', '.join(map(repr, shown))}. Name one with --sheet "
                "(sheet= in Python) if it holds ties, or else save it as a file of its own."
            )
        content = load(found[0])
        cells = content.to_python(skip_empty_area=False)
    margin = content.start[1] if content.start else 0
    rows = {n: list(map(text_of, row[margin:])) for n, row in enumerate(cells, 1)}
    numbers = [n for n, row in rows.items() if next(filter(None, row), "# ")[:2] != "# "]
    table = RowTable(rows[number] for number in numbers)
    table.indented = [
        i for i, n in enumerate(numbers) if not rows[n][0] and len({*rows[n], ""}) > 2
    ]
    table.kind, table.place = f"workbook, sheet {found[0]!r}", lambda row: f"row {numbers[row]}"
    return table


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is a zip archive, not an xlsx workbook. Unpack it first.")
        for name in archive.namelist():
            # Reading checks each part's checksum and stated size.
            part = archive.read(name)
            if "worksheets/" in name:
                # The reader fills the rectangle around the cells, however few they are.
                columns = set(re.findall(rb"""r=["']([A-Za-z]{1,6})\d""", part))
                rows = re.findall(rb"""r=["'][A-Za-z]+(\d{1,12})""", part)
                width = max(map(_column_number, columns), default=0)
                check_cells(width * max(map(int, rows), default=0), MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(reversed(letters.upper())))
