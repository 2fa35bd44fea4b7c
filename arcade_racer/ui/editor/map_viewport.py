"""The editor's immutable viewport: the transform between map cells and surface pixels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.viewport import DESIGN_HEIGHT_PX
from arcade_racer.road.circuit.circuit import Cell
from arcade_racer.tracks.tiles.tile_map import MAX_CELL_COORDINATE
from arcade_racer.ui.editor.widgets import BAR_HEIGHT, SCREEN_MARGIN

# In design pixels.
CELL_SIZES = (10, 14, 20, 26, 32, 40, 48, 60, 76, 96)  # by zoom level
VERTICAL_MARGIN = 124  # clears the toolbars and the status line
HORIZONTAL_MARGIN = 24
DEFAULT_ZOOM_LEVEL = CELL_SIZES.index(48)


class MapViewport(NamedTuple):
    centre: Point = (0.0, 0.0)  # in cells, east and south
    zoom_level: int = DEFAULT_ZOOM_LEVEL
    size: tuple[int, int] = (1280, 720)  # of the surface, in pixels

    @property
    def ui_scale(self) -> float:
        """Surface pixels per design pixel."""
        return self.size[1] / DESIGN_HEIGHT_PX

    @property
    def cell_px(self) -> int:
        """The side of a cell in whole pixels, so that tiles meet without seams."""
        return max(round(CELL_SIZES[self.zoom_level] * self.ui_scale), 4)

    def get_cell_origin(self, cell: Cell) -> tuple[int, int]:
        """Return the surface pixel at the top left corner of `cell`."""
        cell_px = self.cell_px
        left, top = (round(self.size[axis] / 2 - (self.centre[axis] + 0.5) * cell_px) for axis in (0, 1))
        return left + cell[0] * cell_px, top + cell[1] * cell_px

    def to_map(self, pixel: Point) -> Point:
        """Convert the surface position `pixel` to fractional cell coordinates."""
        east, south = (self.centre[axis] + (pixel[axis] - self.size[axis] / 2) / self.cell_px for axis in (0, 1))
        return east, south

    def get_visible_cells(self) -> tuple[range, range]:
        """Return the ranges of columns and of rows that cover the surface."""
        west, north = self.to_map((0, 0))
        east, south = self.to_map(self.size)
        return range(math.floor(west), math.ceil(east) + 1), range(math.floor(north), math.ceil(south) + 1)

    def get_edge_direction(self, pixel: Point) -> Cell:
        """Return the direction, -1, 0 or 1 on each axis, of the map area's edges that `pixel` lies beyond."""
        east = _get_margin_sign(pixel[0], self.size[0], HORIZONTAL_MARGIN * self.ui_scale)
        south = _get_margin_sign(pixel[1], self.size[1], (SCREEN_MARGIN + BAR_HEIGHT) * self.ui_scale)
        return east, south

    def pan_by(self, east: float, south: float) -> MapViewport:
        """Return a viewport whose centre is moved by these numbers of cells, clamped to the map."""
        target = self.centre[0] + east, self.centre[1] + south
        x, y = (min(max(coordinate, -MAX_CELL_COORDINATE), MAX_CELL_COORDINATE) for coordinate in target)
        return self._replace(centre=(x, y))

    def zoom_by(self, steps: int, anchor_pixel: Point | None = None) -> MapViewport:
        """Return a viewport zoomed in by `steps` levels about `anchor_pixel`, or by default about the centre."""
        viewport = self._replace(zoom_level=min(max(self.zoom_level + steps, 0), len(CELL_SIZES) - 1))
        if anchor_pixel is None:
            return viewport
        old_anchor = self.to_map(anchor_pixel)
        new_anchor = viewport.to_map(anchor_pixel)
        return viewport.pan_by(old_anchor[0] - new_anchor[0], old_anchor[1] - new_anchor[1])

    def pan_to_cell(self, cell: Cell) -> MapViewport:
        """Return a viewport panned just enough to bring `cell` clear of the surface's edges and the toolbars."""
        max_east, max_south = self._get_half_extent()
        east = cell[0] - self.centre[0]
        south = cell[1] - self.centre[1]
        excess_east = east - min(max(east, -max_east), max_east)
        excess_south = south - min(max(south, -max_south), max_south)
        return self.pan_by(excess_east, excess_south)

    def fit_to_cells(self, cells: Sequence[Cell]) -> MapViewport:
        """Return a viewport centred on `cells`, zoomed out from the default level until they all fit."""
        xs, zs = zip(*cells or [(0, 0)], strict=True)
        centre = (min(xs) + max(xs)) / 2, (min(zs) + max(zs)) / 2
        viewport = self._replace(centre=centre, zoom_level=DEFAULT_ZOOM_LEVEL)
        while viewport.zoom_level:
            max_east, max_south = viewport._get_half_extent()
            if max(xs) - min(xs) <= 2 * max_east and max(zs) - min(zs) <= 2 * max_south:
                break
            viewport = viewport.zoom_by(-1)
        return viewport

    def _get_half_extent(self) -> Point:
        """Return how far from the centre, in cells horizontally and vertically, a cell is still fully visible."""
        half_width_px = self.size[0] / 2 - HORIZONTAL_MARGIN * self.ui_scale
        half_height_px = self.size[1] / 2 - VERTICAL_MARGIN * self.ui_scale
        return half_width_px / self.cell_px - 0.5, half_height_px / self.cell_px - 0.5


def _get_margin_sign(position: float, length: int, margin: float) -> int:
    """Return -1 if `position` is below `margin`, 1 if it is above `length - margin`, and otherwise 0."""
    if position < margin:
        return -1
    return 1 if position > length - margin else 0
