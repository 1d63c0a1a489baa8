"""Set up .venv, and run the demonstration or the tests, on any system.

python scripts/run.py setup             install the locked dependencies and this checkout
python scripts/run.py demo              count the triangles of a generated graph
python scripts/run.py test [ARGUMENTS]  run the tests; the arguments go to pytest
python scripts/run.py lowest            run the README on the lowest allowed dependencies
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
GRAPH = "example/ties.csv --nodes example/staff.csv"
DEMO = ["example example", f"inspect {GRAPH}", f"count triangles {GRAPH} --epsilon 1 --model local"]


def python(venv: Path, *arguments: str, quiet: bool = False) -> None:
    """Run an environment's Python in the checkout, and stop if it fails."""
    program = venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # The manual and the tests' files are in UTF-8, which is not the default on Windows.
    settings = os.environ | {"PYTHONUTF8": "1"}
    output = sys.stderr if quiet else None
    if code := subprocess.call([program, *arguments], cwd=ROOT, env=settings, stdout=output):
        sys.exit(code)


def install(venv: Path, *steps: list[str]) -> None:
    """Make an environment, and run pip once for each list of arguments."""
    if code := subprocess.call([sys.executable, "-m", "venv", venv]):
        sys.exit(code)
    for arguments in steps:
        python(venv, "-m", "pip", "install", "--quiet", *arguments, quiet=True)


def setup() -> None:
    """Make .venv, unless it is up to date."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.lock", "pyproject.toml"))
    stamp, wanted = VENV / "stamp", hashlib.sha256(bytes(ROOT) + lists).hexdigest().encode()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .venv; this takes a minute or two.", file=sys.stderr)
        install(VENV, ["--requirement", "requirements.lock"], ["--no-deps", "--editable", "."])
        stamp.write_bytes(wanted)


def demo() -> None:
    """Make an example graph, and count its triangles exactly and privately."""
    setup()
    for command in DEMO:
        print(f"\n$ hushgraph {command}", flush=True)
        python(VENV, "-m", "hushgraph", *command.split())


def test(*arguments: str) -> None:
    """Run the tests on all cores."""
    setup()
    python(VENV, "-m", "pytest", "-q", "--numprocesses", "auto", "--dist", "loadgroup", *arguments)


def lowest_versions() -> list[str]:
    """Each dependency that a user can install, held at its lower bound."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [name for names in project["optional-dependencies"].values() for name in names]
    return [name.replace(">=", "==") for name in project["dependencies"] + extras if ">=" in name]


def lowest(*arguments: str) -> None:
    """Run the README's examples, or other tests, in an environment that is then thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        install(Path(folder), ["--no-compile", ".", "pytest", "hypothesis", *lowest_versions()])
        tests = arguments or ("tests/test_manual.py::test_a_pages_examples_run[README.md]",)
        python(Path(folder), "-m", "pytest", "-q", *tests)


def main(arguments: list[str]) -> None:
    """Do the job that the first argument names."""
    if sys.version_info < (3, 11):  # noqa: UP036  (any Python may start this script)
        sys.exit("hushgraph needs Python 3.11 or later.")
    match arguments:
        case ["setup"]:
            setup()
        case ["demo"]:
            demo()
        case ["test", *rest]:
            test(*rest)
        case ["lowest", *rest]:
            lowest(*rest)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
