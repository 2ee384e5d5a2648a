"""Contour lines of a grid of values, by marching squares."""

from itertools import pairwise

import numpy as np

from ....learn.arrays import Array

Node = tuple[int, int]  # row and column
Edge = tuple[Node, Node]  # from a node above the level to its neighbour below


def find_contours(values: Array, level: float) -> list[list[tuple[float, float]]]:
    """Closed contours of (column, row) around the regions above `level`.

    Where such a region meets the border, its contour closes outside the grid.
    """
    height = np.pad(values - level, 1, constant_values=-1.0)
    is_above = (height > 0).astype(np.intp)
    above_count = is_above[:-1, :-1] + is_above[1:, :-1] + is_above[:-1, 1:] + is_above[1:, 1:]

    # Clockwise around a cell, a contour enters at a falling edge and exits at the next rising one.
    next_edge: dict[Edge, Edge] = {}
    for r, c in np.argwhere(above_count % 4).tolist():
        corners = [(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c), (r, c)]
        crossings = [(a, b) for a, b in pairwise(corners) if is_above[a] != is_above[b]]
        for (a, b), (low, high) in pairwise(crossings + crossings[:1]):
            if is_above[a]:
                next_edge[a, b] = high, low

    contours = []
    while next_edge:
        edge, contour = next(iter(next_edge)), []
        while edge in next_edge:
            a, b = edge
            t = float(height[a] / (height[a] - height[b]))
            contour.append((a[1] + t * (b[1] - a[1]) - 1, a[0] + t * (b[0] - a[0]) - 1))
            edge = next_edge.pop(edge)
        contours.append(contour)
    return contours
