"""The champions of bowling and FizzBuzz, and FizzBuzz training in the real page."""

import statistics
import time
from pathlib import Path

import numpy as np
from measure import SHARED, open_peer_page, open_site_page, select_size

from playgrad.files.loading import shipped
from playgrad.games.bowling import recipe as bowling
from playgrad.games.bowling.bowlers import BOWLERS
from playgrad.games.bowling.game_files import iter_game_lines
from playgrad.games.bowling.notation import parse_game
from playgrad.games.fizzbuzz import recipe as fizzbuzz
from playgrad.games.fizzbuzz.rules import MAX_NUMBER, compute_labels

SECONDS = select_size(60, smoke=2)  # of classic training, from which its speed is taken
TARGET_ACCURACY = select_size(0.9995, smoke=0.5)

# Presses a button, and resolves with the seconds until the page shows some text.
TIME_BUTTON_SCRIPT = """([press, id, text]) => new Promise((resolve) => {
  const start = performance.now();
  const observer = new MutationObserver(() => {
    if (!document.getElementById(id).textContent.includes(text)) return;
    observer.disconnect();
    resolve((performance.now() - start) / 1000);
  });
  observer.observe(lab, { subtree: true, childList: true, characterData: true });
  document.querySelector(`[data-press=${press}]`).click();
})"""


def benchmark_bowling_champion():
    champion = shipped("bowling-champion")
    game_count = select_size(100_000, smoke=100)
    datasets = {
        bowler: bowling.generate_dataset(game_count, 1, "benchmark", bowler) for bowler in BOWLERS
    }
    for path in sorted(SHARED.glob("bowling/*.csv")):
        games = [parse_game(game) for _, game in iter_game_lines(path.read_text()) if game]
        datasets[path.name] = bowling.Dataset.from_sheets(np.array([game.sheet for game in games]))
    for name, (sheets, scores) in datasets.items():
        max_error = np.abs(bowling.predict_scores(champion, sheets) - scores).max()
        print(f"Bowling champion, {len(scores):,} games, {name}: largest error {max_error:.0e}")


def benchmark_fizzbuzz_champion():
    numbers, errors = np.arange(1, MAX_NUMBER + 1), []
    for seed in range(100, 100 + select_size(20, smoke=1)):
        model = fizzbuzz.FizzBuzzRun(
            fizzbuzz.FizzBuzzSettings(seed, **fizzbuzz.CHAMPION)
        ).run_to_end()
        errors.append(
            int((fizzbuzz.predict_labels(model, numbers) != compute_labels(numbers)).sum())
        )
    seed_counts = f"{errors.count(0)} of {len(errors)} seeds"
    print(f"FizzBuzz champion: no error on {seed_counts}; the most is {max(errors)}")


def count_classic_epochs():
    """Natively: the first epoch after which the classic has TARGET_ACCURACY on held-out numbers."""
    run, epoch_count = fizzbuzz.FizzBuzzRun(fizzbuzz.FizzBuzzSettings()), 0
    for _ in run.steps():
        if run.step_count == (epoch_count + 1) * run.steps_per_epoch:
            epoch_count += 1
            if run.compute_scores(run.model)["accuracy"] >= TARGET_ACCURACY:
                return epoch_count
    raise SystemExit(f"The classic never reached {TARGET_ACCURACY:.2%}.")


def get_peak_renderer_megabytes():
    peaks = [0]
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"--type=renderer" in (process / "cmdline").read_bytes():
                peaks.append(int((process / "status").read_text().split("VmHWM:")[1].split()[0]))
        except OSError, IndexError:
            continue
    return max(peaks) / 1024


def benchmark_page(epochs):
    with open_site_page() as page:
        page.goto("fizzbuzz.html")
        page.wait_for_selector("html[data-state=ready]")
        page.click("text=Champion")
        page.wait_for_selector("[value=champion][aria-pressed=true]")
        champion = page.evaluate(TIME_BUTTON_SCRIPT, ["play", "notice", "finished"])
        assert page.inner_text("#score") == "100%"

        page, previous_page = (
            page.context.browser.new_page(),
            page,
        )  # memory is that of the classic alone
        address = previous_page.url.partition("?")[0]  # the query would restore the champion
        previous_page.close()
        page.goto(address)
        page.wait_for_selector("html[data-state=ready]")
        page.evaluate(TIME_BUTTON_SCRIPT, ["play", "play", "Pause"])
        start = time.perf_counter()
        page.wait_for_timeout(1000 * SECONDS)
        page.wait_for_function(
            "() => document.getElementById('epoch').textContent > 0", timeout=300_000
        )
        epoch = (time.perf_counter() - start) / float(page.inner_text("#epoch"))
        print(f"In the page, the champion trains in {champion:.1f} s, from a fresh load")
        print(f"The classic takes {epoch:.0f} s an epoch, so {epochs * epoch:.0f} s for {epochs}")
        print(f"The champion needs 1/{epochs * epoch / champion:.0f} of that time")

        pauses = []
        for delay in range(300, 900, select_size(20, smoke=300)):
            pauses.append(1000 * page.evaluate(TIME_BUTTON_SCRIPT, ["pause", "play", "Play"]))
            page.evaluate(TIME_BUTTON_SCRIPT, ["play", "play", "Pause"])
            page.wait_for_timeout(delay)
        print(f"Pause answers in {statistics.median(pauses):.0f} ms; at worst {max(pauses):.0f}")
        print(f"The tab's memory peaked at {get_peak_renderer_megabytes():.0f} MB (Linux only)")
    return epoch


def measure_bare_epoch():
    """Seconds an epoch in the same browser, for the bare training loop over as many rows."""
    with open_peer_page() as page:
        return page.run_python(f"""
import time
from playgrad.games.fizzbuzz.recipe import *
run = FizzBuzzRun(FizzBuzzSettings())
run._start_training(run.number_sets["training"])
start = time.perf_counter()
steps = next(n for n, _ in enumerate(run._losses) if time.perf_counter() - start > {SECONDS})
{SECONDS} / steps * run.steps_per_epoch
""")


if __name__ == "__main__":
    benchmark_bowling_champion()
    benchmark_fizzbuzz_champion()
    epochs = count_classic_epochs()
    print(
        f"The classic first reaches {TARGET_ACCURACY:.2%} after {epochs} epochs (natively)",
        flush=True,
    )
    page_seconds, bare_seconds = benchmark_page(epochs), measure_bare_epoch()
    print(
        f"Measuring and drawing cost {1 - bare_seconds / page_seconds:.0%} of the bare loop's speed"
    )
