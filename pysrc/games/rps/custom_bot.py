"""The learner's own bot. A correct answer to its exercise replaces it, and has these imports."""

import math  # noqa: F401

import numpy as np  # noqa: F401


def my_bot(mine: str, theirs: str) -> str:
    """The next throw, from all that each side has thrown so far."""
    return "R"
