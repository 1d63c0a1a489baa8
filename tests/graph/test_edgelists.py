import gzip
import re

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from readings import saved, ties, workbook

from hushgraph import InputError, read_graph


@pytest.fixture
def read(tmp_path):
    return lambda text, nodes="public", **options: read_graph(
        saved(tmp_path, text), nodes=nodes, **options
    )


LAYOUTS = [
    "A,B\nB,C\nC,A\n",
    "A B\rB C\rC A",
    "\ufeffSOURCE;TARGET\r\n\r\nA;B\r\n;\r\nB;C\r\nC;A\r\n",
    "sep=;\nsender;recipient\nA;B\nB;C\nC;A\n",
    "person_a|person_b\nA|B\nB|C\nC|A\n",
    "Node 1\tNode 2\nA\tB\nB\tC\nC\tA\n",
    'from, to\n"A", "B"\n B ,C,\nC,A\n',
    "Ties in May\nExported on 2024-06-01, 09:00\n\nfrom,to\nA,B\nB,C\nC,A\n",
    "Ties in May,\n,\nA,B\nB,C\nC,A\n",
    "Ties of the firm in May\nsource target\nA B\nB C\nC A\n",
    "# a comment, with a comma\n  A   B\n% another\nB\tC\nC A  \n",
    "from,to\nA,B\nfrom,to\nB,C\nC,A\n",
    'when,subject,To,From\n1,"Hi,\nyou",A,B\n2,x,B,C\n3,,C,A\n',
    "timestamp,anrufer,angerufener\n10,A,B\n20,B,C\n30,C,A\n",
    "Ties in May\nExported by IT\nA,B\nB,C\nC,A\n",
    "# from to weight\nA B 1\nB C 2\nC A 1\n",
    "u,v\nA,B\nB,C\nC,A\n",
    ":START_ID,:END_ID\nA,B\nB,C\nC,A\n",
    "employee,manager,w\nA,B,2\nB,C,2\nC,A,3\n",
    "# timestamp,user_a,user_b\n5,A,B\n6,B,C\n7,C,A\n",
    "node1,node2\nA,B\nB,C\nC,A\n",
    "id,user1,user2\n1,A,B\n2,B,C\n3,C,A\n",
    "from,to\nA,B\nA,\n,B\nB,C\nC,A\nC\n",
    ",0,1\n0,A,B\n1,B,C\n2,C,A\n",
    '"from" "to"\n"1" "A" "B"\n"2" "B" "C"\n"3" "C" "A"\n',
    "source;target;Weight\nA;B;0,5\nB;C;1.234,5\nC;A;-1\nA;A;2\n",
    "A,B,0\nB,C,7\nC,A\n",
    "A B {'weight': 2, 'x': 1}\nB C {}\nC A {'weight': 0.5}\n",
    "A,B\nB,A\nA,B\nB,C\nC,A\nC,C\n",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("labels", [("ada", "bo", "cy"), ("11", "12", "13"), ("NA", "nan", "null")])
@pytest.mark.parametrize("roster", [False, True])
def test_layouts(read, layout, labels, roster):
    a, b, c = labels
    text = re.sub(r"\b[ABC]\b", lambda match: labels["ABC".index(match[0])], layout)
    graph = read(text, labels if roster else "public")
    assert (graph.nodes, ties(graph)) == (labels, f"{a}-{b} {a}-{c} {b}-{c}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007,7\n7,8.0\n", "7-007 7-8.0"),
        ("9007199254740992 9007199254740993\n", "9007199254740992-9007199254740993"),
        ("#a C#\nC# b#2\n", "#a-C# C#-b#2"),
        ("#three nodes\n#from:to\n1 2\n3 1\n", "1-2 1-3"),
        ("Fox, R;Kite, R\nKite, R;Seal, G\n", "Fox, R-Kite, R Kite, R-Seal, G"),
        ("a,b,x;y\nb,c,y;z\n", "a-b b-c"),
        ("Red Fox\tRed Kite\n", "Red Fox-Red Kite"),
        ("user1,user2\nuser3,user4\n", "user1-user2 user3-user4"),
        ("(0, 0) (0, 1)\n(0, 1) (1, 1) {}\n", "(0, 0)-(0, 1) (0, 1)-(1, 1)"),
        ("wer,wen\n1,2\n2,3\n", "1-2 2-3"),
        ('from,to,subject\na,b,"Hi,\nsee you, Bo"\nb,c,27"\n', "a-b b-c"),
        ("0,1\na,b\nb,c\n", "a-b b-c"),
        ("1 2 0,5\n2 3 1,5\n", "1-2 2-3"),
        ("1 2\t5\n2 3\t6\n", "1-2 2-3"),
        ("1 2 1\n2 3 1\n3 1 1\n", "1-2 1-3 2-3"),
        ("# source target weight\n1 2 0\n2 3 1\n", "2-3"),
        ("% sym positive\n% 2 3 3\n1 2 0\n2 3 4\n", "2-3"),
        ("% asym unweighted\n1 2 1 1000\n2 3 1 1001\n", "1-2 2-3"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "L1-R1 L1-R2 L2-R1"),
    ],
)
def test_public_nodes(read, text, expected):
    assert ties(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2024-01-05,a,b\n2024-01-06,b,c\n", "dates or times.*--columns 2,3"),
        ("1 2\n#2 3\n3 1\n", "'#2' may mark a missing value or a note"),
        ("head tail\ntail fin\nfin head\n", "line 1 may be a tie"),
        ("1,2\nwer,wen\n2,3\n", "of 'wer' and 'wen' may be a tie"),
        ("a,b\nb,c\nfrom,to\nc,a\n", "line 1 may be a tie"),
        ("a,b\nb;c\nc,a\n", "line 2 are separated by semicolons, and others by commas"),
        ("from,to\n" + "a,b\n" * 150_000 + ",\n\nb c\n", "line 150004 are separated by spaces"),
        ('from,to,subject\na,b,"Re\nb,c,x\nc,a,27"\n', "line 2 and runs over lines"),
        ('from,to\na,b"\n', "stray quote"),
        ("4 2\n2 3 4\n1\n1\n1\n", "--format adjlist"),
        ("a\nb\n", "one column"),
        ("from,to\nFox, Red,bo\n", "more cells on line 2"),
        ("ada bo\nRed Fox bo\nbo cy\n", "more cells on line 2"),
        ("1 2 3 4\n2 3\n3 4 1\n4 1\n", "more cells on line 1"),
        ('a,b\n"b,c\nc,d\n', "quote opens on line 2"),
        ("wer,wen\na,b\nb,c\nc,a\n", "--header or --no-header"),
        ("100 1 2\n120 2 3\n140 3 1\n160 1 4\n", "--columns 2,3"),
        ("date,to\n2024-01-01,a\n2024-01-02,b\n", "dates or times"),
        ("Id,Label\na,a\nb,b\n", "list nodes, not ties"),
        ("from,to,weight\na,b,1\nb,c,n/a\n", "'n/a' on line 3 is not a number"),
        ("from,to,weight\na,b,nan\n", "not a number"),
        ('from,to,weight\na,b,"1,200"\n', "decimal or a thousands mark"),
        ("from;to;weight\na;b;1,5\nb;c;1.200\n", "decimal or a thousands mark"),
        ("Ada King,bo\nbo,Ada\xa0King\n", "look the same"),
        ("", "no nodes"),
        ("1,2.0\n2,3.0\n", "look the same"),
        ("from,to\n", "no nodes"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("wer,wen\nada,bo\n", "line 1 may be a tie", {"header": True}, "ada-bo"),
        ("wer;wen\nada;bo\ncy;di\n", "line 1 may be a tie", {"header": True}, "ada-bo cy-di"),
        ("Our ties\nQ1,Q2\np1,p2\n", "line 2 may be a tie", {"header": True}, "p1-p2"),
        ("0,1\n5,6\n6,0\n", "line 1 may be a tie", {"header": True}, "0-6 5-6"),
        ("0,1\n5,6\n", "line 1 may be a tie", {"header": False}, "0-1 5-6"),
        ("ego,alter\na,b c\nd,e f\n", "several people", {"split": " "}, "a-b a-c d-e d-f"),
        ("from,to\nA K,B L and C M\n", "several people", {"split": " and "}, "A K-B L A K-C M"),
        ("from,to\na,B & Q\n", "several people", {"split": ";"}, "B & Q-a"),
        ("1,2,4\n2,4,1\n3,1,2\n", "--columns 1,2,3", {"columns": "1,2"}, "1-2 1-3 2-4"),
    ],
)
def test_what_has_two_readings_is_asked_about(read, text, message, options, expected):
    with pytest.raises(InputError, match=message):
        read(text)
    assert ties(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\nc,d\n", "a-b c-d"),
        ("U0F3KQ,U77ABC\nU1ZZZ9,UQ4RST\n", "U0F3KQ-U77ABC U1ZZZ9-UQ4RST"),
        ("0,1\n2,3\n", "0-1 2-3"),
        ("0 1\n3 4\n", "0-1 3-4"),
        ("0,1\n1,2\n2,3\n", "0-1 1-2 2-3"),
        ("Paris,New York\nParis,Rome\n", "New York-Paris Paris-Rome"),
        ("1,2,5\n2,3,7\n3,1,2\n", "1-2 1-3 2-3"),
        ("1,2,3\n1,3,2\n2,3,1\n", "1-2 1-3 2-3"),
        ("Ties of the firm\nVar1\tVar2\nada\tbo\nbo\tcy\n", "ada-bo bo-cy"),
        ("wer,wen\n1,2\nwer,wen\n2,3\n", "1-2 2-3"),
    ],
)
def test_their_clean_twins_need_no_option(read, text, expected):
    assert ties(read(text)) == expected


@pytest.mark.parametrize("count", range(1, 7))
@pytest.mark.parametrize("first", [0, 1, 40])
def test_pandas_row_numbers_and_header_are_no_ties(read, count, first):
    pairs = [(first + n, first + n + 1) for n in range(count)]
    assert ties(read(pd.DataFrame(pairs).to_csv())) == " ".join(f"{a}-{b}" for a, b in pairs)


def test_options_settle_what_is_ambiguous(read):
    text = "wer,wen\na,b\nb,c\nc,a\n"
    assert read(text, header=True).size == read(text, columns="WEN,wer").size == 3
    assert read(text, ["a", "b", "c"]).edge_count == 3
    assert read(text, header=False).size == 5
    assert ties(read("9 1 2 0\n8 2 3 1\n", columns=(2, 3), weight=4)) == "2-3"
    assert ties(read("from,to,weight\na,b,heavy\n", weight="none")) == "a-b"
    for columns, message in [
        ("1", "two columns"),
        ("1,1", "twice"),
        ("0,1", "from 1 to 2"),
        ("x,y", "No column"),
    ]:
        with pytest.raises(InputError, match=message):
            read("from,to\na,b\n", columns=columns)


def test_weights_are_summed_over_a_pairs_rows(read):
    assert read("a,b\nb,a\nb,c\n").weights.tolist() == [2, 1]
    assert read("a,b\nb,c\n").weights is None
    graph = read("from;to;weight\na;b;1,5\nb;a;-1,5\nb;c;1 200\nc;d;0\n")
    assert (ties(graph), graph.weights.tolist(), graph.size) == ("a-b b-c", [0, 1200], 4)


def test_nodes_are_required(tmp_path):
    with pytest.raises(ValueError, match=r"cannot come from the ties.*--nodes public"):
        read_graph(saved(tmp_path, "a,b\n"))


def test_the_roster_gives_the_nodes_and_their_form(read):
    graph = read("2,1\n", {3: "x", 1: "y", 2: "x"})
    assert (graph.nodes, graph.node_source, ties(graph)) == ((1, 2, 3), "roster", "1-2")
    assert read("from,to\n", [1, 2]).edge_count == read("", [1, 2]).edge_count == 0


def test_ties_off_the_roster(read):
    text = "from,to,weight\nx,x,1\ny,a,0\na,b,1\nb,z,1\n"
    with pytest.raises(InputError, match=r"'z' on line 5 is not on the roster.*--drop-unknown"):
        read(text, [*"abc"])
    assert ties(read(text, [*"abc"], drop_unknown=True)) == "a-b"
    with pytest.raises(InputError, match="would leave nothing"):
        read(text, [1, 2], drop_unknown=True)


people = ["1", "2", "3", "ada", "from", "to", "user1", "user2", "id", "Red Fox", "#7", "a@x.org"]
rows = st.lists(st.tuples(st.sampled_from(people), st.sampled_from(people)), max_size=8)


@given(rows, st.sampled_from(",;\t"), st.booleans())
def test_with_a_roster_each_row_is_read_by_itself(tmp_path_factory, rows, separator, header):
    lines = [("sender", "recipient")] * header + rows
    path = saved(tmp_path_factory.getbasetemp(), "\n".join(map(separator.join, lines)))
    graph = read_graph(path, nodes=people)
    found = {
        frozenset((graph.nodes[i], graph.nodes[j]))
        for i, j in zip(graph.low, graph.high, strict=True)
    }
    assert found == {frozenset(row) for row in rows if row[0] != row[1]}


def test_workbooks(tmp_path):
    rows = [[None, "Ties in May"], [], [None, "From", "To"], [None, 7.0, "007"], [None, "7", 8]]
    path = workbook(tmp_path, Empty=[], May=rows)
    assert ties(read_graph(path, nodes="public")) == "7-8 7-007"
    path = workbook(tmp_path, May=rows, June=[*rows, [None, 8, None]])
    assert read_graph(path, nodes="public", sheet="may").edge_count == 2
    assert read_graph(path, nodes="public", sheet="June").edge_count == 2
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read_graph(path, nodes="public")


def test_parquet_in_gzip(tmp_path):
    table = pa.table({"time": [5, 6], "src": [7.0, 8.0], "dst": ["007", "7"]})
    parquet.write_table(table, tmp_path / "plain")
    path = saved(tmp_path, gzip.compress((tmp_path / "plain").read_bytes()), "T.PARQUET.GZ")
    assert ties(read_graph(path, nodes="public")) == "7-8 7-007"


@pytest.mark.parametrize("nodes", ["public", "private", ["ada", "bo", "cy"]])
@pytest.mark.parametrize(
    "top",
    [
        "```\n",
        "```text\r\nfrom to\n",
        "Friends\nnode1 node2\n",
        "Ties of May 2026\n\nnode1 node2\n",
        "# Our ties\nnode1 node2\n",
    ],
)
def test_fences_and_titles_are_no_ties(read, top, nodes):
    graph = read(top + "ada bo\nbo cy\ncy ada\n```\n", nodes)
    assert (graph.size, ties(graph)) == (3, "ada-bo ada-cy bo-cy")


def test_a_fence_around_a_large_file(read):
    rows = "".join(f"p{number},p{number + 1}\n" for number in range(40_000))
    assert read(f"~~~csv\n{rows}~~~\n").size == 40_001


def test_a_title_that_could_be_a_tie_needs_a_roster_or_a_mark(read):
    text = "Network 2026\nnode1 node2\nada bo\nbo cy\n"
    assert ties(read(text, ["ada", "bo", "cy"])) == "ada-bo bo-cy"
    for header in (None, True):
        with pytest.raises(InputError, match="Put '# ' before each title"):
            read(text, header=header)


@pytest.mark.parametrize(
    ("text", "nodes", "message"),
    [
        ("from,to\nAda,Bo\nCy,Ada.\n", "public", "'Ada' and 'Ada.' look the same"),
        ("from,to\nAda,Bo\nCy,Ada.\n", "private", "'Ada' and 'Ada.' look the same"),
        ("from,to\nAda,Bo <bo@x.org>\n", ["Ada", "Bo"], "--label-column"),
        ("from,to\nAda,Bo\nCy,Ada\xa0Bo\n", "public", "several people"),
        ("Friends\nAda Bo\nBo Cy\n", "public", "line 1 may be a tie"),
        ("ADA,BO\nBo,Cy\nCy,Ada\n", ["Ada", "Bo", "Cy"], "The roster has 'Ada'"),
    ],
)
def test_a_slip_makes_no_new_person_and_loses_no_tie(read, text, nodes, message):
    with pytest.raises(InputError, match=message):
        read(text, nodes)


def test_full_stops_and_capitals_may_be_part_of_labels(read):
    assert read("from,to\nAcme Inc.,J. R.\nJ. R.,J. S.\naB,Ab\na,A\n").size == 7
    assert ties(read("Question 1,Question 2\n1,2\n2,3\n", range(1, 4))) == "1-2 2-3"
