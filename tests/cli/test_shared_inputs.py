"""The made-up exports and neighbouring files of ../shared, also as people would save them."""

import csv
import re
import shlex

import pytest
from readings import pair_weights, table_rows

from hushgraph import InputError, read_graph

CAUSES = {
    "several-names-in-cell.csv": "--split",
    "zero-in-value-column.csv": "--weight 3",
    "r-na-endpoint.csv": "'NA' may mark a missing value",
    "r-scientific-id.csv": "'1e+05' on line 2 is not on the roster. The roster has '100000'",
    "qualtrics-header-rows.csv": "further header row",
    "other-text-format.tgf": "TGF",
    "windows-1252.csv": "--encoding cp1252",
    "one-typed-row.tsv": "separated by spaces",
}


def as_it_is(data):
    return data


def with_crlf(data):
    return re.sub(rb"\r?\n", b"\r\n", data)


def with_empty_rows(data):
    return b"\n" + data.replace(b"\n", b"\n\n")


def as_utf_16(data):
    return data.decode().encode("utf-16")


def with_tabs(data):
    return data.replace(b",", b"\t")


def with_a_title(data):
    return b"Ties of the firm\n\n" + data


@pytest.mark.parametrize(
    "save", [as_it_is, with_crlf, with_empty_rows, as_utf_16, with_tabs, with_a_title]
)
def test_exports(cli, shared, tmp_path, monkeypatch, save):
    monkeypatch.chdir(shared / "inputs/exports")
    for row in table_rows("EXPECTED.tsv"):
        name, path = row["file"], tmp_path / row["file"]
        is_plain = not re.search("utf-16|1252|parquet", name)
        if save is not as_it_is and not (
            is_plain and (name.endswith(".csv") or save not in (with_tabs, with_a_title))
        ):
            continue
        with open(name, "rb") as file:
            path.write_bytes(save(file.read()))
        for also in {"", row["with_also"]}:
            outcome = cli("inspect", path, *shlex.split(f"{row['options']} {also}"), "--json")
            if outcome.code and row["must_be"] != "right" and not also:
                cause = re.sub(r"line \d+", "line 2", outcome.err)
                assert CAUSES[name] in cause, outcome.err
                continue
            assert not outcome.code, outcome.err
            found = outcome.json["nodes"], outcome.json["edges"]
            assert found == (int(row["nodes"]), int(row["edges"])), name


def test_neighbours(shared, monkeypatch):
    monkeypatch.chdir(shared / "inputs/neighbours")
    accepted = 0
    for row in table_rows("PAIRS.tsv"):
        words = shlex.split(row["options"].replace("--drop-unknown", "--drop_unknown yes"))
        options = {name[2:]: value for name, value in zip(words[::2], words[1::2], strict=True)}
        try:
            first, second = (pair_weights(read_graph(row[x], **options)) for x in "ab")
        except InputError:
            continue
        assert len({pair for pair, _ in first.items() ^ second.items()}) == 1, row["fault"]
        assert len(first) > 500
        accepted += 1
    assert accepted == 5


def test_groups_in_two_spellings_are_one(cli, shared, monkeypatch):
    monkeypatch.chdir(shared / "inputs/exports")
    arguments = "group-spelling.ties.csv", "--groups", "group-spelling.csv", "--epsilon", 1000
    rows = csv.DictReader(cli("table", *arguments, "--csv").out.splitlines())
    assert [(row["group"], row["to"], float(row["value"])) for row in rows] == [
        ("Legal", "Legal", 1),
        ("Legal", "SALES", 2),
        ("SALES", "SALES", 1),
    ]
