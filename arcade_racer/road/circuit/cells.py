"""World coordinates of a tile map's cells."""

from collections.abc import Sequence

from arcade_racer.geometry.vector import Point
from arcade_racer.road.circuit.circuit import CELL_SIZE_M, Cell

WAYPOINTS_PER_CELL = 4


def get_cell_centre(cell: Cell) -> Point:
    """Return the world position of the centre of `cell`, in metres. World y decreases as its row increases."""
    return cell[0] * CELL_SIZE_M, -cell[1] * CELL_SIZE_M


def make_waypoints(cells: Sequence[Cell]) -> list[Point]:
    """Return evenly spaced points on the closed polygon through the centres of `cells`.

    The segments are straight because a spline would overshoot the corners.
    """
    centres = [get_cell_centre(cell) for cell in cells]
    return [
        (x0 + (x1 - x0) * step / WAYPOINTS_PER_CELL, y0 + (y1 - y0) * step / WAYPOINTS_PER_CELL)
        for (x0, y0), (x1, y1) in zip(centres, centres[1:] + centres[:1], strict=True)
        for step in range(WAYPOINTS_PER_CELL)
    ]
