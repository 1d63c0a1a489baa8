"""The participants' page, in Chromium at the width of a phone.

The randomizer's tests swap the browser's generator for a seeded one. Each fit has a false-alarm
rate of 10⁻⁴, and the audits of 1% together.
"""

import hashlib
import itertools
import json
import os
import re
import threading
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from fits import ALARM, OFF, binned
from playwright.sync_api import expect
from scipy import stats
from studies import by_position, protocol_of, running

from hushgraph.auditing.empirical import audit_pair
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.roster import Roster
from hushgraph.study.form import MAX_TEXT_BYTES, Form
from hushgraph.study.operating import host_page, reissue, study_result
from hushgraph.study.protocols import PROTOCOLS
from hushgraph.study.store import Store

pytestmark = pytest.mark.xdist_group("page")

ROOT = Path(__file__).parents[2]
AXE = ROOT / "build/axe/node_modules/axe-core/axe.min.js"
WIRE = (ROOT / "docs/wire-format.md").read_text(encoding="utf-8")
VECTORS = json.loads(re.search(r"```json\n(.*?)```", WIRE, re.DOTALL)[1])
MARKUP = '</script><img src=x onerror="window.hit=1"> $script {{7*7}} <!--'
NAMES = {f"p{number}": f"Person {number}" for number in range(10, 40)} | {
    "zoe": "Zoë Ångström",
    "lukasz": "Łukasz O’Weiß",
    "\ufeffbom": "",
    "<b>": MARKUP,
}
FIVE = ["p11", "p12", "p23", "p24", "p35"]
LAST = by_position(NAMES)[-1]
SEEDED = """() => {
  let [a, b, c, d] = [1, 2, 3, 4];  // the small fast generator sfc32
  const next = () => {
    const t = (a + b + d++) | 0;
    [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + t) | 0];
    return t;
  };
  for (let k = 0; k < 20; k++) next();
  crypto.getRandomValues = (array) => {
    const words = new Int32Array(array.buffer, array.byteOffset, array.byteLength / 4);
    for (let k = 0; k < words.length; k++) words[k] = next();
  };
}"""
# Redrawing takes longer with more picks, so none may come before the request.
WATCH_THE_SCREEN = """() => {
  let [before, send] = [null, fetch];
  addEventListener("click", () => (before = document.body.innerHTML), {capture: true});
  fetch = (...request) => {
    window.changedBeforeSending = document.body.innerHTML !== before;
    return send(...request);
  };
}"""
REPORTS = """([terms, position, groupOf, contacts, count]) => {
  const picks = Uint8Array.from({length: terms.size}, (_, k) => contacts.includes(k));
  return Array.from({length: count}, () => hex(prepareReport(terms, position, groupOf)(picks)));
}"""


def study_of(folder, names=NAMES, texts=None, **options):
    groups = {label: "ab"[at % 2] for at, label in enumerate(names)}
    form = Form.checked(Roster.of(names), names=names, groups=groups, **texts or {})
    return running(folder, names, form=form, **{"statistic": "summary", "rounds": 1} | options)


@pytest.fixture
def study(tmp_path):
    texts = dict.fromkeys(MAX_TEXT_BYTES, MARKUP)
    with study_of(tmp_path, texts=texts, round_seconds=86_400) as study:
        yield study


@pytest.fixture
def phones(browser):
    """Makes devices, each with storage of its own and a list of its requests."""
    made = []

    def make():
        made.append(device := browser.new_context(viewport={"width": 360, "height": 640}))
        device.sent, device.errors = [], []
        device.on("request", lambda request: device.sent.append(request))
        device.on("weberror", lambda error: device.errors.append(error.error))
        return device

    yield make
    for device in made:
        device.close()
        assert not device.errors


def visit(device, study, node, screen="intro", url=None):
    page = device.new_page()
    page.goto(f"{url or study.url + '/'}#{study.invitations.get(node, node)}")
    return at(page, screen)


def at(page, screen):
    expect(page.locator(f"#{screen}")).to_be_visible(timeout=30_000)
    return page


def pick(page, queries):
    page.click("#start")
    for query in queries:
        page.fill("#query", query)
        page.press("#query", "Enter")
    expect(page.locator("#chosen li")).to_have_count(len(queries))
    return page


def send(page, screen="done"):
    expect(page.locator("#send")).to_be_disabled()
    page.check("#complete")
    page.click("#send")
    return at(page, screen)


def uploads(device):
    return [request.post_data_buffer for request in device.sent if request.method == "PUT"]


def test_a_reload_and_a_dropped_reply_give_one_report(phones, study):
    phone = phones()
    page = pick(visit(phone, study, LAST), FIVE[:2])
    page.reload()
    phone.route("**/report", lambda route: route.abort())
    send(pick(at(page, "intro"), FIVE), "unsent")
    page.reload()
    at(page, "unsent")
    assert study.contents()[1] == {}
    phone.route("**/report", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_event("requestfailed", lambda _: bool(study.contents()[1])):
        page.click("#resend")
    phone.unroute("**/report")
    page.evaluate("dispatchEvent(new Event('online'))")
    at(page, "done")
    (stored,) = study.contents()[1].values()
    assert len(uploads(phone)) >= 4
    assert set(uploads(phone)) == {stored}
    page.reload()
    at(page, "answered")
    second = phones()
    visit(second, study, LAST, "answered")
    assert [request.url.removeprefix(study.url) for request in second.sent] == ["/", "/v1/study"]


def test_no_request_holds_or_depends_on_a_pick(phones, study):
    """With the same noise, two visits differ in the noisy bytes alone, and by just the picks."""
    seen = []
    for queries in [], FIVE:
        phone = phones()
        phone.add_init_script(f"({SEEDED})()")
        phone.route("**/report", lambda route: route.fulfill(status=204))
        page = visit(phone, study, LAST)
        before = len(phone.sent)
        pick(page, queries)
        assert len(phone.sent) == before
        page.evaluate("() => { crypto.getRandomValues = null; }")  # all noise is drawn by now
        page.evaluate(WATCH_THE_SCREEN)
        send(page)
        assert page.evaluate("changedBeforeSending") is False
        assert NAMES[FIVE[0]] not in page.content()
        seen.append(([(x.method, x.url, x.headers) for x in phone.sent], *uploads(phone)))
    (requests, empty), (same, five) = seen
    assert requests == same
    assert all(url.startswith(study.url) and "hg" not in url for _, url, _ in requests)
    assert len(empty) == len(five)
    flipped = int.from_bytes(empty[:-16], "little") ^ int.from_bytes(five[:-16], "little")
    assert flipped == sum(1 << by_position(NAMES).index(label) for label in FIVE)
    assert np.sum(np.frombuffer(five[-16:], "<i8") - np.frombuffer(empty[-16:], "<i8")) == 5


def test_a_second_tab_a_new_link_and_a_forgetful_collector_get_the_same_bytes(phones, study):
    phone = phones()
    phone.route("**/report", lambda route: route.fulfill(status=204))
    first, second = visit(phone, study, LAST), visit(phone, study, LAST)
    send(pick(first, FIVE))
    expect(send(pick(second, [])).locator("#earlier")).to_be_visible()
    renewed = reissue(study.folder, LAST)["invitation"]
    visit(phone, study, LAST, "wrong-link")
    visit(phone, study, renewed, "done")
    assert len(uploads(phone)) == 3
    assert len(set(uploads(phone))) == 1
    # Nor does it help to say that the link is someone else's.
    told = study.request(renewed, "study").json() | {"node": "p10"}
    phone.route("**/v1/study", lambda route: route.fulfill(json=told))
    visit(phone, study, renewed, "mismatch")


def test_browsers_and_python_together_give_the_exact_result(phones, tmp_path):
    labels = list(NAMES)[:12]
    names = np.triu(np.random.default_rng(0).random((12, 12)) < 0.5, 1).astype(int)
    names += names.T
    with study_of(tmp_path, {label: NAMES[label] for label in labels}, epsilon=10**6) as study:
        phone = phones()  # shared by two people
        for number, label in enumerate(labels):
            contacts = [labels[other] for other in np.flatnonzero(names[number])]
            if number in (1, 8):
                send(pick(visit(phone, study, label), contacts))
            else:
                options = {"statistic": "summary", "max_epsilon": 10**6}
                assert study.participant(label, contacts, **options).sync()
    result, degrees = study_result(tmp_path).result, names.sum(axis=1)
    closed = np.trace(names @ names @ names)
    pairs = degrees @ (degrees - 1)
    found = [figure.value for figure in result.figures.values()]
    assert found == pytest.approx([names.sum() / 2, pairs / 2, closed / 6, closed / pairs])
    assert result.table.values.tolist() == names.reshape(6, 2, 6, 2).sum(axis=(0, 2)).tolist()


def test_search_ignores_accents_and_case_and_texts_stay_text(phones, study):
    page = visit(phones(), study, "p10")
    assert page.title() == MARKUP
    for name in MAX_TEXT_BYTES:
        assert set(page.locator(f"[data-text={name}]").all_text_contents()) == {MARKUP}
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    at(page, "pick").keyboard.press("Tab")
    page.keyboard.type("ANGSTROM zo")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    for query in "lukasz o'weiss", "onerror":
        page.keyboard.type(query)
        page.keyboard.press("Enter")
    chosen = page.locator("#chosen .name")
    assert chosen.all_text_contents() == [NAMES["zoe"], NAMES["lukasz"], MARKUP]
    page.locator("#chosen button").first.click()
    assert chosen.count() == 2
    page.fill("#query", "p10")
    assert page.text_content("#found") == "Nobody else matches."
    page.fill("#query", "qqq")
    assert page.text_content("#found") == "Nobody matches."
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]


@contextmanager
def hosting(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_hosted_page_works_from_its_origin_alone_and_holds_to_its_pins(phones, study, tmp_path):
    (site := tmp_path / "site").mkdir()
    with Store.open(study.folder) as store:  # the port was not known when it was created
        form = Form(**vars(store.form) | {"url": study.url + "/"})
        store._database.execute("UPDATE form SET content = ?", [form.to_json()])
    with hosting(site) as host, hosting(site) as other:
        page = host_page(study.folder, url := f"{host}/join.html", site / "join.html")
        assert page.sha256 == hashlib.sha256((site / "join.html").read_bytes()).hexdigest()
        phone = phones()
        visit(phone, study, "p10", "offline", f"{other}/join.html").close()
        honest = study.request("p10", "study").json()
        lies = {
            "study": {"json": honest | {"terms": honest["terms"] | {"epsilon": "50"}}},
            "roster": {"body": study.request("p10", "roster").content.replace(b"p11", b"p99")},
            "names": {"body": study.request("p10", "names").content.replace(b"11", b"12")},
        }
        for path, lie in lies.items():
            phone.route(f"**/v1/{path}", lambda route, _, lie=lie: route.fulfill(**lie), times=1)
            visit(phone, study, "p10", "mismatch", url)
        assert not uploads(phone)
        tab = send(pick(visit(phone, study, "p10", url=url), FIVE))
        blocked = "url => fetch(url, {mode: 'no-cors'}).then(() => false, () => true)"
        assert tab.evaluate(blocked, other)
    assert list(study.contents()[1].values()) == uploads(phone)


def test_the_page_is_small_and_its_policy_is_in_the_file_and_the_header(tmp_path):
    texts = {name: "é" * (most // 2) for name, most in MAX_TEXT_BYTES.items()}
    with study_of(tmp_path, texts=texts) as study:
        reply = study.client.get(study.url)
    assert len(reply.content) < 60_000
    policy = re.search('Content-Security-Policy" content="(.*?)"', reply.text)[1]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert reply.headers["Content-Security-Policy"] == f"{policy}; frame-ancestors 'none'"


def test_a_vast_name_is_refused_before_anyone_can_look_for_it(phones, tmp_path, monkeypatch):
    monkeypatch.setattr("hushgraph.study.terms.MAX_LABEL_BYTES", 10**6)
    with study_of(tmp_path, NAMES | {"p11": "Bob" + "\u0301" * 600}) as study:
        visit(phone := phones(), study, "p10", "mismatch")
    assert not uploads(phone)


def test_the_sad_screens(phones, study):
    phone = phones()
    for invitation in "hg123", "hg" + "0" * 40:
        visit(phone, study, invitation, "wrong-link")
    phone.route("**/v1/roster", lambda route: route.fulfill(status=502))
    page = visit(phone, study, study.invitations["p10"] + ").", "offline")
    phone.unroute("**/v1/roster")
    page.evaluate("document.getElementById('retry').click()")
    pick(at(page, "intro"), [])
    forgetful = phones()
    forgetful.add_init_script("indexedDB.open = () => { throw new Error(); }")
    visit(forgetful, study, "p10", "no-storage")
    study.close()
    send(page, "late")
    visit(phone, study, "p13", "late")


def test_a_try_shows_while_it_lasts(phones, study):
    phone, held = phones(), []
    phone.route("**/v1/roster", lambda route: held.append(route))
    phone.route("**/v1/roster", lambda route: route.abort(), times=1)
    page = visit(phone, study, "p10", "offline")
    expect(page.locator("#offline")).to_contain_text("Last tried at")
    page.evaluate("byId('retry').click()")
    expect(page.locator("#retry")).to_have_text("Trying…")
    for _ in range(1000):
        page.wait_for_timeout(20)
        if held:
            break
    held[0].continue_()
    at(page, "intro")


def test_every_screen_fits_and_axe_finds_nothing(phones, study):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is absent; see .ci/run")
    page = pick(visit(phones(), study, "p10"), ["zoe", "onerror"])
    page.fill("#query", "person")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    page.evaluate("for (const id of ['weak', 'earlier']) byId(id).hidden = false")
    screens = page.evaluate("[...document.querySelectorAll('section')].map((x) => x.id)")
    assert len(screens) > 10
    for screen in screens:
        page.evaluate("show", screen)
        assert page.evaluate("axe.run().then((found) => found.violations)") == [], screen
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, screen


@pytest.fixture(scope="module")
def loaded(browser, tmp_path_factory):
    with study_of(tmp_path_factory.mktemp("study")) as study:
        page = browser.new_page()
        page.goto(study.url)
        yield page


@pytest.fixture
def script(loaded):
    """Runs code beside the page's own, with a seeded generator."""
    loaded.reload()
    loaded.evaluate(SEEDED)
    return loaded.evaluate


def pair(fraction):
    return [str(fraction.numerator), str(fraction.denominator)]


def test_the_flip_probability_is_pythons_to_the_last_bit(script):
    draws = np.random.default_rng(0).integers(1, 10**6, (300, 2)).tolist()
    epsilons = [Fraction(top, bottom) for top, bottom in draws]
    epsilons += [Fraction(1, 10**6), Fraction(44), Fraction(64), Fraction(10**12)]
    epsilons += map(Fraction, VECTORS["q·2⁶⁴ by ε₁"])
    code = "all => all.map((x) => String(flipThreshold(x.map(BigInt))))"
    found = script(code, list(map(pair, epsilons)))
    assert found == [str(RandomizedResponse.at(x).flip_probability * 2**64) for x in epsilons]
    assert found[304:] == list(VECTORS["q·2⁶⁴ by ε₁"].values())


def test_the_vectors(script):
    roster = VECTORS["roster"]
    people = """async ([bytes, roster_sha256]) => {
      const link = new Link({terms: {size: 4, roster_sha256}});
      link.exchange = async () => Uint8Array.from(bytes);
      return (await link.people()).map(({label}) => label);
    }"""
    ordered = script(people, [list(bytes.fromhex(roster["bytes"])), roster["sha256"]])
    assert [ordered.index(label) for label in roster["labels"]] == roster["positions"]
    for vector in VECTORS["one round"]:
        script(
            """([flips, noise]) => {
              drawFlips = (count) => Uint8Array.from({length: count}, (_, k) => flips.includes(k));
              drawLaplace = () => BigInt(noise.shift());
            }""",
            [vector["flips"], vector["noise"]],
        )
        given = [vector["terms"], vector["p"], list(bytes.fromhex(vector["briefing"]))]
        assert script(REPORTS, [*given, vector["contacts"], 1]) == [vector["report"]]


@pytest.mark.parametrize("statistic", [name for name, rounds in PROTOCOLS if rounds == 1])
def test_the_page_asks_for_the_noise_that_python_does(script, statistic):
    spy = """(terms) => {
      const asked = [];
      drawFlips = (count, epsilon) => (count && asked.push(epsilon), new Uint8Array(count));
      drawLaplace = (rate) => (asked.push(rate), 0n);
      const report = prepareReport(terms, 9, [])(new Uint8Array(terms.size));
      return [report.length, asked.map((fraction) => fraction.join("/"))];
    }"""
    size, asked = script(spy, {"statistic": statistic, "epsilon": "7/3", "size": 12})
    wire = protocol_of(12, Fraction(7, 3), statistic=statistic, rounds=1)
    parts = wire.protocol.rounds[0]
    rates = [1 / part.noise.scale if hasattr(part, "noise") else part.epsilon for part in parts]
    assert (size, list(map(Fraction, asked))) == (wire.report_size(1, 9), rates)


@pytest.mark.statistical
@pytest.mark.parametrize("scale", [Fraction(2, 5), Fraction(1), Fraction(20, 3), Fraction(5000)])
def test_the_counts_noise_fits_its_formula_and_noise_30_percent_off_does_not(script, scale):
    def fit(drawn_at, count):
        code = """([rate, length]) =>
          Array.from({length}, () => drawLaplace(rate.map((x) => BigInt(x) * 100n))).join()"""
        sample = np.array(script(code, [pair(1 / drawn_at), count]).split(","), int)
        return stats.chisquare(*binned(sample, "laplace", scale)).pvalue

    assert fit(scale, 10_000) > ALARM
    assert all(fit(scale * factor, 3000) < 1e-9 for factor in OFF)


@pytest.mark.statistical
@pytest.mark.parametrize("epsilon", [Fraction(13, 2), Fraction(11, 2), Fraction(1)])
def test_flips_have_their_rate_and_are_independent(script, epsilon):
    code = "(epsilon) => drawFlips(128 * 6000, epsilon.map(BigInt)).join('')"
    sample = np.frombuffer(script(code, pair(epsilon)).encode(), np.uint8) - ord("0")
    rate = float(RandomizedResponse.at(epsilon).flip_probability)

    def fit(rate):
        return stats.binomtest(int(sample.sum()), sample.size, rate).pvalue

    assert fit(rate) > ALARM
    assert all(fit(rate * factor) < 1e-9 for factor in OFF)
    if rate > 0.1:
        scores = np.corrcoef(sample.reshape(-1, 128).T)[np.triu_indices(128, 1)] * np.sqrt(6000)
        assert np.abs(scores).max() < stats.norm.isf(ALARM / 2 / len(scores))


@pytest.mark.statistical
@pytest.mark.parametrize(("statistic", "groups"), [("triangles", 0), ("summary", 2), ("table", 2)])
def test_the_auditor_passes_the_page_and_catches_it_at_three_times_epsilon(
    script, statistic, groups
):
    def bound(epsilon, trials=1200):
        terms = {"statistic": statistic, "epsilon": epsilon, "size": 4, "groups": groups or None}
        made = {
            (tied, end): iter(script(REPORTS, [terms, end, [0, 1, 7, 1], [3 - end] * tied, trials]))
            for tied, end in itertools.product([0, 1], [0, 3])
        }

        def observe(tied):
            first, last = (bytes.fromhex(next(made[tied, end])) for end in (0, 3))
            bits = len(last) - len(first)
            return {"bits": last[:bits], "counts": np.frombuffer(first + last[bits:], "<i8")}

        return audit_pair(observe, (0, 1), trials, 0, 1 - 0.01 / 3).epsilon_lower_bound

    assert bound("1") <= 1 < bound("3")
