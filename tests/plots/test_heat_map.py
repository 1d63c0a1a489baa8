import io
from xml.etree import ElementTree

import matplotlib
import pytest
from graphs import clique, empty

import hushgraph as hg


def test_names_stay_text():
    names = ["$a_b$", "R&D <east>", r"$\broken{$", "=1+1"]
    table = hg.group_table(clique(40), {node: names[node % 4] for node in range(40)}, epsilon=1)
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        hg.heat_map(table).savefig(picture, format="svg")
    assert set(names) <= set(ElementTree.fromstring(picture.getvalue()).itertext())


@pytest.mark.parametrize("count", [1, 42])
def test_names_do_not_overlap(count):
    groups = {node: f"Department {node}" for node in range(count)}
    figure = hg.heat_map(hg.group_table(empty(count), groups, epsilon=1))
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * count
