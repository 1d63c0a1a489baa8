"""The participants' page with 20,000 people, in Chromium with its CPU slowed 4 times."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.operating import create_study
from hushgraph.study.serving import Server

SIZE = 20_000
# From a keystroke to the end of the layout that it causes.
TYPING = """(queries) => queries.map((query) => {
  const started = performance.now();
  byId("query").value = query;
  byId("query").dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return performance.now() - started;
})"""
# From the press to the request.
SENDING = """() => {
  let [started, send] = [0, fetch];
  addEventListener("click", (event) => (started = event.timeStamp), {capture: true});
  fetch = (...request) => ((window.sending = performance.now() - started), send(...request));
}"""


def main() -> None:
    generator, syllables = np.random.default_rng(0), ["an", "bé", "ço", "da", "el", "kü", "mi"]
    names = {
        f"p{number}": " ".join("".join(generator.choice(syllables, 3)).title() for _ in range(2))
        for number in range(SIZE)
    }
    roster = Roster.of(names)
    groups = {label: str(number % 20) for number, label in enumerate(names)}
    last = [roster.texts[at] for at in np.argsort(-roster.positions)[:8]]
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        form = Form.checked(roster, names=names, groups=groups)
        invited = create_study(Path(name), roster, epsilon=1, statistic="summary", form=form)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with Server(Path(name)).in_background() as url:
            for label, picks in zip(last, [0, 50] * 4, strict=True):
                page = browser.new_page(viewport={"width": 360, "height": 640})
                session = page.context.new_cdp_session(page)
                session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
                started = time.monotonic()
                size = len(page.goto(f"{url}/#{invited[label]}").body())
                page.wait_for_selector("#intro", timeout=120_000)
                opening = time.monotonic() - started
                page.click("#start")
                keys = page.evaluate(TYPING, ["anbeco mida"[:end] for end in range(1, 12)] * 3)
                for number in range(picks):
                    page.evaluate(TYPING, [f"p{10_000 + number}"])
                    page.evaluate("document.querySelector('#matches button')?.click()")
                page.check("#complete")
                page.wait_for_timeout(500)
                page.evaluate(SENDING)
                page.click("#send")
                page.wait_for_selector("#done")
                sending = page.evaluate("sending")
                print(
                    f"{size:,} bytes; opens in {opening:.1f} s; a keystroke {np.median(keys):.0f} "
                    f"ms, at most {max(keys):.0f}; {picks} picks leave after {sending:.0f} ms"
                )
                page.close()


if __name__ == "__main__":
    main()
