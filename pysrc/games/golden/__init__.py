"""The golden point game: guess 0.618 times the mean of everyone's guesses."""

from .players.champion import Champion

__all__ = ["Champion"]
