"""From a save or a click to the frame that shows its result, in Chromium."""

import itertools
import random
import shutil
import time

from playwright.sync_api import sync_playwright

from benchmarks.measure import Row, duration, durations, in_turns, medians
from benchmarks.sample import CHECKS

# Resolves once the frame that shows the text has been drawn, with the time on the wall clock.
WATCH_FOR = """text => {
  window.shown = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`the panel never showed ${text}`)), 10000);
    const observer = new MutationObserver(() => {
      if (!document.body.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now() / 1000)));
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  addEventListener("click", () => (window.clicked = Date.now() / 1000), { capture: true, once: true });
}"""
PLAY = '[aria-label="Replay step 1"]'


def screen(bench):
    solo = bench.tool("solo")
    # The second file is outside the project, so it changes a replay's output without being a save.
    outside = solo.bell.with_name("text")
    outside.touch()
    solo.prepare([f"cat pages/0.txt {outside}"], {"pre_check": CHECKS["pre_check"]}).start().rest()
    texts = (f"text-{number}-end" for number in itertools.count())
    steps = []

    def prime():
        time.sleep(random.uniform(0.3, 0.32))
        page.evaluate(WATCH_FOR, text := next(texts))
        return text

    def save():
        text, started = prime(), time.time()
        (solo.root / "pages/0.txt").write_text(text)
        return page.evaluate("shown") - started

    def replay():
        outside.write_text(prime())
        page.locator(PLAY).first.click()
        seconds = page.evaluate("shown.then(at => at - clicked)")
        steps.append(next(step for step in solo.rest()["steps"] if step["id"] == "1")["duration_ms"] / 1000)
        return seconds

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"http://127.0.0.1:{solo.port}/debug")
        page.locator(PLAY).first.wait_for()
        times = medians(in_turns({"save": save, "replay": replay}, bench.rounds(20)) | {"step": steps})
    yield Row("Save → pre-check → step → result on screen", {"solo": duration(times["save"])})
    cells, met = (
        durations({"floor": times["step"], "solo": times["replay"]}),
        times["replay"] - times["step"] <= 0.05,
    )
    yield Row("Replay click → result on screen (floor: the step)", cells, "≤ 50 ms over the step", met)
