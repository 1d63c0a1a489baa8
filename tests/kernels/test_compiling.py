"""The cache of compiled kernels never fails a run, and never serves old or damaged code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hushgraph.kernels import compiling

CALLEE = "from .compiling import kernel\n@kernel\ndef inner(): return {}\n"
CALLER = (
    "from .callee import inner\nfrom .compiling import kernel\n"
    "@kernel\ndef outer(): return inner()\n"
)


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "loops").mkdir()
    shutil.copy(compiling.__file__, folder)
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def call(package, before="", **settings):
    """The kernel's value in a new process, and whether it came from the cache."""
    code = f"{before}\nfrom loops.caller import outer\nprint(outer(), len(outer.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": "", **settings}
    options = {"cwd": package.parent, "env": environment, "check": True}
    outcome = subprocess.run([sys.executable, "-Bc", code], capture_output=True, **options)
    assert not outcome.stderr
    return tuple(map(int, outcome.stdout.split()))


def test_a_change_to_a_callee_in_another_file_takes_effect(package):
    assert [call(package), call(package)] == [(1, 0), (1, 1)]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert call(package) == (2, 0)


def test_a_damaged_file_is_replaced(package):
    call(package)
    inner, outer = sorted(package.glob("__pycache__/*.nbc"))
    inner.write_bytes(b"")
    content = bytearray(outer.read_bytes())
    content[len(content) // 2] ^= 1
    outer.write_bytes(content)
    assert [call(package), call(package)] == [(1, 0), (1, 1)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_only_costs_time(package):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert call(package, limit) == (1, 0)
    assert not list(package.glob("__pycache__/*"))


def test_it_runs_with_nowhere_to_write(package):
    # A file in a folder's place stops even the superuser.
    (blocked := package / "__pycache__").touch()
    assert call(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (1, 0)


def test_no_kernel_uses_numbas_own_cache():
    sources = Path(compiling.__file__).parents[1].rglob("*.py")
    assert not [path.name for path in sources if "cache=True" in path.read_text("utf-8")]
