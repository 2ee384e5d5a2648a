"""How soon each page answers each of its controls, the first time that it is used.

Every kind of button is pressed, and every menu set to its last entry, which is mostly the largest.
What then runs on is stopped, and that is timed too. `python tests/bench/actions.py PAGE` does one.
"""

import sys
from statistics import median

import numpy as np
from measure import open_site_page, select_size

from playgrad.core.discovery import list_labs

LIMIT = 100  # milliseconds
TABLE_ROWS = select_size(20_000, smoke=200)
CONTROLS = """() => [...new Set([...document.querySelectorAll(
  "#workspace :is(button[data-press]:not(#tabs *, [data-press=lesson]), [name])"
)].map((item) => item.matches("button")
  ? `[data-press=${item.dataset.press}]` : `[name='${item.name}']`
))].slice(0, 40)"""
# The page writes its status again after each drawing.
USE = """(selector) => new Promise((resolve) => {
  const item = [...document.querySelectorAll(`#lab ${selector}`)].findLast((x) => !x.disabled);
  if (!item) return resolve(null);
  const start = performance.now();
  const drawn = new MutationObserver(() => {
    drawn.disconnect();
    document.body.offsetHeight;
    resolve(performance.now() - start);
  });
  drawn.observe(document.getElementById("status-text"), { childList: true });
  if (item.matches("button")) return item.click();
  if (item.options) item.selectedIndex = item.options.length - 1;
  item.dispatchEvent(new Event("input", { bubbles: true }));
})"""
RUNNING = ":is([data-press=stop], [data-press=pause])"


def create_large_table(rows=TABLE_ROWS, columns=30):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)).round(3)
    kinds = np.array(["low", "mid", "high"])[np.digitize(X[:, 0] * X[:, 1] + X[:, 2], [-1, 1])]
    lines = [",".join([*map(str, x), kind]) for x, kind in zip(X.tolist(), kinds, strict=True)]
    return "\n".join([",".join([*(f"x{n}" for n in range(columns)), "kind"]), *lines]).encode()


def open_page(page, name, table):
    page.goto("about:blank")
    page.goto(f"{name}.html")
    page.wait_for_selector("html[data-state=ready][data-offline=ready]")
    if table:
        page.set_input_files("#table", {"name": "t.csv", "mimeType": "", "buffer": table})
        page.wait_for_selector("option:text-is('x9')", state="attached")
    page.wait_for_timeout(select_size(1500, smoke=0))


def time_actions(page, name, table=None):
    """Yields (milliseconds, what was done). Each tab has a fresh page."""
    open_page(page, name, table)
    tabs = page.eval_on_selector_all("#tabs button", "all => all.map(item => item.value)")
    for tab in select_size(tabs, smoke=tabs[:2]):
        if tab:
            open_page(page, name, table)
            yield page.evaluate(USE, f"#tabs [value={tab}]"), f"{tab}: open"
        controls = page.evaluate(CONTROLS)[: select_size(None, smoke=3)]
        for control in sorted(controls, key=lambda selector: "name=" in selector):
            if tab and not page.query_selector(f"#panel-{tab}"):
                page.evaluate(USE, f"#tabs [value={tab}]")
            yield page.evaluate(USE, control), f"{tab}: {control}"
            if page.query_selector(RUNNING):
                page.wait_for_timeout(700)
                yield page.evaluate(USE, RUNNING), f"{tab}: stop after {control}"


def print_report(title, results):
    results = sorted((item for item in results if item[0] is not None), reverse=True)
    slow = [f"{what} {ms:.0f}" for ms, what in results if ms > LIMIT]
    middle = median(ms for ms, _ in results)
    print(f"{title}: {len(results)} actions, median {middle:.0f} ms, worst {results[0][0]:.0f} ms")
    print(f"  {len(slow)} over {LIMIT} ms", *slow, sep="\n    ", flush=True)


if __name__ == "__main__":
    with open_site_page() as page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.add_init_script("try { localStorage.clear() } catch {}")
        for name in sys.argv[1:] or select_size(list_labs(), smoke=[list_labs()[0], "workbench"]):
            print_report(name, time_actions(page, name))
            if name == "workbench":
                print_report(
                    f"workbench, {TABLE_ROWS:,} x 30",
                    time_actions(page, name, create_large_table()),
                )
