import csv
import io
import math
from contextlib import redirect_stdout

import pytest

from hushgraph.cli.output import print_fields, print_json
from hushgraph.cli.tables import print_csv, print_table, to_csv
from hushgraph.errors import InputError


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


HOSTILE = "a\x1b[2J\x9b\u202e\u2066\u200f\u061c\u2028\n\rz"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_csv_is_utf_8_with_one_line_end_through_a_windows_pipe():
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace", newline="\r\n")
    with redirect_stdout(pipe):
        print("before")
        print_csv([{"group": "Łódź"}, {"group": HOSTILE}])
    pipe.flush()
    assert pipe.buffer.getvalue().decode() == f'before\r\ngroup\r\nŁódź\r\n"{HOSTILE}"\r\n'


@pytest.mark.parametrize(
    "show",
    [
        lambda label: print_table([{label: label}]),
        lambda label: print_csv([{label: label}]),
        lambda label: print_fields({label: label, "list": [label]}),
        lambda label: print_json({label: label}),
        lambda label: print(InputError(f"{label} is not on the roster.")),
    ],
    ids=["table", "csv", "fields", "json", "error"],
)
def test_a_label_never_steers_the_terminal(show):
    with redirect_stdout(Terminal()) as terminal:
        show(HOSTILE)
    lines = terminal.getvalue().split("\n")
    assert len(lines) <= 3
    assert all(line.isprintable() for line in lines)
    assert "\\u202e" in lines[0]


def test_names_in_any_script_print_as_they_are(capsys):
    names = ["営業", "Łódź", "می\u200cخواهم", "שיווק", "a\u00a0b"]
    print_table([{"group": name} for name in names])
    assert capsys.readouterr().out.split("\n")[1:-1] == names
