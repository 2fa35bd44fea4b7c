"""Bakes the chunks that the cameras are about to reach, most urgent first, for a few milliseconds each frame.

The wall clock decides only how much is baked, never what it looks like.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.render.terrain.bake import PolygonCanvas, bake_area_in_steps
from arcade_racer.render.terrain.chunk import CHUNK_PX, TerrainChunk, expand_to_chunks, iter_chunk_cells
from arcade_racer.render.terrain.coordinates import Cell
from arcade_racer.render.terrain.strip import Steps, Strip

# Kept baked beyond a viewport that follows a road.
AHEAD_PX = 300
ASIDE_PX = 90
MARGIN_M = 24.0  # kept baked on every side of a viewport that may move in any direction
# A camera's full speed.
ROAD_M_PER_FRAME = 0.9
TOWN_M_PER_FRAME = 0.55
SIDEWAYS_SPEED_FRACTION = 0.45  # of full speed, at which a camera may move in any other direction
CAMERA_CUT_M = 6.0  # a longer move in one frame is a cut, which says nothing about the camera's direction
EASING_FRACTION = 0.15
DEFAULT_BUDGET_S = 0.0019  # per frame
MAX_BUDGET_S = 0.004  # still far less than `TerrainRenderer.draw` would take to catch up
CHUNK_BAKE_TIME_S = 0.009  # approximate
REFERENCE_SCALE = 11.5  # pixels per metre; the budgets grow in proportion above this


class CameraLookahead(NamedTuple):
    """The areas that one camera shows now and may show soon, in world pixels."""

    visible_area: pygame.Rect
    prefetch_area: pygame.Rect
    direction: Point  # on screen; its length is the fraction of full speed
    px_per_frame: float  # at full speed

    def estimate_frames_until_visible(self, area: pygame.Rect) -> float:
        """Estimate the minimum number of frames before `area` can become visible."""
        visible_area = self.visible_area
        right, down = self.direction
        gaps = (
            area.left - visible_area.right,
            visible_area.left - area.right,
            area.top - visible_area.bottom,
            visible_area.top - area.bottom,
        )
        speeds = (max(component, SIDEWAYS_SPEED_FRACTION) for component in (right, -right, down, -down))
        return max(gap / speed for gap, speed in zip(gaps, speeds, strict=True)) / self.px_per_frame


class BakeScheduler:
    """Spreads the baking of chunks over frames, ahead of the cameras."""

    def __init__(
        self, find_strips: Callable[[pygame.Rect], Iterable[Strip]], scale: float, cost_factor: float = 1.0
    ) -> None:
        """Create a scheduler. `cost_factor` is this land's baking time, relative to that of a typical land."""
        self._find_strips = find_strips
        self._scale = scale
        self._cost_factor = cost_factor
        self._canvas = PolygonCanvas((CHUNK_PX, CHUNK_PX), is_shared=False)
        self._job: Steps = iter(())
        # The area round each camera that the last search found fully baked. It saves a search in most frames.
        self._baked_areas: list[pygame.Rect] = []
        self._last_centre: complex | None = None
        self._tracked_direction = 0j

    def track_camera(self, visible_area: pygame.Rect) -> None:
        """Update the estimate of the camera's direction from how `visible_area` moved. Call it once a frame.

        The estimate is used where no road gives the direction.
        """
        centre = complex(*visible_area.center) / self._scale
        if self._last_centre is not None and abs(step := centre - self._last_centre) < CAMERA_CUT_M:
            direction = step / max(abs(step), TOWN_M_PER_FRAME)
            self._tracked_direction += (direction - self._tracked_direction) * EASING_FRACTION
        self._last_centre = centre

    def invalidate(self) -> None:
        """Forget which areas were found fully baked. Call it after evicting chunks."""
        self._baked_areas = []

    def predict_lookahead(self, visible_area: pygame.Rect, road_direction: Point | None) -> CameraLookahead:
        """Return the area to prefetch round `visible_area`.

        It extends along `road_direction` (on screen) or, if that is None, on every side and along the tracked
        direction.
        """
        direction = road_direction or (self._tracked_direction.real, self._tracked_direction.imag)
        right, down = direction
        if road_direction:
            prefetch_area = visible_area.union(visible_area.move(right * AHEAD_PX, down * AHEAD_PX))
            prefetch_area.inflate_ip(2 * ASIDE_PX * abs(down), 2 * ASIDE_PX * abs(right))
            return CameraLookahead(visible_area, prefetch_area, direction, ROAD_M_PER_FRAME * self._scale)
        margin = round(MARGIN_M * self._scale)
        ahead = visible_area.move(right * margin / SIDEWAYS_SPEED_FRACTION, down * margin / SIDEWAYS_SPEED_FRACTION)
        prefetch_area = ahead.union(visible_area.inflate(2 * margin, 2 * margin))
        return CameraLookahead(visible_area, prefetch_area, direction, TOWN_M_PER_FRAME * self._scale)

    def bake_pending(
        self, cameras: Sequence[CameraLookahead], get_chunk: Callable[[Cell], TerrainChunk], spare_seconds: float
    ) -> None:
        """Bake the cameras' unbaked chunks, most urgent first, until this frame's time budget is spent.

        `spare_seconds` is the time left in the frame. An unfinished chunk is resumed by the next call.
        """
        start = time.perf_counter()
        if all(any(area.contains(camera.prefetch_area) for area in self._baked_areas) for camera in cameras):
            return
        frames_until_due: dict[Cell, float] = {}
        for camera in cameras:
            for cell in iter_chunk_cells(camera.prefetch_area):
                for part in get_chunk(cell).unbaked:
                    frames = camera.estimate_frames_until_visible(part)
                    frames_until_due[cell] = min(frames, frames_until_due.get(cell, math.inf))
        if not frames_until_due:
            self._baked_areas = [expand_to_chunks(camera.prefetch_area) for camera in cameras]
            return
        deadline = start + self._compute_budget(sorted(frames_until_due.values()), spare_seconds)
        queue = map(get_chunk, sorted(frames_until_due, key=frames_until_due.__getitem__))
        while True:
            for _ in self._job:
                if time.perf_counter() > deadline:
                    return
            if (chunk := next((chunk for chunk in queue if chunk.unbaked), None)) is None:
                return
            strips = self._find_strips(chunk.area)
            self._job = bake_area_in_steps(chunk.area, strips, [chunk], self._scale, self._canvas)

    def _compute_budget(self, frames_until_due: list[float], spare_seconds: float) -> float:
        """Return the seconds to bake in this frame so that each chunk is ready in time.

        `frames_until_due` is ascending, with an entry for each chunk. A late frame does only the work that cannot wait.
        """
        required_s = max(
            chunk_count * CHUNK_BAKE_TIME_S * self._cost_factor / max(frames, 1)
            for chunk_count, frames in enumerate(frames_until_due, start=1)
        )
        budget_factor = max(self._scale / REFERENCE_SCALE, self._cost_factor)
        default_s = DEFAULT_BUDGET_S * budget_factor
        max_s = MAX_BUDGET_S * budget_factor
        affordable_s = min(max(required_s, default_s), spare_seconds)
        return min(max(affordable_s, required_s - default_s), max_s)
