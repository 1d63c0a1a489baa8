"""The manual's examples run as they stand, beside the files of `hushgraph example`."""

import re
import shlex
from pathlib import Path

import pytest

import hushgraph as hg

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Commands that serve until stopped, take minutes, or need a file that the reader brings.
NOT_RUN = re.compile(
    r"study (serve|result|extend|demo --browser)|hushgraph (join|helper run)|idea:|email-eu"
    r"|--cluster|^hushgraph audit(?! --list)|evaluate (bounds|summation|anticoncentration)"
)


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_a_pages_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", ".", *([] if page.name == "README.md" else ["--size", 300]))
    Path("team.txt").write_text("p1\np2\np3\n")
    Path("board.txt").write_text("p4\np5\n")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("hushgraph ") and not NOT_RUN.search(line):
                command, _, file = line.partition(" > ")
                outcome = cli(*shlex.split(command, comments=True)[1:])
                assert outcome.code == 0, f"{line}\n{outcome.err}"
                if file:
                    Path(file).write_text(outcome.out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_and_paths_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!https:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for path in re.findall(r"`([\w/]+/\w+\.py)`", text):
        assert (ROOT / path).exists() or (ROOT / "src/hushgraph" / path).exists(), path


def test_the_reference_names_all_that_is_public():
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference.md").read_text()))
    assert set(hg.__all__) <= named
