"""The Play it out tab: a game against the tablebase, from the position on the board."""

from collections.abc import Sequence
from typing import Any

from ....core.i18n import tr
from ....ui.panel import Panel
from ....ui.state import Derived, computed
from .. import board, rules
from ..fen import TURNS, format_fen
from ..rules import Move, Position
from ..tablebase import BLACK, DRAW, WHITE
from .lab import EndgameLab

GAME_INPUTS = "lab.position", "side"


class PlayOut(Panel[EndgameLab]):
    """Handlers assign the computed values. Each is computed again when its inputs change."""

    name = "playout"
    title = tr("Play it out")
    is_wide = True

    feedback = Derived(*GAME_INPUTS, "moves", default="")
    promotions = Derived[Sequence[Move]](*GAME_INPUTS, "moves", default=())  # to choose from

    @computed("lab.position")
    def side(self) -> int:
        """The user's side. By default, the one whose mistake would change the result."""
        return BLACK if self.lab.position.depth == DRAW else WHITE

    @computed(*GAME_INPUTS)
    def moves(self) -> tuple[Move, ...]:
        return self._append_reply(())

    @computed(*GAME_INPUTS, "moves")
    def selected_square(self) -> int:
        return self.own_squares[0]

    @property
    def position(self) -> Position:
        return self._list_positions(self.moves)[-1]

    @property
    def legal_moves(self) -> list[Move]:
        return [] if self._get_result(self.moves) else rules.list_legal_moves(self.position)

    @property
    def own_squares(self) -> list[int]:
        king, piece, black = self.position.squares
        return [king, piece] if self.side == WHITE else [black]

    def on_side(self, side: str) -> None:
        self.side = TURNS[side]

    def on_restart_game(self) -> None:
        self.moves, self.feedback = self._append_reply(()), ""

    def on_random_game(self, outcome: str) -> None:
        ending = self.lab.ending
        depths = ending.get_depths(ending.positions)
        candidates = ending.positions[depths == DRAW if outcome == "draw" else depths > 0]
        self.lab.position = ending.create_position(self.lab.rng.choice(candidates))

    def on_game_square(self, name: str) -> None:
        """Select a piece, or move the selected one. A promotion also needs a choice of piece."""
        square, legal_moves = board.parse_square(name), self.legal_moves
        matches = [move for move in legal_moves if move[:2] == (self.selected_square, square)]
        self.promotions = matches if len(matches) > 1 else []
        if square in self.own_squares:
            self.selected_square, self.feedback = square, ""
        elif len(matches) == 1:
            self.on_move(matches[0].san)
        elif matches:
            self.feedback = tr("Choose below what the pawn becomes.")
        elif legal_moves:
            self.feedback = tr(
                "That piece cannot go to {square}. The dots show where it can.", square=name
            )

    def on_move(self, san: str) -> None:
        if move := next((move for move in self.legal_moves if move.san == san), None):
            best = rules.find_best_move(self.position)
            self.moves = self._append_reply((*self.moves, move))
            self.feedback = _describe_move(move, best)

    def on_hint(self) -> None:
        if self.legal_moves:
            best = rules.find_best_move(self.position)
            self.selected_square = best.from_square
            self.feedback = tr("Perfect play goes {move}.", move=best.san)

    def on_undo_move(self) -> None:
        if indices := [i for i, move in enumerate(self.moves) if move.after.turn != self.side]:
            self.moves = self.moves[: indices[-1]]

    def _append_reply(self, moves: tuple[Move, ...]) -> tuple[Move, ...]:
        """`moves`, followed by the opponent's best move if it is the opponent's turn."""
        position = self._list_positions(moves)[-1]
        if position.turn == self.side or self._get_result(moves):
            return moves
        return *moves, rules.find_best_move(position)

    def _list_positions(self, moves: tuple[Move, ...]) -> list[Position]:
        return [self.lab.position, *(move.after for move in moves)]

    def _get_result(self, moves: tuple[Move, ...]) -> str:
        return self.lab.position_error or rules.get_game_result(self._list_positions(moves))

    def get_context(self) -> dict[str, Any]:
        sans = ["…"] * (self.lab.turn == BLACK) + [move.san for move in self.moves]
        targets = {m.to_square for m in self.legal_moves if m.from_square == self.selected_square}
        return {
            "fen": format_fen(self.position),
            "result": self._get_result(self.moves),
            "targets": targets,
            "last_squares": self.moves[-1][:2] if self.moves else (),
            "move_pairs": [sans[i : i + 2] for i in range(0, len(sans), 2) if self.moves],
            "piece_names": rules.PIECE_NAMES,
        }


def _describe_move(move: Move, best: Move) -> str:
    depth, best_depth = move.after.depth, best.after.depth
    sans = {"move": move.san, "best": best.san}
    if depth == best_depth:
        return tr("{move} is perfect play.", move=move.san)
    if depth == DRAW:
        return tr("{move} lets the win slip. {best} kept it.", **sans)
    if best_depth == DRAW:
        return tr("{move} loses. {best} held the draw.", **sans)
    if depth > best_depth:
        return tr("{move} delays mate by {n}. {best} was best.", n=depth - best_depth, **sans)
    return tr("{move} hastens mate by {n}. {best} was best.", n=best_depth - depth, **sans)
