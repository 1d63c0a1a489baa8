import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from graphs import clique
from matplotlib import font_manager

import hushgraph as hg

# matplotlib warns of each letter that it draws as a box.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def installed(monkeypatch):
    """The system's fonts, which start as none."""
    paths, manager = [], font_manager.fontManager
    own = [font for font in manager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    return paths


def font_with(letters, path):
    pen, font = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "mark"], pen.glyph())
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, letters), "mark"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def drawn(*names):
    figure = hg.heat_map(hg.group_table(clique(len(names)), dict(enumerate(names)), epsilon=1))
    figure.savefig(io.BytesIO(), format="png")
    return [label.get_text() for label in figure.axes[0].get_yticklabels()], figure.get_supxlabel()


def test_names_are_drawn_with_the_fonts_that_have_their_letters(installed, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    installed += [
        font_with("営業", tmp_path / "Kanji.ttf"),
        font_with("영업", tmp_path / "Hangul.ttf"),
    ]
    installed.append(str(tmp_path / "damaged.ttf"))
    names, notes = drawn("Łódź 営業", "영업")
    assert names == ["Łódź 営業", "영업"]
    assert "Install" not in notes


def test_without_a_font_a_group_is_numbered_and_the_plot_says_why(installed):
    names, notes = drawn("a\u202eb", "Łódź", "営業")
    assert names == ["a b", "Łódź", "group 3"]
    assert "Install one" in notes


def test_a_legend_has_no_boxes(installed):
    rows = hg.evaluate(
        clique(4), protocols={"案": lambda graph, epsilon: 1}, epsilons=[1], trials=2
    )
    figure = hg.plot_errors(rows)
    figure.savefig(io.BytesIO(), format="png")
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == ["\\u6848"]
