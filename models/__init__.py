"""Weights trained by `playgrad train`."""
