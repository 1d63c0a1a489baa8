"""The participants' page in Chromium, with its CPU slowed 4 times.

A plain study has 20,000 people, and one with helpers the most that it may have.
"""

import shutil
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.operating import create_study, host_page
from hushgraph.study.serving import Server
from hushgraph.study.split.helper import init_helper
from hushgraph.study.split.pins import Pins
from hushgraph.study.split.terms import MAX_PEOPLE

SIZE, PICKS = 20_000, 50
# From the navigation to the first screen, and to the search if Start is pressed at once.
OPENING = """window.shown = {};
new MutationObserver(() => {
  document.body.offsetHeight;
  const { id } = document.querySelector("section:not([hidden])");
  shown[id] ??= performance.now();
  if (id === "intro") setTimeout(() => byId("start").click());
}).observe(document, {subtree: true, attributeFilter: ["hidden"]})"""
# From a keystroke to the end of the layout that it causes.
TYPING = """(queries) => queries.map((query) => {
  const started = performance.now();
  byId("query").value = query;
  byId("query").dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return performance.now() - started;
})"""
PICKING = """(count) => {
  while (count--) {
    byId("query").value = "anbe";
    byId("query").dispatchEvent(new Event("input"));
    document.querySelector("#matches button").click();
  }
}"""
# From the press to the stored report, and to the request, which the page holds back on purpose.
SENDING = """() => {
  let [started, send, wait] = [0, fetch, setTimeout];
  addEventListener("click", (event) => (started = event.timeStamp), {capture: true});
  setTimeout = (...timer) => ((window.ready ??= performance.now() - started), wait(...timer));
  fetch = (...request) => ((window.sending = performance.now() - started), send(...request));
}"""


def visit(browser: Browser, link: str, picks: int) -> None:
    """Open a link on a new device, type, pick and send."""
    page = browser.new_page(viewport={"width": 360, "height": 640})
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    page.add_init_script(OPENING)
    size = len(page.goto(link).body())
    page.wait_for_selector("#pick", timeout=120_000)
    keys = page.evaluate(TYPING, ["anbeco mida"[:end] for end in range(1, 12)] * 3)
    page.evaluate(PICKING, picks)
    page.check("#complete")
    page.wait_for_timeout(500)
    page.evaluate(SENDING)
    page.click("#send")
    page.wait_for_selector("#done")
    intro, search, ready, sending = page.evaluate("[shown.intro, shown.pick, ready, sending]")
    print(
        f"{size:,} bytes; opens in {intro / 1000:.1f} s, the search in {search / 1000:.1f}; "
        f"a keystroke {np.median(keys):.0f} ms, at most {max(keys):.0f}; "
        f"{picks} picks are stored after {ready:.0f} ms, and leave after {sending:.0f}"
    )
    page.close()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
    """Serve a study's page from a site of its own, as a study with helpers must."""
    with (
        tempfile.TemporaryDirectory() as site,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server,
    ):
        url = f"http://127.0.0.1:{server.server_port}/join.html"
        host_page(folder, url, Path(site, "join.html"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


def measure(browser: Browser, folder: Path, size: int, pins: Pins | None) -> None:
    """Visit as the last eight people, whose reports are the longest."""
    generator, syllables = np.random.default_rng(0), ["an", "bé", "ço", "da", "el", "kü", "mi"]
    names = {
        f"p{number}": " ".join("".join(generator.choice(syllables, 3)).title() for _ in range(2))
        for number in range(size)
    }
    roster = Roster.of(names)
    groups = {label: str(number % 20) for number, label in enumerate(names)}
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    form = Form.checked(roster, url=f"http://127.0.0.1:{port}", names=names, groups=groups)
    invited = create_study(folder, roster, epsilon=1, statistic="summary", form=form, pins=pins)
    print(f"{size:,} people, {'with' if pins else 'without'} helpers")
    with Server(folder, port=port).in_background(), hosted(folder) as url:
        for at, picks in zip(np.argsort(-roster.positions)[:8], [0, PICKS] * 4, strict=True):
            visit(browser, f"{url}#{invited[roster.texts[at]]}", picks)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        helpers = tuple(str(init_helper(Path(name, helper))) for helper in "ab")
        measure(browser, Path(name, "plain"), SIZE, None)
        measure(browser, Path(name, "split"), MAX_PEOPLE, Pins(helpers, PICKS))


if __name__ == "__main__":
    main()
