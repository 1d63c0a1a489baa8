"""Mail logs and surveys: rows with many people, windows of time, and advice that is safe."""

import datetime
import email.utils
import uuid
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from readings import saved, ties, workbook

from hushgraph import InputError, as_graph, read_graph, read_groups

STAFF = ["a@x", "b@x", "c@x", "d@x"]


@pytest.fixture
def read(tmp_path):
    def read(text, nodes="public", name="log.csv", **options):
        return read_graph(saved(tmp_path, text, name), nodes=nodes, **options)

    return read


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "cell",
    [
        "b@x;c@x",
        " b@x, c@x, ",
        "b@x c@x",
        "b@x|c@x",
        "'b@x'; 'c@x'",
        "b@x;\n c@x",
        "B <b@x>,C <C@X>",
        "Fox, R <b@x>; Kite, R <c@x>",
        '"Fox, R; IT, <z@x>" <b@x>, "c@y" <c@x>',
        "b@x (Fox); Kite [mailto:c@x]",
        "B (z@x) <b@x>, {c@x}",
        "['b@x', 'c@x']",
        "Team: b@x, c@x;",
        "b@x; c@x; b@x",
    ],
)
def test_address_lists(read, cell):
    graph = read(f"From,To\nA <a@x>,{quoted(cell)}\nd@x,undisclosed-recipients:;\n", STAFF)
    assert (ties(graph), graph.weights) == ("a@x-b@x a@x-c@x", None)


def test_addresses_are_preferred_to_names_where_the_roster_has_them(read):
    text = "From: (Name),From: (Address),To: (Name),To: (Address),CC: (Name),CC: (Address)\n"
    text += "A,a@x,B,b@x,C,c@x\n"
    assert ties(read(text, STAFF)) == "a@x-b@x a@x-c@x"
    assert ties(read(text, [*"ABC"])) == "A-B A-C"


display_names = st.text(' ,;<>@()"\\.abé', max_size=8).map(str.strip).filter(str.isascii)


@settings(max_examples=200)
@given(st.lists(st.tuples(display_names, st.sampled_from(STAFF[1:])), min_size=1, max_size=4))
def test_lists_are_read_as_the_standard_library_writes_them(people):
    cell = ", ".join(map(email.utils.formataddr, people))
    graph = as_graph(pa.table({"From": ["a@x"], "To": [cell]}), nodes=STAFF)
    assert {graph.nodes[node] for node in graph.high} == {address for _, address in people}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("From,To,CC,BCC\na,b,c,\nd,,,a\n", {}),
        ("Bcc,Sender,ToRecipients,CcRecipients\n,a,b,c\na,d,,\n", {}),
        ("ego,age,alter 1,alter 2\na,30,b,c\nd,40,,a\n", {}),
        ("id,friend1,friend2\na,b,c\nd,a,\n", {}),
        ("pid,grade,friend_a,friend_b\na,7,b,c\nd,8,a,\n", {}),
        ("ID,Your name,First friend,Second friend\n1,a,b,c\n2,d,a,\n", {}),
        ("id,name1,name2,name3\na,b,c,\nd,a,,\n", {}),
        ("Subject,From,To,Copy\n# of seats,a,b,c\nhi,d,a,\n", {}),
        ('Subject,Body,From,Name,To,Cc\nhi,"Hi,\nyou",a,A,b,c\nhi,,d,D,a,\n', {}),
        ("who,Q1,Q2\na,b,c\nd,a,\n", {"columns": "who,Q1,Q2"}),
        ("a,b,c\nd,a\n", {"columns": (1, 2, 3)}),
        ("ego,alters\na,b / c\nd,a\n,\nb,\n", {"split": "/"}),
        ('ego,alters\na,"b, c,"\nd,a\n', {"split": ","}),
        ("ego,alters\na,b; c; \nd,a\n", {"split": "; "}),
        ("ego,alters\na,b and c\nd,a\n", {"split": " and "}),
        ("a b c\nd a\nc\n", {"format": "adjlist"}),
        ("#script.py\nnode,neighbours\na,b,c\nb,a,\nd,a\n", {"name": "g.adjlist"}),
        ("a: b, c\nd: a\nb:\n", {"name": "g.adjlist"}),
        ("a\tb\tc\nd\ta\n", {"name": "g.ADJLIST"}),
        ("a pp b c\nd pd a\nc\n", {"name": "g.sif"}),
        ("a\tworks with\tb\tc\nd\tknows\ta\n", {"format": "sif"}),
        ("*Vertices 4\n1 a\n2 b\n3 c\n4 d\n*Arcs :1 x\n4 1\n*Edgeslist\n1 2 3\n", {}),
    ],
)
@pytest.mark.parametrize("nodes", ["public", [*"abcd"]])
def test_one_row_names_many(read, text, options, nodes):
    graph = read(text, nodes, **options)
    assert (ties(graph), graph.size, graph.weights) == ("a-b a-c a-d", 4, None)


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame, pl.DataFrame])
def test_a_frame_with_lists_and_times(make):
    days = [datetime.datetime(2026, month, 1) for month in (3, 4, 5)]
    log = make({"at": days, "from": [*"aab"], "to": [["d"], ["b", "c"], []]})
    graph = as_graph(log, nodes=[*"abcd"], time_column="at", since=datetime.date(2026, 4, 1))
    assert ties(graph) == "a-b a-c"


@pytest.mark.parametrize(
    "times",
    [
        ("2026-03-31", "2026-04-01", "2026-06-30", "2026-07-01"),
        ("2026-03-31 23:59:59.9", "2026-04-01T00:00", "2026-06-30 23:59", "2026-07-01 00:00"),
        ("2026-04-01T01:00+02:00", "2026-03-31T23:00-01:00", "2026-06-30T23:59Z", "2026-07-01"),
        ("1775001599", "1775001600", "1782863999.5", "1782864000"),
        ("1775001599999", "1775001600000000", "2026-05-01", "1782864000000000000"),
        ("20260331", "20260401", "20260630235959", "202607010000"),
        ("31/03/2026", "01/04/2026", "30.06.2026 23:59", "01/07/2026"),
        ("3/31/26 11:59 PM", "4/1/26 12:00 AM", "6/30/26 11:59 pm", "7/1/26"),
        ("2026/3/31", "1 April 2026", "Jun 30, 2026 at 9:00 AM GMT+2", "01-Jul-2026"),
        (
            "Wed, 1 Apr 2026 01:00:00 +0200 (CEST)",
            "Tue, 31 Mar 2026 17:00:00 -0700",
            "Tue Jun 30 23:59:59 UTC 2026",
            "Wednesday, July 1st, 2026",
        ),
    ],
)
@pytest.mark.parametrize("bounds", [("2026-04-01", "2026-07-01"), (1775001600, "1782864000")])
def test_a_window_includes_its_start_and_not_its_end(read, times, bounds):
    rows = [f"{quoted(time)},a,{other}" for time, other in zip(times, "bcde", strict=True)]
    text = "\n".join(["Sent,From,To", *rows, ",a,"])
    graph = read(text, [*"acd"], time_column="sent", since=bounds[0], until=bounds[1])
    assert ties(graph) == "a-c a-d"


def test_a_window_on_a_clock_of_its_own_and_in_a_workbook(read, tmp_path):
    options = {"columns": "2,3", "time_column": 1, "since": 20, "until": 60}
    assert ties(read("0 1 2\n20 2 3\n40 3 4\n60 4 5\n", **options)) == "2-3 3-4"
    rows = [["Sent", "From", "To"], *([datetime.datetime(2026, n, 1, 9), "a", n] for n in (3, 4))]
    options = {"time_column": "Sent", "until": "2026-04-01 09:00"}
    assert ties(read_graph(workbook(tmp_path, Log=rows), nodes="public", **options)) == "3-a"


@pytest.mark.parametrize(
    ("time", "options", "message"),
    [
        ("01/04/2026", {}, "line 2 may be day first or month first"),
        ("soon", {}, "'soon' on line 2 cannot be read"),
        ("", {}, "cannot be read"),
        ("46113", {}, "cannot be read"),
        ("2026-04-31", {}, "cannot be read"),
        ("1 May 2026 09:00 CST", {}, "cannot be read"),
        ("2025-05-01", {}, "No row is left after --since"),
        ("2026-05-01", {"since": "2026"}, "Give those like 2026-04-01"),
        ("2026-05-01", {"since": "01/04/2026"}, "--since takes a date"),
        ("2026-05-01", {"until": "2026-04-01"}, "must come before"),
        ("2026-05-01", {"time_column": None}, "need --time-column"),
        ("2026-05-01", {"time_column": "To"}, "read twice"),
    ],
)
def test_doubtful_times(read, time, options, message):
    with pytest.raises(InputError, match=message):
        read(f"Sent,From,To\n{time},a,b\n", **{"time_column": 1, "since": "2026-04-01"} | options)


def test_long_lists_count_outsiders_and_copies(read):
    text = "From,To,Cc\na@x,b@x;z@y,c@x\nb@x,c@x,d@x\n"
    assert ties(read(text, STAFF, max_recipients=2)) == "b@x-c@x b@x-d@x"
    assert read(text, STAFF, max_recipients=3, drop_unknown=True).edge_count == 4
    with pytest.raises(InputError, match="a row for each recipient"):
        read("Message ID,From,To\n1,a,b\n1,a,c\n", max_recipients=1)


def test_light_pairs_are_dropped_and_a_message_counts_once(read):
    text = "From,To,Cc,n\na@x,b@x,B@x,5\nb@x,c@x,,1\nc@x,b@x,d@x,1.5\n"
    assert ties(read(text, STAFF, min_weight=2)) == "b@x-c@x"
    assert read(text, STAFF, weight="n", min_weight=2.5).weights.tolist() == [5, 2.5]


@pytest.mark.parametrize(
    "cell",
    [
        "ada;bo",
        "bo zed",
        "bo+zed",
        "zed/Red Fox",
        "Bo (Sales)",
        "BO",
        "1e+05",
        "100000.0",
        "7",
        "ZoÃ«",
        "b@x/z@y",
    ],
)
def test_a_member_is_never_dropped_as_unknown(read, cell):
    nodes = ["ada", "bo", "Red Fox", "100000", "007", "Zoë", "b@x"]
    outsiders = "from,to\nada,bo\nada,bob\nbo,Red Kite\nbo,Bo <rob@x>\nbo,b@x.org\n"
    assert read(outsiders, nodes, drop_unknown=True).edge_count == 1
    with pytest.raises(InputError, match=r"line 7 is not on the roster. (It holds|The roster has)"):
        read(f"{outsiders}ada,{cell}\n", nodes, drop_unknown=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,also\na,b,c\nb,c,\n", r"3 \(also\) seems to name people.*--columns 1,2,3"),
        ("from,to,Optional Attendees\na,b,c\n", "seems to name people"),
        ("ego,alter,close\na,b,x\nb,c,\n", "--weight 3"),
        ("from,to\na,\"['b', 'c']\"\n", "program's notation"),
        ("a knows b\nb knows a\n", "seems to name people|look more like"),
        ("101,102,103\n102,103,101\n103,101,102\n104,101,102\n101,104,103\n", "name people"),
        ("id,friend___1,friend___2\n1,0,1\n2,1,0\n", "hold ticks"),
        ("from,to,advice\na,b,yes\nb,c,no\n", "--weight 3"),
        ("from,to,Freq\na,b,4\nb,c,0\n", "--weight 3"),
        ("a b 1\nb c 0\nc a 1\n", "--weight 3"),
        ("from,to\n1,2\nNA,2\n2,NA\n", "'NA' may mark"),
        ("from,to\na,b\nb,none\n", "'none' may mark"),
        ('"from","to"\n"a",NA\nNA,"a"\n', "'NA' may mark"),
        ("from,to\n1,2\n2,-99\n", "'-99' may mark"),
        ("from,to\n99999,1e+05\n", "scientific notation"),
        ('from,to\na,b\nb,"a, c"\n', "several people.*--split"),
        ("from,to\na,b\nb,c\nc,a and b\n", "several people"),
        ("from,to,n\na,b,3\nTotal,,3\n", "totals"),
        ("from,to\na@x;b@x,c@x\n", "sender on line 2 is several"),
        ('from,to\na@x,"""Fox <b@x>"\n', "quote in the addresses on line 2"),
    ],
)
def test_what_may_be_misread_is_asked_about(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_survey_with_further_header_rows_is_read_on_a_roster(read):
    text = 'ego,alter\nYour name?,Who else?\n"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}"\na,b\n'
    assert ties(read(text, [*"ab"])) == "a-b"


@pytest.mark.parametrize("name", ["g.tgf", "g.LGL", "g.dot", "g.gdf", "g.g6"])
def test_formats_that_are_not_read_are_named(read, name):
    with pytest.raises(InputError, match="which is not read"):
        read("1 2\n", name=name)
    assert read("1 2\n", name=name, format="edgelist").edge_count == 1


def test_encodings(read, tmp_path):
    text = "from,to\nZoë,René\n"
    roster = saved(tmp_path, "name,team\nZoë,Café\nRené,CAFÉ\n".encode("cp1252"), "staff.csv")
    assert ties(read(text.encode("cp1252"), roster, encoding="cp1252")) == "René-Zoë"
    assert read_groups(roster, encoding="cp1252") == {"Zoë": "Café", "René": "Café"}
    for data in (
        text.encode("utf-16"),
        b"\xfe\xff" + text.encode("utf-16-be"),
        text.encode("utf-8-sig"),
    ):
        assert ties(read(data)) == ties(read(data, encoding="cp1252")) == "René-Zoë"
    xml = '<?xml version="1.0" encoding="UTF-16"?><graphml><graph><node id="é"/></graph></graphml>'
    assert read(xml.encode("utf-16")).nodes == ("é",)
    with pytest.raises(InputError, match="'hex' is not an encoding"):
        read(text, encoding="hex")


IDS = [uuid.UUID(int=n << 120 | 255) for n in (1, 2)]


@pytest.mark.parametrize(
    ("ids", "texts"),
    [
        (pa.array([x.bytes for x in IDS], pa.uuid()), list(map(str, IDS))),
        (pa.array([x.bytes for x in IDS], pa.binary(16)), list(map(str, IDS))),
        (pa.array([b"\x00\xff", "é".encode()]), ["00ff", "é"]),
        (pa.array([Decimal(7), Decimal(10**30)], pa.decimal128(38, 2)), ["7", str(10**30)]),
    ],
    ids=["uuid", "fixed", "binary", "decimal"],
)
def test_parquet_ids(tmp_path, ids, texts):
    parquet.write_table(pa.table({"src": ids[:1], "dst": ids[1:]}), tmp_path / "t.parquet")
    assert ties(read_graph(tmp_path / "t.parquet", nodes=texts)) == "-".join(texts)


def test_parquet_leaves_a_large_unused_column_unread(tmp_path):
    table = pa.table({"from": [*"ab"], "to": [*"bc"], "content": ["x" * 50_000, "y" * 50_000]})
    parquet.write_table(table, tmp_path / "t", compression="none", write_page_checksum=True)
    damaged = (tmp_path / "t").read_bytes().replace(b"x" * 50_000, b"\xff" * 50_000)
    path = saved(tmp_path, damaged, "t.parquet")
    assert ties(read_graph(path, nodes="public")) == "a-b b-c"
    with pytest.raises(InputError, match="valid Parquet"):
        read_graph(path, nodes="public", columns="from,content")


def test_ties_are_no_roster(read, tmp_path):
    for text in ("a,b\nb,a\n", "from,to\na,b\nb,a\na,b\n"):
        with pytest.raises(InputError, match="cannot be the roster"):
            read(text, saved(tmp_path, text, "copy.csv"), drop_unknown=True)
    with pytest.raises(InputError, match="cannot be the roster"):
        read_groups(saved(tmp_path, "from,to\na,b\nb,a\n"))
    with pytest.raises(InputError, match="cannot be the roster"):
        read("a,b\nb,a\n", read_groups(saved(tmp_path, "a,b\nb,a\n", "copy.csv")))


def test_shared_labels_never_turn_a_roster_to_the_ids(read):
    nodes = '<node id="1" label="2"/><node id="2" label="1"/><node id="3" label="1"/>'
    text = f"<gexf><graph><nodes>{nodes}</nodes></graph></gexf>"
    with pytest.raises(InputError, match="--node-key"):
        read(text, [1, 2, 3])
    assert read(text, [1, 2, 3], node_key="id").size == 3


def test_a_log_in_which_no_row_has_a_sender_is_refused(tmp_path):
    (path := tmp_path / "mail.csv").write_text("From,To\n,a@x\n,b@x\n")
    with pytest.raises(InputError, match="No row names two people"):
        read_graph(path, nodes=STAFF)
    path.write_text("From,To\na@x,\nb@x,\n")
    assert read_graph(path, nodes=STAFF).edge_count == 0
