"""The page of a study with helpers, in Chromium."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from studies import running
from trios import KEYS

from hushgraph.study.form import Form
from hushgraph.study.operating import host_page
from hushgraph.study.split.helper import Helper, init_helper
from hushgraph.study.split.pins import Pins
from hushgraph.study.split.reports import row_of, seal_row, unseal_seeds
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.store import Store

from ..test_page import hosting, phones, pick, send, uploads, visit  # noqa: F401

pytestmark = pytest.mark.xdist_group("page")

PROTOCOL = (Path(__file__).parents[3] / "docs/helper-protocol.md").read_text(encoding="utf-8")
VECTOR = json.loads(re.search(r"```json\n(.*?)```", PROTOCOL, re.DOTALL)[1])
SEEDS = [bytes([number]) * 32 for number in (10, 11, 12)]
LISTS = {
    "ada": ["bob", "cyd"],
    "bob": ["ada", "cyd"],
    "cyd": ["ada", "bob"],
    "dov": ["ada"],
    "eve": [],
}


def check_against_the_vector(report):
    terms = SplitTerms.from_dict(VECTOR["terms"])
    assert terms.digest.hex() == VECTOR["T"]
    assert report[:-224].hex() == "".join(VECTOR["commitments"] + VECTOR["y"])
    for made in (
        report,
        bytes.fromhex("".join(VECTOR["commitments"] + VECTOR["y"] + VECTOR["sealed"])),
    ):
        for helper in (1, 2):
            seeds = unseal_seeds(terms, VECTOR["position"], made, helper, KEYS[helper])
            assert seeds == {0: SEEDS[0], 3 - helper: SEEDS[3 - helper]}


def test_python_makes_the_vectors_report():
    class Source:
        seeds = iter(SEEDS)

        def bytes(self, count):
            return np.frombuffer(next(self.seeds), np.uint8)

    terms = SplitTerms.from_dict(VECTOR["terms"])
    row = row_of(np.isin(np.arange(terms.size), VECTOR["contacts"]), terms.max_contacts)
    check_against_the_vector(seal_row(terms, VECTOR["position"], row, Source()))


def test_browsers_and_python_give_the_exact_result(phones, cli, tmp_path):  # noqa: F811
    keys = [str(init_helper(tmp_path / name)) for name in "abc"]
    options = {"epsilon": 10**9, "rounds": 1, "statistic": "summary"}
    (site := tmp_path / "site").mkdir()
    with (
        running(tmp_path / "study", LISTS, pins=Pins(tuple(keys[:2]), 2), **options) as study,
        hosting(site) as host,
    ):
        with Store.open(study.folder) as store:  # the port was not known when it was created
            form = Form(url=study.url + "/")
            store._database.execute("UPDATE form SET content = ?", [form.to_json()])
        host_page(study.folder, url := f"{host}/join.html", page := site / "join.html")
        (roster := tmp_path / "staff.txt").write_text("\n".join(LISTS))
        check = "study", "check-page", page, "--nodes", roster
        a, b, c = (["--helper", tmp_path / name / "key.pub"] for name in "abc")
        assert "who name up to 2 each" in cli(*check, *b, *a).out
        assert "don't host it" in cli(*check, *a, *c).err
        assert "give --helper" in cli(*check).err
        assert page.stat().st_size < 60_000

        phone = phones()
        tab = visit(phone, study, "ada", url=url)
        expect(tab.locator("#intro")).to_contain_text("any two of them together could")
        expect(tab.locator("#intro")).not_to_contain_text("stays on this device")
        pick(tab, LISTS["ada"]).fill("#query", "dov")
        tab.press("#query", "Enter")
        expect(tab.locator("#found")).to_contain_text("up to 2 people")
        send(tab)
        tab = send(pick(visit(phone, study, "eve", url=url), []))
        assert [len(body) for body in uploads(phone)] == [8 * (5 + 2) + 320] * 2
        made = tab.evaluate(
            """async ({terms, position, contacts}) => {
              let seed = 10;
              crypto.getRandomValues = (array) => array.fill(seed++);
              const picks = Uint8Array.from({length: terms.size}, (_, k) => contacts.includes(k));
              return hex(await (await prepareSealedReport(terms, position))(picks));
            }""",
            VECTOR,
        )
        check_against_the_vector(bytes.fromhex(made))

        pinned = {"helpers": keys[:2], "max_contacts": 2, "statistic": "summary"}
        for node in ("bob", "cyd", "dov"):
            assert study.participant(node, LISTS[node], max_epsilon=10**9, **pinned).sync()
        with ThreadPoolExecutor(2) as pool:
            outcome, _ = pool.map(lambda x: Helper(tmp_path / x, study.url, 10**9).run(), "ab")
    found = {name: figure.value for name, figure in outcome.result.figures.items()}
    assert (outcome.answered, found["nominations"], found["triangles"]) == (5, 7, 1)
