"""Charts where one lap gains and loses time on another, as a map and a plot, for the results screen or a file."""

import numpy as np
import pygame

from arcade_racer.core.units import format_lap_time
from arcade_racer.geometry.vector import Floats
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import CYAN, PALE, PANEL_COLOUR, RED, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour, downsample, mix_colours
from arcade_racer.hud.maps import render_circuit_map, stroke_polyline
from arcade_racer.road.circuit.circuit import Circuit

CHART_SIZE = (1280, 720)
GAIN_COLOUR = CYAN
LOSS_COLOUR = RED
SMOOTHING_WINDOW_ROWS = 5
SECTION_FRACTION = 0.1  # of the lap; the largest gain and loss are measured over a section this long
MIN_GAP_S = 0.05
MAP_TOP = 116
LEGEND_Y = 664

LapLabel = tuple[str, int]  # a name, and the lap time in hundredths of a second


def render_gap_chart(circuit: Circuit, delta: Floats, first: LapLabel, second: LapLabel) -> pygame.Surface:
    """Return the chart that `draw_gap_chart` draws, on a new surface of `CHART_SIZE`."""
    canvas = UiCanvas(pygame.Surface(CHART_SIZE, depth=32))
    canvas.surface.fill(PANEL_COLOUR)
    draw_gap_chart(canvas, (40, 1200), circuit, delta, first, second)
    return canvas.surface


def draw_gap_chart(
    canvas: UiCanvas, column: tuple[float, float], circuit: Circuit, delta: Floats, first: LapLabel, second: LapLabel
) -> None:
    """Draw a map and a plot of where the `second` lap gains and loses time on the `first`.

    `column` is the chart's left edge and width. Each row of `delta` is an `s` and the gap there, in seconds.
    """
    left, width = column
    gaps = delta[:, 1]
    canvas.draw_panel(left, 30, width, 660, alpha=240)
    headings = (second[0], second[1], 62, 30, WHITE), (f"against {first[0]}", first[1], 96, 20, PALE)
    for text, lap_time, y, size, colour in headings:
        canvas.draw_text(text, left + 22, y, canvas.fit_font_size(text, size, width - 180), colour)
        canvas.draw_text(format_lap_time(lap_time), left + width - 22, y, size, colour, "midright")

    colours = _compute_segment_colours(gaps)
    map_size = canvas.to_pixels(width - 32, 330)
    circuit_map, transform = render_circuit_map(circuit, map_size, 9 * canvas.zoom, SLATE)
    supersampled = pygame.Surface((2 * map_size[0], 2 * map_size[1]), pygame.SRCALPHA)
    supersampled.fill((*OUTLINE, 0))
    map_points = [transform.to_pixels(*circuit.path.to_world(s)) for s in delta[:, 0].tolist()]
    for row, colour in enumerate(colours[1:-1], start=1):
        stroke_polyline(supersampled, map_points[row : row + 2], 7 * canvas.zoom, colour)
    map_corner = canvas.to_pixels(left + 16, MAP_TOP)
    canvas.surface.fblits([(circuit_map, map_corner), (downsample(supersampled), map_corner)])
    plot_points = _draw_gap_plot(canvas, left + 76, width - 100, gaps, colours)

    section_rows = max(round(len(gaps) * SECTION_FRACTION), 1)
    changes = gaps[section_rows:] - gaps[:-section_rows]
    extremes = (
        (int(changes.argmin()), -1, "-", "gained", GAIN_COLOUR),
        (int(changes.argmax()), 1, "+", "lost", LOSS_COLOUR),
    )
    for index, (start_row, sign, symbol, verb, colour) in enumerate(extremes):
        if changes[start_row] * sign >= MIN_GAP_S:
            row = start_row + section_rows // 2
            legend_x = left + 36 + index * width / 2
            map_position = left + 16 + map_points[row][0] / canvas.zoom, MAP_TOP + map_points[row][1] / canvas.zoom
            for marker_x, marker_y in (map_position, plot_points[row], (legend_x, LEGEND_Y)):
                canvas.draw_disc(marker_x, marker_y, 15, OUTLINE)
                canvas.draw_disc(marker_x, marker_y, 13, colour)
                canvas.draw_text(symbol, marker_x, marker_y - 1, 24, OUTLINE, "center")
            canvas.draw_text(f"Most {verb}: {abs(changes[start_row]):.2f} s", legend_x + 22, LEGEND_Y, 20, colour)


def _compute_segment_colours(gaps: Floats) -> list[Colour]:
    """Return a colour for each interval between `gaps`, which shows how fast time is gained or lost there."""
    kernel = np.ones(SMOOTHING_WINDOW_ROWS) / SMOOTHING_WINDOW_ROWS
    slopes = np.convolve(np.diff(gaps), kernel)[SMOOTHING_WINDOW_ROWS // 2 :][: len(gaps) - 1]
    relative_slopes = slopes / max(np.percentile(np.abs(slopes), 85), MIN_GAP_S / 20)
    return [
        mix_colours(PALE, LOSS_COLOUR if slope > 0 else GAIN_COLOUR, min(abs(slope), 1.0))
        for slope in relative_slopes.tolist()
    ]


def _draw_gap_plot(
    canvas: UiCanvas, left: float, width: float, gaps: Floats, colours: list[Colour]
) -> list[tuple[float, float]]:
    """Plot `gaps` from the start to the finish, with a lead upwards, and return the position of each point."""
    top = 468
    height = 150
    min_gap = min(float(gaps.min()), -MIN_GAP_S)
    max_gap = max(float(gaps.max()), MIN_GAP_S)
    xs = np.linspace(left, left + width, len(gaps))
    ys = top + (gaps - min_gap) / (max_gap - min_gap) * height
    points = list(zip(xs.tolist(), ys.tolist(), strict=True))
    zero_y = top - min_gap / (max_gap - min_gap) * height
    for (x, y), (next_x, next_y), colour in zip(points, points[1:], colours, strict=False):
        canvas.draw_polygon([(x, zero_y), (x, y), (next_x, next_y), (next_x, zero_y)], SLATE)
        canvas.draw_polygon([(x, y - 2), (next_x, next_y - 2), (next_x, next_y + 2), (x, y + 2)], colour)
    canvas.surface.fill(PALE, canvas.to_pixel_rect(left, zero_y, width, 1))
    for label, gap_s, y in (("Ahead", min_gap, top + 8), ("Behind", max_gap, top + height - 26)):
        canvas.draw_text(label, left - 8, y, 15, PALE, "midright")
        canvas.draw_text(f"{abs(gap_s):.2f} s", left - 8, y + 17, 15, WHITE, "midright")
    canvas.draw_text("Start", left, top + height + 14, 15, PALE)
    canvas.draw_text("Finish", left + width, top + height + 14, 15, PALE, "midright")
    return points
