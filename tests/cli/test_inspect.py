import csv
import subprocess
import sys

import pytest
from readings import saved


@pytest.mark.parametrize("folder", ["inputs/ordinary", "inputs/formats", "graphs"])
def test_public_files_read_to_their_counts(cli, shared, folder):
    with (shared / folder / "EXPECTED.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["edges"]]
    assert rows
    keys = ("nodes", "edges", "triangles")
    for row in rows:
        options = ["--columns", "2,3"] * row["file"].startswith("workplace")
        found = cli("inspect", shared / folder / row["file"], "--json", *options).json
        assert [found[key] for key in keys] == [int(row[key]) for key in keys], row["file"]


def test_a_time_column_is_not_taken_for_people(cli, shared):
    graphs = shared / "graphs"
    roster = ["--nodes", graphs / "workplace-labels.txt", "--drop-unknown"]
    outcome = cli("inspect", graphs / "workplace-contacts.dat.gz", *roster)
    assert (outcome.code, outcome.out) == (2, "")
    assert "--columns 2,3" in outcome.err


def test_inspect_shows_what_was_dropped(cli, tmp_path):
    ties = saved(tmp_path, "to,from,weight\na,b,1\nb,a,1\nb,c,1\nc,a,1\na,a,1\na,d,0\na,x,1\n")
    arguments = ["inspect", ties, "--nodes", saved(tmp_path, "name\na\nb\nc\nd\n", "staff.txt")]
    assert "--drop-unknown" in cli(*arguments).err
    assert "exact and not for publication" in cli(*arguments, "--drop-unknown").out
    found = cli(*arguments, "--drop-unknown", "--json").json
    assert [found[key] for key in ("nodes", "edges", "triangles", "isolated")] == [4, 3, 1, 1]
    assert found["reading"] == {
        "format": "edge list (text, separated by commas)",
        "header": "line 1",
        "columns": "2 (from) and 1 (to)",
        "weight": "3 (weight)",
        "rows": 7,
        "self_loops": 1,
        "zero_weights": 1,
        "off_roster": 1,
        "repeats": 1,
    }


@pytest.mark.parametrize(("rows", "heavy"), [(200, []), (100_000, ["pyarrow"])])
def test_reading_loads_no_needless_library(tmp_path, rows, heavy):
    path = saved(tmp_path, "".join(f"{n},{n + 1},0\n" for n in range(rows)))
    code = (
        f"import sys, hushgraph; hushgraph.read_graph({str(path)!r}, nodes='public');"
        "print(*{'pandas', 'pyarrow', 'scipy', 'numba', 'igraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == heavy
