import gzip
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet
from readings import saved, workbook

from hushgraph import InputError, read_graph
from hushgraph.files import opening


def refused(path, message):
    with pytest.raises(InputError, match=message):
        read_graph(path, nodes="public")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(opening.MAX_BYTES + 1)
    refused(tmp_path / "huge.csv", "limit of 2 GiB")


def test_unpacked_sizes(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_BYTES", 20_000)
    refused(saved(tmp_path, gzip.compress(b"1 2\n" * 6000) + gzip.compress(b"1 2\n")), "Unpacked")
    refused(workbook(tmp_path, Ties=[[1, 2]] * 500), "Unpacked")
    parquet.write_table(pa.table({"a": ["x" * 500] * 50, "b": ["y"] * 50}), tmp_path / "t.parquet")
    refused(tmp_path / "t.parquet", "Unpacked")


def test_a_far_cell_in_a_workbook(tmp_path):
    refused(
        workbook(tmp_path, Ties=[[1, 2], *[[]] * 9000, {"XFD": 1}]), "limit of 50,000,000 cells"
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n{0} {0} 1\n1 2\n", "nodes"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n5 5 {0}\n1 2\n", "too short"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n900000 900000\n1\n", "too short"),
        ("g.net", "*Vertices {0}\n*Edges\n1 2\n", "limit of 10,000,000"),
        ("g.graph", "{0} 1\n2\n1\n", "limit of 10,000,000"),
        ("g.graph", "9000000 1\n2\n1\n", "lines"),
        ("g.gml", "graph [ " + "a [ " * 500, "nest"),
        (
            "g.gexf",
            '<!DOCTYPE gexf [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><gexf>&b;</gexf>',
            "entit",
        ),
    ],
)
def test_claims_are_refused(tmp_path, name, text, message):
    refused(saved(tmp_path, text.format(10**12), name), message)


def test_damaged_files(tmp_path):
    parquet.write_table(pa.table({"a": range(99), "b": range(1, 100)}), tmp_path / "whole")
    whole = {
        "gzip": gzip.compress(b"1 2\n" * 99),
        "Parquet": (tmp_path / "whole").read_bytes(),
        "xlsx": workbook(tmp_path, Ties=[[1, 2]]).read_bytes(),
    }
    for kind, data in whole.items():
        refused(saved(tmp_path, data[:-9]), f"not a whole, valid {kind} file")
    refused(saved(tmp_path, b"a,b\nb,\xe9\n"), "not UTF-8 text, from line 2")
    refused(saved(tmp_path, b"a,b\n\0\0\0"), "damaged")
    refused(saved(tmp_path, "a,b\n", "ties.xlsx").with_name("absent.csv"), "absent.csv: No such")
    refused(tmp_path, "directory")
    with zipfile.ZipFile(tmp_path / "ties.zip", "w") as archive:
        archive.writestr("ties.csv", "a,b\n")
    refused(tmp_path / "ties.zip", "Unpack it")
