"""The Your games tab: games that the user pastes or opens, which are kept with the saved work."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from operator import attrgetter
from typing import Any, Self

import numpy as np

from ....core.errors import InputError, check_limit
from ....core.i18n import tr
from ....core.steps import run_steps
from ....files.text import read_text
from ....ui.panel import Panel
from ....ui.state import State, computed
from ....ui.tasks import Task
from ..game_files import iter_game_lines
from ..notation import format_game, parse_game
from ..recipe import Dataset, predict_scores
from ..rules import Game
from .lab import BowlingLab

MAX_LINE_COUNT = 20_000
MAX_PASTED_LENGTH = 1_000_000  # browsers store about five million characters for a site
PAGE_SIZE = 10


@dataclass(eq=False)
class GameList:
    games: Sequence[Game] = ()
    skipped_count: int = 0  # of lines with no game; it is not stored

    @cached_property
    def text(self) -> str:
        """A line of pin counts for each game, which is several times faster to parse than marks."""
        return "".join(" ".join(map(str, game.balls)) + "\n" for game in self.games)

    @classmethod
    def from_text(cls, text: str) -> Self:
        if text.count("\n") > MAX_LINE_COUNT:
            raise ValueError(f"There are more than {MAX_LINE_COUNT:,} games.")
        return cls([Game(map(int, line.split())) for line in text.splitlines()])


class UserGames(Panel[BowlingLab]):
    name = "games"
    title = tr("Your games")

    pasted = State("", is_stored=True)  # valid or not
    from_file = State(
        GameList(), label=title, parse=GameList.from_text, format=attrgetter("text"), is_stored=True
    )
    from_pasted = GameList()  # the games of the last valid value of `pasted`
    parsed_text = ""  # the last value of `pasted` whose parsing was not interrupted
    first_index = State(0)

    @computed("from_pasted", "from_file")
    def games(self) -> list[Game]:
        return [*self.from_pasted.games, *self.from_file.games]

    @computed("from_pasted", "from_file")
    def dataset(self) -> Dataset:
        """The finished games."""
        return Dataset.from_sheets(np.array([game.sheet for game in self.games if game.is_over]))

    def restore_state(self, text: str) -> None:
        super().restore_state(text)
        run_steps(self._parse_pasted())

    def finish_update(self) -> None:
        if self.parsed_text != self.pasted and not self.lab.task:  # another task has cancelled it
            self._start_parsing(self._parse_pasted())

    def on_stop(self) -> None:
        self.lab.on_stop()
        if self.parsed_text != self.pasted:
            self.parsed_text, self.from_pasted, self.first_index = self.pasted, GameList(), 0

    def read_pasted(self, text: str) -> None:
        check_limit(
            len(text),
            MAX_PASTED_LENGTH,
            tr("The text has {count:,} characters; the limit is {limit:,}. Open it as a file."),
        )
        self.pasted = text
        self.lab.clear_field("file")
        self._start_parsing(self._parse_pasted())

    def load_file(self, data: bytes, encoding: str | None = None) -> None:
        steps = self._parse_file(read_text(BytesIO(data), encoding))
        self._start_parsing(self.lab.report_errors("file", steps))

    def on_close_file(self) -> None:
        self.from_file, self.first_index = GameList(), 0

    def on_page(self, first_index: str) -> None:
        if 0 <= int(first_index) < len(self.games):
            self.first_index = int(first_index)

    def on_open(self, index: str) -> None:
        self.lab.set_game(self.games[int(index)])
        self.lab.on_tab()

    def get_context(self) -> dict[str, Any]:
        games, rows = self.games[self.first_index : self.first_index + PAGE_SIZE], []
        if games:
            lab, sheets = self.lab, np.array([game.sheet for game in games])
            predictions = predict_scores(lab.model, sheets), predict_scores(lab.champion, sheets)
            rows = list(zip(games, map(format_game, games), *predictions, strict=True))
        return {
            "rows": rows,
            "page_size": PAGE_SIZE,
            "skipped_count": self.from_pasted.skipped_count + self.from_file.skipped_count,
        }

    def _start_parsing(self, steps: Iterator[float]) -> None:
        self.lab.task = task = Task(tr("Reading the games"), steps)
        self.lab.advance_task(task)  # a short list is complete before the page is rendered

    def _parse_pasted(self) -> Generator[float]:
        def parse_games() -> Iterator[float]:
            self.from_pasted = (yield from parse_game_list(text)) if text.strip() else GameList()
            self.first_index = 0

        text = self.pasted
        yield from self.lab.report_errors("pasted", parse_games())
        self.parsed_text = text

    def _parse_file(self, text: str) -> Iterator[float]:
        self.from_file = yield from parse_game_list(text)
        self.first_index = 0


def parse_game_list(text: str) -> Generator[float, None, GameList]:
    """Yields the fraction that is done. Raises InputError at the first invalid line."""
    games, skipped_count, line_count = [], 0, text.count("\n") + 1
    for number, line in iter_game_lines(text, MAX_LINE_COUNT):
        if line is None:
            skipped_count += 1
            continue
        try:
            games.append(parse_game(line))
        except InputError as error:
            raise InputError(tr("Line {number}: {error}", number=number, error=error)) from None
        yield number / line_count
    if not games:
        raise InputError(tr("No game was found. Write one a line, or one ball a column."))
    return GameList(games, skipped_count)
