"""Converts a town file's buildings, areas, bridges and tunnels to polygons."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.geometry import polyline
from arcade_racer.road.town.layout import Area, Building, LevelRange
from arcade_racer.road.town.town import Town

MIN_BUILDING_AREA_M2 = 4.0
TILE_SIZE_M = 200.0


def make_polygons[Outlined: (Building, Area)](items: Sequence[Outlined]) -> list[tuple[Outlined, shapely.Polygon]]:
    """Return (item, polygon) pairs for `items`. A self-intersecting outline gives several polygons."""
    polygons = np.array([shapely.Polygon(item.outline, item.holes) for item in items], object)
    return _split_polygons(items, shapely.make_valid(polygons), 0.0)


@lru_cache(maxsize=2)
def build_footprints(town: Town) -> list[tuple[Building, shapely.Polygon]]:
    """Return (building, polygon) pairs for the town's buildings, with the drivable area subtracted.

    A street that runs through a building leaves a polygon on each side.
    """
    if not (unclipped := make_polygons(town.layout.buildings)):
        return []
    shapes = np.array([shape for _, shape in unclipped])
    streets = town.geometry.drivable
    touching = np.flatnonzero(shapely.intersects(streets, shapes))
    tiles: dict[tuple[float, float], list[int]] = {}
    for index, (x, y, *_) in zip(touching.tolist(), shapely.bounds(shapes[touching]).tolist(), strict=True):
        tiles.setdefault((x // TILE_SIZE_M, y // TILE_SIZE_M), []).append(index)
    for indices in tiles.values():  # the whole street polygon has too many vertices to subtract from each building
        bounds = shapely.box(*shapely.total_bounds(shapes[indices])).buffer(1, quad_segs=1)
        nearby_streets = shapely.intersection(streets, bounds)
        shapes[indices] = shapely.difference(shapes[indices], nearby_streets)
    return _split_polygons([building for building, _ in unclipped], shapes, MIN_BUILDING_AREA_M2)


def get_level_ranges(town: Town, street_index: int) -> list[LevelRange]:
    """Return the (start, end, level) of a street's bridges and tunnels, in metres from its first stop line.

    A range may extend beyond the ends of the street.
    """
    street = town.streets[street_index]
    if not street.levels:
        return []
    setback = shapely.LineString(street.line).project(shapely.Point(town.centre_lines[street_index][0]))
    return [(start - setback, end - setback, level) for start, end, level in street.levels if level]


def get_junction_level(town: Town, node: str) -> int:
    """Return the level of the junction at `node`: 0 unless all its arms are bridges or all are tunnels."""
    arms = next(junction.arms for junction in town.junctions if junction.name == node)
    levels = [town.streets[arm.street].get_level_at(arm.position) for arm in arms]
    return levels[0] if min(levels) > 0 or max(levels) < 0 else 0


def build_level_shapes(town: Town) -> list[tuple[int, BaseGeometry]]:
    """Return the level and the polygon (asphalt and pavements) of each bridge and tunnel."""
    level_shapes: list[tuple[int, BaseGeometry]] = []
    for index, (street, centre_line) in enumerate(zip(town.streets, town.centre_lines, strict=True)):
        for start, end, level in get_level_ranges(town, index):
            start = max(start, 0.0)
            end = min(end, float(polyline.compute_arc_lengths(centre_line)[-1]))
            if end > start + polyline.SEAM_M:
                part = polyline.resample(centre_line, polyline.SAMPLE_SPACING_M, start, end)
                level_shapes.append((level, polyline.make_strip(part, street.half_width + town.layout.pavement)))
    for junction, area in zip(town.junctions, town.geometry.junction_areas, strict=True):
        has_levels = all(town.streets[arm.street].levels for arm in junction.arms)
        if has_levels and (level := get_junction_level(town, junction.name)):
            level_shapes.append((level, area.buffer(town.layout.pavement, quad_segs=4)))
    return level_shapes


def _split_polygons[Outlined: (Building, Area)](
    items: Sequence[Outlined], shapes: np.ndarray, min_area: float
) -> list[tuple[Outlined, shapely.Polygon]]:
    """Return an (item, polygon) pair for each polygon in `shapes` that is larger than `min_area` m²."""
    parts, item_indices = shapely.get_parts(shapes, return_index=True)
    parts, part_indices = shapely.get_parts(parts, return_index=True)
    is_large_enough = shapely.area(parts) > min_area
    return [
        (items[index], part)
        for index, part in zip(
            item_indices[part_indices][is_large_enough].tolist(), parts[is_large_enough], strict=True
        )
    ]
