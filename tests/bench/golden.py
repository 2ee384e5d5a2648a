"""The golden point's champion, learners and published claims, and the page's speed."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

import numpy as np
from measure import SHARED, has_shared_data, open_site_page, select_size

from playgrad.files.loading import shipped
from playgrad.games.golden import experiments
from playgrad.games.golden.formats.history import decode_round, read_history
from playgrad.games.golden.players.match import Match
from playgrad.games.golden.players.roster import (
    CHAMPION,
    CLASSIC_BOTS,
    create_players,
    sample_field,
)
from playgrad.games.golden.recipe import GoldenRun, GoldenSettings
from playgrad.games.golden.replay import Replay
from playgrad.games.golden.rules import compute_ranks
from playgrad.train.run import create_rng

REPLAY_SEEDS = select_size(6, smoke=1)
LIVE_MATCHES, LIVE_ROUNDS = select_size((30, 1000), smoke=(4, 20))
TRIAL_ROUNDS, GRID_ROUNDS = select_size((10_000, 3000), smoke=(20, 20))


def read_rows(name):
    rows = list(read_history((SHARED / "golden" / f"{name}.txt").read_text()))
    return select_size(rows, smoke=rows[:20])


def measure_replay(job):
    name, kind, seed = job
    match, start = (
        Replay([decode_round(row) for row in read_rows(name)], kind, seed),
        time.process_time(),
    )
    rounds = len(list(match.steps()))
    best = max(match.totals[rival] for rival in match.rivals)
    seconds = (time.process_time() - start) / rounds
    return match.totals[kind], best, compute_ranks(match.totals)[kind], 1000 * seconds


def report_replays(pool):
    if not has_shared_data("the replays"):
        return
    for name in "FirstData", "ASEFirst":
        error = max(abs(decode_round(row).golden - row[0]) for row in read_rows(name))
        print(f"{name}: largest error in a recorded G {error:.1e} (target 1e-9)")
        for kind in CHAMPION, "Follower", "Q-learning", "DQN":
            jobs = [(name, kind, seed) for seed in range(REPLAY_SEEDS)]
            points, best, rank, ms = np.transpose(list(pool.map(measure_replay, jobs)))
            ratio = points / best
            print(
                f"  {kind:11}{points.mean():6.0f} points, best rival {best.mean():4.0f}: "
                f"{points.sum() / best.sum():.2f}x ({ratio.min():.2f} to {ratio.max():.2f}), "
                f"first in {(rank == 1).sum()} of {len(jobs)} seeds, {ms.mean():.1f} ms a round"
            )
    print("  Targets for the champion: first, 1.5x, 10 ms")


def play_live_match(job):
    """Whether `kind` was first, whether it beat all but champions, and whether it met one."""
    kind, seed = job
    field = sample_field(create_rng(seed, "benchmark field"))
    match = Match(
        create_players([kind, *field], create_rng(seed, "benchmark"), shipped("golden").players)
    )
    for _ in range(LIVE_ROUNDS):
        match.play_round()
    ours = match.totals.pop(kind)
    others = [total for name, total in match.totals.items() if not name.startswith(CHAMPION)]
    return ours > max(match.totals.values()), ours > max(others), CHAMPION in field


def report_live_matches(pool):
    print(f"\n{LIVE_MATCHES} live matches of {LIVE_ROUNDS:,} rounds, against ten of the roster")
    jobs = [(CHAMPION, seed) for seed in range(LIVE_MATCHES)]
    first, ahead, has_peer = np.transpose(list(pool.map(play_live_match, jobs)))
    print(f"  Champion first in {first.sum()} ({first.mean():.0%}; target 80%)")
    print(
        f"  {first[~has_peer].sum()} of {(~has_peer).sum()} where the draw held no other champion"
    )
    print(f"  {first[has_peer].sum()} of {has_peer.sum()} where it held one or more")
    print(f"  ahead of every player but other champions in {ahead.sum()}")
    jobs = [("DQN", seed) for seed in np.flatnonzero(~has_peer).tolist()]
    peer = sum(first for first, _, _ in pool.map(play_live_match, jobs))
    print(f"  DQN in its position, in the draws with no champion: first in {peer} of {len(jobs)}")


def measure_learning_gains(job):
    def measure_score(kind, exploration):
        trial = experiments.Trial((kind, *CLASSIC_BOTS), job | {"exploration": exploration})
        return trial.play_until(TRIAL_ROUNDS)[kind]

    at_random = measure_score("Q-learning", 1.0)  # both learners have the same eight actions
    return {kind: measure_score(kind, 0.1) - at_random for kind in ("Q-learning", "DQN")}


def format_interval(interval):
    return f"{interval.mean:+.2f} ({interval.low:+.2f} to {interval.high:+.2f})"


def format_samples(samples):
    return format_interval(experiments.compute_interval(samples))


def report_learners(pool):
    for preset in GoldenRun.presets:
        print(f"\nThe {preset} recipe")
        report_preset(pool, preset)


def report_preset(pool, preset):
    settings = GoldenSettings(**GoldenRun.presets[preset])
    print(f"\nPoints a round above a random choice of action: {TRIAL_ROUNDS:,} rounds, 20 seeds")
    jobs = [{"seed": seed, **GoldenRun.presets[preset]} for seed in range(experiments.SEED_COUNT)]
    gains = list(pool.map(measure_learning_gains, jobs))
    for kind in gains[0]:
        print(f"  {kind:11}{format_samples([gain[kind] for gain in gains])}")

    jobs = experiments.create_grid_jobs(0, GRID_ROUNDS, settings.optimism)
    points = list(pool.map(experiments.measure_score, jobs))
    best = jobs[np.argmax(points)]
    gains = list(pool.map(experiments.measure_gain, experiments.create_seed_jobs(best)))
    print(f"\n64 experiments: mean {fmean(points):.2f} points a round, best {max(points):.2f}")
    print(f"  {best}, on 20 fresh seeds against the defaults: {format_samples(gains)}")

    print(f"\nPublished claims: {TRIAL_ROUNDS:,} rounds, 20 seeds, 95% intervals")
    jobs = experiments.create_claim_jobs(0, TRIAL_ROUNDS, preset)
    results = list(pool.map(experiments.measure_claims, jobs))
    for name, interval in experiments.summarize_claims(results).items():
        claim = experiments.CLAIMS[name]
        verdict = interval.get_verdict(claim.threshold)
        print(f"  {verdict:8}{claim.statement}: {format_interval(interval)}. {claim.measure}")
    for name in "early", "late":
        seed_count = sum(result[name] > 0 for result in results)
        print(f"  {experiments.CLAIMS[name].statement} on {seed_count} of {len(results)} seeds")


def report_browser_time():
    with open_site_page() as page:
        page.goto("golden.html")
        page.wait_for_selector("html[data-state=ready]", timeout=90_000)
        start = time.perf_counter()
        page.get_by_role("button", name="Run 10,000").click()
        is_finished = "() => document.querySelector('#round').textContent === '10,000'"
        page.wait_for_function(is_finished, timeout=300_000)
        seconds = time.perf_counter() - start
        print(f"\n10,000 classic rounds in Chromium, with live charts: {seconds:.1f} s (target 10)")


if __name__ == "__main__":
    with ProcessPoolExecutor(min(os.cpu_count(), 4)) as workers:
        for part in report_replays, report_live_matches, report_learners:
            part(workers)
    report_browser_time()
