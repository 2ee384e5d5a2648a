"""Rock-paper-scissors. A throw is "R", "P" or "S", and a player has `act` and `observe`."""

from .champion import Champion
from .players import Classic, Markov

__all__ = ["Champion", "Classic", "Markov"]
