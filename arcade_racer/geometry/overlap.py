"""Measures how much geometry lies in one location, which makes polygon operations and collision tests quadratic."""

import numpy as np

from arcade_racer.geometry.vector import Floats


def count_close_pairs(points: Floats, cell_size: float) -> int:
    """Return the number of ordered pairs of distinct `points` that share a grid cell of side `cell_size`."""
    cells = np.floor(points / cell_size)
    _, point_counts = np.unique(cells[:, 0] + 1j * cells[:, 1], return_counts=True)
    return int((point_counts * (point_counts - 1)).sum())
