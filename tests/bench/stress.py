"""Every lab at once, each in a browser of its own: long training, resets and random use.

`python tests/bench/stress.py MINUTES` changes the length. Memory is read on Linux only.
"""

import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from browser import launch_chromium, serve_directory
from lab_helpers import TEXTS
from measure import select_size

from playgrad.core.discovery import list_games
from playgrad.sitegen import site

MINUTES = float(sys.argv[1]) if sys.argv[1:] else select_size(20, smoke=0.02)
RESETS, EVENTS = select_size((25, 300), smoke=(1, 10))
LAB_NAMES = select_size(list_games(), smoke=list_games()[:2])
PRESS = "name => document.querySelector(`[data-press=${name}]`)?.click()"
USE = """([which, choice, text]) => {
  const all = [...document.querySelectorAll("#lab :is(button[data-press], [name])")];
  const item = all[Math.floor(which * all.length)];
  if (item.matches("button")) return item.click();
  item.value = item.options?.[Math.floor(choice * item.options.length)].value ?? text;
  item.dispatchEvent(new Event("input", { bubbles: true }));
}"""


def measure_megabytes(browser):
    """What the tab's process holds, its workers included."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    files = [Path(f"/proc/{item['id']}/status") for item in processes if item["type"] == "renderer"]
    return max(int(file.read_text().split("RssAnon:")[1].split()[0]) for file in files) // 1024


def wait_for_python(page):
    """Waits until Python has handled all earlier events."""
    for tab, shown in ("[value=share]", "#panel-share"), (":first-child", "#panel"):
        page.eval_on_selector(f"#tabs > {tab}", "tab => tab.click()")
        page.wait_for_selector(f"{shown}, [data-state=error]", timeout=120_000)
        assert page.get_attribute("html", "data-state") == "ready", page.inner_text(".failure")


def stress_lab(address, name):
    with launch_chromium() as browser:
        page, errors = browser.new_page(service_workers="block"), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"{address}{name}.html")
        wait_for_python(page)

        training, start = [], time.monotonic()
        for quarter in 1, 2, 3, 4:
            while time.monotonic() - start < quarter * MINUTES * 15:
                page.evaluate(PRESS, "play")  # there is one only if a run has ended
                page.wait_for_timeout(3000)
            training.append(measure_megabytes(browser))

        resets = []
        for _ in range(4):
            for _ in range(RESETS):
                page.evaluate(PRESS, "reset")
                page.evaluate(PRESS, "step")
                page.wait_for_timeout(50)
            wait_for_python(page)
            resets.append(measure_megabytes(browser))

        rng = random.Random(0)
        for _ in range(EVENTS):
            page.evaluate(USE, [rng.random(), rng.random(), rng.choice(TEXTS)])
            page.wait_for_timeout(30)
        wait_for_python(page)
        assert errors == [], errors
    return f"{name}: MB at each quarter of training {training}, after each {RESETS} resets {resets}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        site.build_site(Path(directory))
        with serve_directory(directory) as address, ProcessPoolExecutor(len(LAB_NAMES)) as pool:
            print(*pool.map(partial(stress_lab, address), LAB_NAMES), sep="\n")
    print(
        f"Each lab trained for {MINUTES:g} minutes, and still answered after {EVENTS} random events"
    )
