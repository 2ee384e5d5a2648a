"""The players: bots with fixed strategies, two learners, and the champion."""
