import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hushgraph import InputError
from hushgraph.files import text, texts
from hushgraph.files.arrow import ArrowTable

cells = st.sampled_from(
    [
        "a",
        "é",
        "07",
        "NA",
        "",
        " ",
        " a",
        "a b",
        "#",
        "#a",
        '"a,b"',
        ' "q"',
        'a"b',
        '"x\ny"',
        "a\xa0b",
        '""',
    ]
)


def contents(data, separator, arrow_from):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "ARROW_FROM_BYTES", arrow_from)
        try:
            table = text.read_text_table(data, lambda _: separator)
        except InputError as error:
            return None, str(error)
    found, codes = table.encode([0], 1)
    assert len(set(found)) == len(found)
    columns = [table.cells(column) for column in range(table.width)]
    assert [found[code] for code in codes[0]] == columns[0][1:]
    return type(table), [column for column in columns if any(column)]


@settings(max_examples=400)
@given(
    st.lists(st.lists(cells, min_size=2, max_size=2), max_size=3),
    st.sampled_from([",", "\t", " ", "\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_large_files_are_split_as_small_ones(rows, separator, ending):
    data = ending.join(map(separator.join, [["a title"], *[["x", "y"]] * 70, *rows])).encode()
    assert contents(data, separator, 0)[1] == contents(data, separator, 1 << 30)[1]


@pytest.mark.parametrize(
    ("separator", "line"),
    [
        (",", '"a,b",c'),
        (",", "a,b\n,\n# note"),
        (" ", "  a \t b "),
        ("\t", "a b\tc"),
        ("\n", "a, b"),
    ],
)
def test_ordinary_large_files_take_the_quick_path(separator, line):
    assert contents(f"{line}\n".encode() * 100, separator, 0)[0] is ArrowTable


def test_texts_dealt_into_parts_keep_their_identity():
    labels = [
        f"p{number}é" * (1 + number % 3)
        for number in np.random.default_rng(0).integers(900, size=5000)
    ]
    cells = pa.array(labels)
    values, codes = texts._distinct_in_parts(pa.chunked_array([cells[:7], cells[7:7], cells[7:]]))
    assert len(values) == len(set(labels))
    assert values.take(codes).to_pylist() == labels
