"""The manual's new statistic, added to a copy of the package in the three steps that it names."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import hushgraph as hg

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")


def test_one_file_one_line_and_a_name_reach_every_command(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(hg.__file__).parent, tmp_path / "hushgraph", ignore=ignored)
    code = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    (package / "mechanisms/loners.py").write_text(code, encoding="utf-8")
    line, name = re.search(r"Add `(.*?)` to .*?and\s`(.*?)`", PAGE).groups()
    catalog, names = package / "mechanisms/catalog.py", package / "__init__.pyi"
    catalog.write_text(
        catalog.read_text("utf-8").replace("CATALOG = {", f"CATALOG = {{{line},"), "utf-8"
    )
    names.write_text(f"{names.read_text()}{name}\n")
    (tmp_path / "ties.csv").write_text("from,to\nann,bo\nbo,cy\n")
    (tmp_path / "staff.txt").write_text("ann\nbo\ncy\ndi\ned\n")

    def run(command):
        arguments = [sys.executable, "-m", "hushgraph", *command.split(), "--json"]
        settings = os.environ | {"PYTHONPATH": str(tmp_path)}
        return json.loads(subprocess.check_output(arguments, cwd=tmp_path, env=settings))

    graph = "ties.csv --nodes staff.txt"
    assert run(f"count loners {graph} --epsilon 100")["value"] == 2
    (row,) = run(f"evaluate loners {graph} --epsilon 100")["rows"]
    assert (row["protocol"], row["truth"], row["rmse"]) == ("central", 2, 0)
    (row,) = run("audit loners --trials 300 --seed 0")["rows"]
    assert (row["mechanism"], row["refuted"]) == ("loners/central", False)
    assert row["pairs_tried"] > 10
