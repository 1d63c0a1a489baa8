import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COUNT = ["count", "triangles", "ties.csv", "--nodes", "staff.csv", "--epsilon", "1"]
MAIN_JOB = ["-m", "hushgraph", *COUNT, "--model", "local", "--rounds", "1"]


def python(*arguments, folder=None, **settings):
    command, environment = [sys.executable, *map(str, arguments)], os.environ | settings
    options = {"capture_output": True, "text": True, "check": True}
    return subprocess.run(command, cwd=folder, env=environment, **options)


@pytest.mark.parametrize("arguments", [["-c", "import hushgraph"], ["-m", "hushgraph", "--help"]])
def test_importing_and_help_load_nothing_heavy(arguments):
    lines = python("-X", "importtime", *arguments).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "hushgraph" in loaded
    assert not loaded & {"numba", "scipy", "numpy", "pyarrow"}


@pytest.mark.parametrize("model", ["central", "local"])
def test_what_follows_from_degrees_alone_loads_no_compiler(model):
    code = f"""
import sys, hushgraph as hg
for count in (hg.edges, hg.stars, hg.degrees):
    count(hg.Graph.from_pairs(4, [0, 1], [1, 2]), epsilon=1, model="{model}")
print("numba" in sys.modules)
"""
    assert python("-c", code).stdout == "False\n"


def test_the_wheel_runs_the_main_job_elsewhere_and_compiles_only_once(tmp_path):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    for part in ("py.typed", "__init__.pyi", "display/templates/style.css", "study/page/noise.js"):
        assert (tmp_path / "site/hushgraph" / part).exists()

    settings = {"folder": tmp_path, "PYTHONPATH": str(tmp_path / "site"), "NUMBA_DEBUG_CACHE": "1"}
    python("-m", "hushgraph", "example", ".", **settings)
    first, second = (python(*MAIN_JOB, **settings).stdout for _ in range(2))
    assert f"saved to '{tmp_path}/site" in first
    assert "saved to" not in second
    assert "95% interval" in second


def test_a_result_prints_on_a_terminal_without_greek(cli, tmp_path):
    cli("example", tmp_path, "--size", 100)
    settings = {"folder": tmp_path, "PYTHONIOENCODING": "ascii"}
    assert "any one tie" in python(*MAIN_JOB, **settings).stdout
    assert json.loads(python(*MAIN_JOB, "--json", **settings).stdout)["epsilon"] == 1
