"""rps.Champion beside Greenberg: against the 43 RoShamBo bots, against people, and for speed.

`rps.py SEED` gives our players the seeds of an earlier run.
"""

import csv
import os
import secrets
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import pyspiel
from measure import SHARED, has_shared_data, select_size

from playgrad.games.rps.match import BOTS as OWN_BOTS
from playgrad.games.rps.match import play_rounds
from playgrad.games.rps.rules import THROWS, get_gain
from playgrad.games.rps.scripts import ScriptPlayer

ROUND_COUNT, MATCH_COUNT, CLOSE_MATCH_COUNT = select_size((1000, 20, 100), smoke=(1000, 2, 3))
WARM_UP_THROWS = select_size(100_000, smoke=100)
GAME = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={ROUND_COUNT})")
BOTS = select_size(sorted(pyspiel.roshambo_bot_names()), smoke=["copybot", "greenberg", "rockbot"])
# Neither these bots, nor the games whose numbers divide by three, had a part in tuning.
HELD_OUT_BOTS = BOTS[2::3]


class RoshamboPlayer:
    """One of OpenSpiel's bots, as one of our players."""

    def __init__(self, name):
        self.bot, self.state = (
            pyspiel.make_roshambo_bot(0, name, ROUND_COUNT),
            GAME.new_initial_state(),
        )

    def act(self):
        return THROWS[self.bot.step(self.state)]

    def observe(self, mine, theirs):
        self.state.apply_actions([THROWS.index(mine), THROWS.index(theirs)])


def create_player(name, seed):
    return OWN_BOTS[name](seed) if name in OWN_BOTS else RoshamboPlayer(name)


def compute_returns(name, seed, matches, opponent):
    """The bots repeat themselves in a fresh process, so one process plays all these matches."""
    seeds = np.random.default_rng([seed, BOTS.index(opponent)]).integers(2**31, size=matches)
    games = (play_rounds(create_player(name, seed), RoshamboPlayer(opponent)) for seed in seeds)
    return np.array([sum(get_gain(*pair) for pair in islice(game, ROUND_COUNT)) for game in games])


def play_opponents(pool, name, opponents, seed, matches):
    results = pool.map(partial(compute_returns, name, seed, matches), opponents)
    return dict(zip(opponents, results, strict=True))


def format_summary(results, opponents):
    """The mean return, and its 95% interval for these opponents."""
    table = np.array([results[opponent] for opponent in opponents])
    error = np.sqrt(table.var(axis=1, ddof=1).sum() / MATCH_COUNT) / len(opponents)
    return f"{table.mean():.1f} ± {1.96 * error:.1f}"


def benchmark_bots(pool, seed):
    results = {
        name: play_opponents(pool, name, BOTS, seed, MATCH_COUNT)
        for name in ("champion", "greenberg")
    }
    print(
        f"Mean return, {MATCH_COUNT} matches of {ROUND_COUNT} throws a bot (target: 310 over all)"
    )
    for label, opponents in ("all", BOTS), ("held-out", HELD_OUT_BOTS):
        figures = (
            f"{name} {format_summary(result, opponents)}" for name, result in results.items()
        )
        print(f"  {label} {len(opponents)} bots:", ", ".join(figures))
    champion_returns = results["champion"]
    print(
        f"  champion against greenberg: {format_summary(champion_returns, ['greenberg'])}",
        flush=True,
    )

    lower_bounds = {
        bot: values.mean() - 4 * values.std(ddof=1) / MATCH_COUNT**0.5
        for bot, values in champion_returns.items()
    }
    close = [bot for bot in BOTS if lower_bounds[bot] < -15]
    more = play_opponents(pool, "champion", close, seed + 1, CLOSE_MATCH_COUNT - MATCH_COUNT)
    means = sorted((np.r_[champion_returns[bot], more[bot]].mean(), bot) for bot in close)
    print(f"Closest opponents, {CLOSE_MATCH_COUNT} matches each (target: none under -15)")
    print("  " + ", ".join(f"{bot} {mean:+.1f}" for mean, bot in means))
    print(
        f"  The other {len(BOTS) - len(close)} are 4 standard errors clear of it in {MATCH_COUNT}."
    )


def load_human_games():
    games = defaultdict(list)
    with (SHARED / "rps" / "human_vs_human.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["p1"] and row["p2"]:
                games[int(row["game"])].append((row["p1"], row["p2"]))
    return dict(islice(games.items(), select_size(None, smoke=6)))


def replay_game(name, seed, game):
    """Its gains against each of the two people. It observes what they threw, not what it named."""
    gains = []
    for side in game, [pair[::-1] for pair in game]:
        predictor = create_player(name, seed)
        for mine, theirs in side:
            gains.append(get_gain(predictor.act(), theirs))
            predictor.observe(mine, theirs)
    return gains


def benchmark_people(pool, seed):
    games, gains = load_human_games(), {}
    for name in "champion", "greenberg", "markov", "classic":
        results = pool.map(partial(replay_game, name), [seed + n for n in games], games.values())
        gains[name] = dict(zip(games, results, strict=True))
    print("Gain a throw against people (targets: 0.20 over all, 1.2x Greenberg held out)")
    for label, numbers in ("all", games), ("held-out", [n for n in games if n % 3 == 0]):
        means = {
            name: np.concatenate([values[n] for n in numbers]).mean()
            for name, values in gains.items()
        }
        figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
        ratio = means["champion"] / means["greenberg"]
        print(f"  {label} {len(numbers)} games: {figures}; {ratio:.2f}x", flush=True)


def benchmark_speed(seed):
    """A random opponent shows it the most new contexts. The matches are timed alternately."""

    def measure_milliseconds(match, throws):
        start = time.process_time()
        for _ in islice(match, throws):
            pass
        return 1000 * (time.process_time() - start) / throws

    def start_match(name):
        return play_rounds(create_player(name, seed), ScriptPlayer("random", seed))

    long_match = start_match("champion")
    measure_milliseconds(long_match, WARM_UP_THROWS)
    timings = [
        [
            measure_milliseconds(match, ROUND_COUNT)
            for match in (start_match("champion"), long_match, start_match("greenberg"))
        ]
        for _ in range(select_size(7, smoke=1))
    ]
    print("Milliseconds a throw, with the opponent's (target: 0.3, and no slower later)")
    report = "  champion {:.3f}, and {:.3f} after {throws:,} throws; greenberg (C++) {:.3f}"
    print(report.format(*np.median(timings, axis=0), throws=WARM_UP_THROWS))


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(2**31)
    print(f"Seed {seed}")
    benchmark_speed(seed)
    with ProcessPoolExecutor(min(os.cpu_count(), 8)) as pool:
        benchmark_bots(pool, seed)
        if has_shared_data("the human games"):
            benchmark_people(pool, seed)
