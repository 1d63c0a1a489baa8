"""A row may stop a reading, but never steer one.

Files of mixed habits are read with and without each row. Every row knows the pairs that it names.
"""

import itertools
import random

import pandas as pd
import pytest
from readings import pair_weights, saved, workbook

from hushgraph import InputError, as_graph, read_graph
from hushgraph.files import text

PEOPLE = [
    ["ada", "bo", "cy", "di", "Red Fox"],
    ["0", "1", "2", "3", "11", "12"],
    ["user1", "user2", "user3", "#ops", "ada", "7"],
    ["a@x.org", "b@x.org", "c@x.org", "d@x.org"],
    ["1", "2", "3", "4", "wer", "wen"],
]
STRANGERS = ["zed", "99", "z@y.org", "", "", "NA"]
NOTES = ["hello", "0", "1", "20", "0,5", "", '"Re: plan', 'the 27"', 'a 27" screen', '"a, b"']
NOTES += ["{'weight': 3}", "x;y", "# 5", "2024-01-02", "unknown", "#general", "message", "ada"]
HEADERS = [None, None, None, "from to note", "note from to", "from to weight", "wer wen was"]
HEADERS += ["time wer wen", "node1 node2 note", "# from to weight", "From To Cc", "Ties of May"]


def reading(read, *arguments, **options):
    try:
        return pair_weights(read(*arguments, **options))
    except InputError:
        return None


def compare(read, rows):
    """Delete each row in turn, and count the deletions at which both readings were accepted."""
    whole, compared = read([content for content, _ in rows]), 0
    for index, (content, named) in enumerate(rows if whole is not None else ()):
        less = read([other for at, (other, _) in enumerate(rows) if at != index])
        if less is not None:
            changed = {pair for pair, _ in whole.items() ^ less.items()}
            assert all(pair <= named for pair in changed), (content, rows)
            compared += 1
    return compared


def random_cells(rng, people, width, note_first):
    notes = rng.sample(NOTES, rng.choice([1, 1, 2, 4]))
    for _ in range(rng.randint(1, 8)):
        ends = [rng.choice(people if rng.random() < 0.9 else STRANGERS) for _ in range(2)]
        odd = rng.random() < 0.1
        note = [rng.choice(NOTES if odd else notes)] * (width + odd * rng.choice([-1, 0, 1]) - 2)
        yield note + ends if note_first else ends + note


def random_options(rng, people):
    options = {"nodes": rng.choice(["private", people]), "drop_unknown": rng.random() < 0.7}
    return options | rng.choice([{}] * 5 + [{"columns": "1,2"}, {"columns": "2,3"}, {"weight": 3}])


def parts(line):
    """Whom a line can name, however it is split: runs of its words, with quotes or without."""
    found = set()
    for form in (line, line.replace('"', "", 1), line.replace('"', "", 2), line.replace('"', "")):
        cuts = [
            0,
            len(form),
            *(i + n for i, x in enumerate(form) if x in ',;|\t "' for n in (0, 1)),
        ]
        found |= {form[i:j].strip() for i in cuts for j in cuts}
    return found


def random_text(rng):
    people, header = rng.choice(PEOPLE), rng.choice(HEADERS)
    separator, width = rng.choice(",,;\t |"), rng.choice([2, 3, 3])
    note_first = bool(header) and header[:4] in ("note", "time")
    rows = []
    for cells in random_cells(rng, people, width + (note_first and width == 2), note_first):
        line = (separator if rng.random() < 0.95 else rng.choice(",;\t ")).join(cells)
        rows.append((line, parts(line)))
    top = [separator.join(header.split()).replace("#" + separator, "# ")] if header else []
    return top, rows, random_options(rng, people)


def check_texts(folder, seeds):
    compared = 0
    for rng in map(random.Random, seeds):
        top, rows, options = random_text(rng)

        def read(lines, top=top, options=options):
            return reading(read_graph, saved(folder, "\n".join([*top, *lines, ""])), **options)

        try:
            compared += compare(read, rows)
        except AssertionError as error:
            raise AssertionError(top, [line for line, _ in rows], options) from error
    return compared


def test_text(tmp_path):
    assert check_texts(tmp_path, range(3000)) > 2000


def check_tops(folder, seeds):
    """Ids with a few rows of words among them, where it matters which rows are passed over."""
    odd = ["wer wen", "user1 user2", "user3 7", "u v", "0 1", "ada 7", "Ties of May", "#a b", "a b"]
    odd += ["Ties", "node1 node2", "node1 node2", "a b 3", "```"]
    compared = 0
    for rng in map(random.Random, seeds):
        ids = rng.choice([range(12), [f"p{n}" for n in range(12)], [*"abcdefgh"]])
        lines = [" ".join(map(str, rng.sample(ids, 2))) for _ in range(rng.choice([1, 2, 3, 24]))]
        for line in rng.choices(odd, k=rng.choice([1, 1, 2, 3, 7])):
            lines.insert(rng.choice([0, 0, 0, 1, 2, 20, 21]), line)
        separator = rng.choice(", \t")
        lines = [x.replace(" ", separator) if rng.random() < 0.97 else x for x in lines]

        options = random_options(rng, [*ids, "ada"]) if rng.random() < 0.3 else {"nodes": "private"}

        def read(lines, options=options):
            return reading(read_graph, saved(folder, "\n".join(lines)), **options)

        compared += compare(read, [(line, parts(line)) for line in lines])
    return compared


def test_tops(tmp_path):
    assert check_tops(tmp_path, range(150)) > 150


def test_large_text_is_read_as_small_text(tmp_path, monkeypatch):
    """The size of a file picks its parser, so the two must agree."""
    accepted = 0
    for rng in map(random.Random, range(600)):
        top, rows, options = random_text(rng)
        path = saved(tmp_path, "\n".join([*top, *[rows[0][0]] * 70, *(line for line, _ in rows)]))
        readings = []
        for threshold in (0, 1 << 30):
            monkeypatch.setattr(text, "ARROW_FROM_BYTES", threshold)
            readings.append(reading(read_graph, path, **options))
        assert readings[0] == readings[1] or None in readings, (path.read_text()[-200:], options)
        accepted += None not in readings
    assert accepted > 100


@pytest.mark.parametrize("kind", ["frame", "list", "sheet"])
def test_other_tables(tmp_path, kind):
    compared = 0
    for rng in map(random.Random, range(60 if kind == "sheet" else 400)):
        people = rng.choice(PEOPLE)
        names = rng.choice([None, ["from", "to", "note"], ["time", "a", "b"], ["a", "b", "weight"]])
        options, margin = random_options(rng, people), rng.choice([0, 1])
        rows = []
        for cells in random_cells(rng, people, 3, note_first=names is not None and "time" in names):
            typed = [int(x) if x.isdecimal() else x or None for x in [*cells, ""][:3]]
            indent = [rng.choice([None] * 5 + ["x"])] * margin * (kind == "sheet")
            rows.append((indent + typed, {*cells, "x"}))

        def read(table, names=names, options=options, margin=margin):
            if kind == "sheet":
                top = [[None] * margin + names] if names else []
                return reading(read_graph, workbook(tmp_path, Ties=top + table), **options)
            obj = pd.DataFrame(table, columns=names or range(3)) if kind == "frame" else table
            return reading(as_graph, obj, **options)

        compared += compare(read, rows)
    assert compared > 50


def gml_edge(rng, a, b):
    fields = ["", "value 20", "weight 2", "Weight 3", 'value "x"', "value 0", 'weight "0.1"']
    return f"edge [ source {a} target {b} {rng.choice(fields)} ]"


def graphml_edge(rng, a, b):
    key = rng.choice(["weight", "Weight", "value"])
    return f'<edge source="{a}" target="{b}"><data key="{key}">{rng.randint(0, 3)}</data></edge>'


NODES = (
    "".join(f"node [ id {n} ]" for n in range(1, 6)),
    "".join(f'<node id="{n}"/>' for n in "12345"),
)
FORMATS = {
    "g.gml": (lambda rows: ["graph [", NODES[0], *rows, "]"], gml_edge),
    "g.graphml": (
        lambda rows: ["<graphml><graph>", NODES[1], *rows, "</graph></graphml>"],
        graphml_edge,
    ),
    "g.net": (
        lambda rows: ["*Vertices 5", "*Arcs", *rows, "*Edgeslist", "1 2 3"],
        lambda rng, a, b: f"{a} {b} {rng.choice(['', '0', '7', 'c Red'])}",
    ),
    "g.mtx": (
        lambda rows: [f"5 5 {len(rows)}", *rows],
        lambda rng, a, b: f"{a} {b} {rng.choice(['', '', '', '0', '7'])}",
    ),
    "g.adjlist": (list, lambda rng, a, b: rng.choice([" ", " ", "\t", ",", ": "]).join([a, b])),
    "g.sif": (list, lambda rng, a, b: rng.choice(" \t").join([a, rng.choice(["pp", "a b"]), b])),
    "square.txt": (list, lambda rng, a, b: f"{int(a) % 2} {int(b) % 3} {rng.choice('0011')}"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_graph_formats(tmp_path, name):
    (document, write), compared = FORMATS[name], 0
    for rng in map(random.Random, range(150)):
        ends = rng.choices(list(itertools.permutations("12345", 2)), k=rng.randint(1, 5))
        rows = [(line, {*line.split(), a, b}) for a, b in ends for line in [write(rng, a, b)]]

        def read(lines):
            path = saved(tmp_path, "\n".join([*document(lines), ""]), name)
            return reading(read_graph, path, nodes="private")

        compared += compare(read, rows)
    assert compared > 30


def test_the_comparison_catches_a_first_row_that_steers():
    def steered(rows):
        return {frozenset(row[rows[0][0] == "t" :][:2]): 1 for row in rows}

    with pytest.raises(AssertionError):
        compare(steered, [(row, set(row)) for row in ["tab", "cde"]])


@pytest.mark.parametrize(
    ("lines", "at", "options"),
    [
        (["name,friend", "ada,bo", "parent,child", "cy,di", "di,ed"], 2, {}),
        (["ada,bo", "parent,child", "cy,di", "di,ed"], 1, {}),
        (["wer,wen,was", "ada,bo,x", "Day,fi,x", "cy,di,y"], 2, {"header": True}),
        (["ada bo", "Day cy di ed", "cy di"], 0, {"format": "adjlist"}),
        (["a b c", "d e f", "x,y,z"], 2, {"columns": "1,2,3"}),
        (["from,to,note", 'ada,bo,"x', "cy,di,y", 'di,ed"'], 1, {}),
    ],
)
def test_rows_that_look_like_more_than_a_tie(tmp_path, lines, at, options):
    def read(lines):
        return reading(read_graph, saved(tmp_path, "\n".join(lines)), nodes="private", **options)

    whole, less = read(lines), read(lines[:at] + lines[at + 1 :])
    assert None in (whole, less) or all(
        pair <= parts(lines[at]) for pair in whole.keys() ^ less.keys()
    )


def test_the_rows_of_one_pair_turn_no_matrix_into_ties(tmp_path):
    rows = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    assert len(reading(as_graph, rows, nodes=range(6))) == 3
    rows += [[4, 5, weight] for weight in range(1, 9)]
    path = saved(tmp_path, "\n".join(",".join(map(str, row)) for row in rows))
    for read, given in [(as_graph, rows), (as_graph, pd.DataFrame(rows)), (read_graph, path)]:
        assert reading(read, given, nodes=range(6)) is None


def test_no_one_row_picks_the_order_of_dates(tmp_path):
    for last in ("13/04/2026", "04/13/2026"):
        path = saved(tmp_path, f"from,to,t\nada,bo,01/05/2026\ndi,ed,{last}\n")
        with pytest.raises(InputError, match="day first or month first"):
            read_graph(path, nodes="private", time_column="t", since="2026-04-01")


def test_a_cell_of_another_type_changes_no_other():
    log = pd.DataFrame({"from": ["ada", "bo"], "to": [["bo", "cy"], "di"]})
    assert len(pair_weights(as_graph(log, nodes="private"))) == 3
    assert reading(as_graph, [[0, 1, 1], [1, 0, None], [1, None, 0]], nodes=range(3)) is None
