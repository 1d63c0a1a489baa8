"""scripts/run.py, with the programs that it starts replaced by a list."""

import importlib.util
import re
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def script(tmp_path):
    spec = importlib.util.spec_from_file_location("run", ROOT / "scripts/run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.VENV, module.started = tmp_path, []
    module.subprocess = SimpleNamespace(call=lambda command, **_: module.started.append(command))
    return module


@pytest.mark.parametrize(("job", "last"), [("demo", "hushgraph"), ("test", "pytest")])
def test_the_readmes_commands_need_no_shell_on_windows(script, monkeypatch, job, last):
    assert f"`py scripts/run.py {job}`" in (ROOT / "README.md").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        script.main([job])
    making, *inside = script.started
    assert making == [sys.executable, "-m", "venv", script.VENV]
    assert {command[0] for command in inside} == {script.VENV / "Scripts/python.exe"}
    assert inside[-1][1:3] == ["-m", last]


def test_setup_installs_once(script):
    script.main(["setup"])
    script.started.clear()
    script.main(["setup"])
    assert script.started == []


def test_a_failure_ends_the_script_with_its_code(script):
    script.subprocess.call = lambda *_, **__: 3
    with pytest.raises(SystemExit, match="3"):
        script.main(["test"])
    assert not (script.VENV / "stamp").exists()


def test_every_dependency_of_a_user_is_held_at_its_bound(script):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [v for k, v in project["optional-dependencies"].items() if k not in ("all", "dev")]
    names = {re.match(r"[\w-]+", n)[0] for some in (project["dependencies"], *extras) for n in some}
    assert {pin.split("==")[0] for pin in script.lowest_versions()} == names
