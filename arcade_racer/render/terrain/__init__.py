"""Draws everything static: terrain, road, barriers, scenery and the light that falls on them.

`highway`, `circuit` and `town` each divide their land into small `Strip`s. A strip is drawn on a `Sketch` in local
metres and transformed to world pixels as a `ProjectedSketch`. `bake` rasterizes those, `TerrainRenderer` caches the
pixels in square chunks, and `scheduler` bakes the chunks that a camera is about to reach.
"""

from arcade_racer.render.terrain.climate import compute_darkness, get_dust_colour
from arcade_racer.render.terrain.terrain import TerrainRenderer

__all__ = ["TerrainRenderer", "compute_darkness", "get_dust_colour"]
