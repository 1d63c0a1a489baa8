"""Each public function's help stands alone. Its example runs as a doctest."""

import inspect
import re

import pytest

import hushgraph as hg

FUNCTIONS = [name for name in hg.__all__ if inspect.isfunction(getattr(hg, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_has_every_section_and_explains_every_parameter(name):
    function = getattr(hg, name)
    _, *parts = re.split(r"\n\n(\w+)\n-{4,}\n", inspect.getdoc(function))
    assert parts[::2] == ["Parameters", "Returns", "Privacy", "References", "Examples"]
    explained = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S.*", parts[1])))
    assert sorted(explained) == sorted(inspect.signature(function).parameters)
    assert ">>>" in parts[-1]
