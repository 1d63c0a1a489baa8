import csv
import io
import math

import pytest

from hushgraph.cli.tables import print_table, to_csv


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "\r=1"])
def test_a_formula_stays_text_in_a_cell_and_in_a_header(text):
    assert list(csv.reader(io.StringIO(to_csv([{text: text}]), newline=""))) == [[f"'{text}"]] * 2


def test_numbers_and_plain_text_are_unchanged():
    row = {"a": -1.5, "b": "-7", "c": "R&D, east", "d": math.nan}
    assert to_csv([row]).splitlines()[1] == '-1.5,-7,"R&D, east",'


def test_a_table_aligns_and_shows_control_characters_as_text(capsys):
    print_table([{"group": "[b]\x1b", "std_error": 1234.5}, {"group": "a", "std_error": None}])
    assert (
        capsys.readouterr().out == "group    std error\n[b]\\x1b      1,234\na                -\n"
    )
