"""Charts where drivers gave each reason: one heatmap per reason, on a circuit, a town or the unrolled highway."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pygame

from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import GOLD, PALE, PANEL_COLOUR, SLATE
from arcade_racer.gfx.svg import WHITE, mix_colours
from arcade_racer.hud.maps import MapTransform, render_circuit_map, render_town_map
from arcade_racer.road.circuit.circuit import Circuit
from arcade_racer.road.highway.highway import Highway
from arcade_racer.road.stored_track import Road
from arcade_racer.road.town.town import Town

WIDTH = 1280
LEFT_MARGIN = 210
RIGHT_MARGIN = 40
TOP_MARGIN = 104
BOTTOM_MARGIN = 20
PLOT_WIDTH = WIDTH - LEFT_MARGIN - RIGHT_MARGIN
ROW_HEIGHT = 66
ROAD_HEIGHT = 56
LOW_COUNT_COLOUR = (176, 96, 64)
MAX_REASONS = 40
CIRCUIT_MAP_SIZE = (426, 280)
TOWN_MAP_SIZE = (426, 380)
HEADING = "WHY DRIVERS CHOSE THEIR SPEED, AND WHERE"
MAX_AXIS_LABELS = 12

CellCounts = Mapping[tuple[int, int], int]  # by cell index along the road, and `u` in whole metres


class ReasonCounts(NamedTuple):
    """The data of one chart."""

    all_counts: Mapping[str, CellCounts]  # by reason
    charted_counts: Mapping[str, CellCounts]  # of the first MAX_REASONS reasons, in the chart's order
    cell_length: float  # metres
    totals: Mapping[str, int]  # car-ticks by reason


def render_reason_chart(
    road: Road, counts_by_reason: Mapping[str, CellCounts], cell_length: float, totals: Mapping[str, int]
) -> pygame.Surface:
    """Render a heatmap of the road for each reason in `totals`, which holds its count of car-ticks.

    `cell_length` is the length in metres of a cell of `counts_by_reason`.
    """
    charted_counts = {reason: counts_by_reason.get(reason, {}) for reason in list(totals)[:MAX_REASONS]}
    return _CHART_RENDERERS[type(road)](road, ReasonCounts(counts_by_reason, charted_counts, cell_length, totals))


def _render_highway_chart(road: Highway, reason_counts: ReasonCounts) -> pygame.Surface:
    """Render one row per reason, in which the driven part of `road` is unrolled from left to right."""
    counts_by_reason, reasons, cell_length, totals = reason_counts
    surface = pygame.Surface((WIDTH, TOP_MARGIN + ROW_HEIGHT * len(reasons) + BOTTOM_MARGIN), depth=32)
    surface.fill(PANEL_COLOUR)
    canvas = UiCanvas(surface, zoom=1.0)
    canvas.draw_text(HEADING, 20, 32, 30)
    legend = "The road runs left to right. Brighter is more often."
    canvas.draw_text(legend, WIDTH - RIGHT_MARGIN, 34, 17, PALE, "midright")
    cell_indices = [cell_index for counts in counts_by_reason.values() for cell_index, _ in counts]
    start_s = min(cell_indices) * cell_length
    end_s = (max(cell_indices) + 1) * cell_length
    s_scale = PLOT_WIDTH / (end_s - start_s)  # pixels per metre
    edges = [road.get_edges(start_s + x / s_scale) for x in range(PLOT_WIDTH)]
    barriers = [road.get_barriers(start_s + x / s_scale) for x in range(PLOT_WIDTH)]
    u_scale = ROAD_HEIGHT / 2 / max(max(-right, left) for right, left in barriers)
    cell_size = math.ceil(cell_length * s_scale), math.ceil(1.5 * u_scale)
    _draw_distance_axis(canvas, start_s, end_s, s_scale)
    for row, reason in enumerate(reasons):
        centre_y = TOP_MARGIN + ROW_HEIGHT * (row + 0.5)
        canvas.draw_text(reason, 20, centre_y - 10, 22)
        canvas.draw_text(f"{totals[reason]:,} car-ticks", 20, centre_y + 14, 15, PALE)
        for x, (right, left) in enumerate(edges):
            surface.fill(SLATE, (LEFT_MARGIN + x, round(centre_y - left * u_scale), 1, round((left - right) * u_scale)))
        counts = counts_by_reason.get(reason, {})
        max_count = max(counts.values(), default=1)
        surface.set_clip((0, centre_y - ROW_HEIGHT / 2, WIDTH, ROW_HEIGHT))  # wrecks travel far off the road
        for (cell_index, u), count in sorted(counts.items(), key=lambda item: item[1]):
            corner = LEFT_MARGIN + (cell_index * cell_length - start_s) * s_scale, centre_y - (u + 0.75) * u_scale
            surface.fill(mix_colours(LOW_COUNT_COLOUR, GOLD, math.sqrt(count / max_count)), (corner, cell_size))
        surface.set_clip(None)
    return surface


def _render_circuit_chart(circuit: Circuit, reason_counts: ReasonCounts) -> pygame.Surface:
    """Return a chart of `reason_counts` as a grid of maps of `circuit`."""
    road_map, transform = render_circuit_map(circuit, CIRCUIT_MAP_SIZE, 8, SLATE)
    return _render_map_grid(circuit, road_map, transform, reason_counts)


def _render_town_chart(town: Town, reason_counts: ReasonCounts) -> pygame.Surface:
    """Return a chart of `reason_counts` as a grid of maps of `town`."""
    road_map, transform = render_town_map(town, TOWN_MAP_SIZE, 5, SLATE)
    return _render_map_grid(town, road_map, transform, reason_counts)


def _render_map_grid(
    road: Road, road_map: pygame.Surface, transform: MapTransform, reason_counts: ReasonCounts
) -> pygame.Surface:
    """Render a grid with one copy of `road_map` per reason, each dotted by that reason's counts."""
    _, counts_by_reason, cell_length, totals = reason_counts
    width, height = road_map.size
    column_count = WIDTH // width
    row_count = math.ceil(len(counts_by_reason) / column_count)
    surface = pygame.Surface((WIDTH, TOP_MARGIN + (height + ROW_HEIGHT) * row_count), depth=32)
    surface.fill(PANEL_COLOUR)
    canvas = UiCanvas(surface, zoom=1.0)
    canvas.draw_text(HEADING, 20, 32, 30)
    canvas.draw_text("Brighter is more often.", WIDTH - RIGHT_MARGIN, 34, 17, PALE, "midright")
    for index, (reason, counts) in enumerate(counts_by_reason.items()):
        row, column = divmod(index, column_count)
        left = column * width
        top = TOP_MARGIN + row * (height + ROW_HEIGHT)
        canvas.draw_text(reason, left + 20, top - 14, 22)
        canvas.draw_text(f"{totals[reason]:,} car-ticks", left + width - 20, top - 12, 15, PALE, "midright")
        surface.blit(road_map, (left, top))
        max_count = max(counts.values(), default=1)
        for (cell_index, u), count in sorted(counts.items(), key=lambda item: item[1]):
            x, y = transform.to_pixels(*road.path.to_world((cell_index + 0.5) * cell_length, u))
            brightness = round(math.sqrt(count / max_count), 1)
            canvas.draw_disc(left + x, top + y, 2, mix_colours(LOW_COUNT_COLOUR, GOLD, brightness))
    return surface


def _draw_distance_axis(canvas: UiCanvas, start_s: float, end_s: float, pixels_per_metre: float) -> None:
    """Draw kilometre labels and vertical grid lines at round distances from `start_s` to `end_s`."""
    round_steps_m = (digit * 10**power for power in range(1, 9) for digit in (1, 2, 5))
    step_m = next(step for step in round_steps_m if (end_s - start_s) / step <= MAX_AXIS_LABELS)
    line_colour = mix_colours(PANEL_COLOUR, WHITE, 0.12)
    for s in range(math.ceil(start_s / step_m) * step_m, math.ceil(end_s), step_m):
        x = LEFT_MARGIN + (s - start_s) * pixels_per_metre
        canvas.draw_text(f"{s / 1000:g} km", x, TOP_MARGIN - 22, 15, PALE, "center")
        canvas.surface.fill(line_colour, (x, TOP_MARGIN - 8, 1, canvas.surface.height - TOP_MARGIN))


_CHART_RENDERERS: dict[type[Road], Callable[[Any, ReasonCounts], pygame.Surface]] = {
    Highway: _render_highway_chart,
    Circuit: _render_circuit_chart,
    Town: _render_town_chart,
}
