"""The charts of `track check`: a circuit or town as it will be driven, or an invalid track with its errors marked."""

import textwrap
from collections.abc import Sequence

import pygame

from arcade_racer.core.units import format_count
from arcade_racer.geometry.vector import Floats, Point
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import AMBER, PALE, PANEL_COLOUR, RED, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, downsample
from arcade_racer.hud.maps import MapTransform, render_circuit_map, render_streets, render_town_map, stroke_polyline
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.circuits import RaceTrack
from arcade_racer.tracks.shaping.outline import ErrorMarker

CHART_SIZE = (1280, 720)
MAP_TOP = 90
MAP_SIZE = (1280, 540)
MAX_ERROR_MARKERS = 60
MESSAGE_LINE_LENGTH = 150
CONTROL_NAMES = {"signals": "Signals", "all-way": "All-way stop"}
MAX_LABELLED_JUNCTIONS = 100


def render_circuit_chart(track: RaceTrack) -> pygame.Surface:
    """Render the map of `track`, with its name, length, bridge count and warnings."""
    subtitle = f"{track.circuit.path.length:,.0f} m"
    if bridge_count := len(track.circuit.find_bridges()):
        subtitle += f", {format_count(bridge_count, 'bridge')}"
    canvas = _create_chart(track.name, subtitle)
    circuit_map, _ = render_circuit_map(track.circuit, MAP_SIZE, 7, PALE)
    canvas.surface.blit(circuit_map, (0, MAP_TOP))
    for row, warning in enumerate(reversed(track.warnings)):
        canvas.draw_text(warning.capitalize(), 24, CHART_SIZE[1] - 16 - 19 * row, 16, AMBER)
    return canvas.surface


def render_town_chart(town: Town, source_streets: Sequence[Floats] = ()) -> pygame.Surface:
    """Render the map of `town`, with its junctions' traffic controls.

    `source_streets` are the lines of the map that it was imported from. They show in red where the town lacks them.
    """
    canvas = _create_chart(town.name, f"{len(town.junctions):,} junctions")
    town_map, transform = render_town_map(town, MAP_SIZE, 2 if source_streets else 4, PALE)
    canvas.surface.blit(town_map, (0, MAP_TOP))
    legend_y = CHART_SIZE[1] - 44
    if source_streets:
        supersampled = pygame.Surface((2 * MAP_SIZE[0], 2 * MAP_SIZE[1]), pygame.SRCALPHA)
        supersampled.fill((*RED, 0))
        for line in source_streets:
            points = [pygame.Vector2(transform.to_pixels(*point)) * 2 for point in line]
            pygame.draw.lines(supersampled, RED, closed=False, points=points, width=2)
        canvas.surface.blit(downsample(supersampled), (0, MAP_TOP))
        canvas.surface.blit(render_streets(town, MAP_SIZE, transform, 2, PALE), (0, MAP_TOP))
        legend = "Red lines: streets of the map that were dropped or moved"
        canvas.draw_text(legend, CHART_SIZE[0] - 24, legend_y, 18, PALE, "midright")
    has_labels = not source_streets and len(town.junctions) <= MAX_LABELLED_JUNCTIONS
    for junction in town.junctions:
        x, y = transform.to_pixels(*junction.position)
        _draw_control_symbol(canvas, x, MAP_TOP + y, junction.control, 0.5 if town.layout.centre else 1.0)
        if has_labels and "/" not in junction.name:
            canvas.draw_text(junction.name, x + 8, MAP_TOP + y - 12, 12, outlined=True)
    for column, (control, name) in enumerate(CONTROL_NAMES.items()):
        _draw_control_symbol(canvas, 32 + 130 * column, legend_y, control)
        canvas.draw_text(name, 48 + 130 * column, legend_y, 18, PALE)
    return canvas.surface


def _draw_control_symbol(canvas: UiCanvas, x: float, y: float, control: str, scale: float = 1.0) -> None:
    """Draw a junction's traffic control at (x, y): a square for signals, a ring for an all-way stop, else nothing."""
    if control == "signals":
        for half_size, colour in ((7 * scale, OUTLINE), (5 * scale, RED)):
            canvas.surface.fill(
                colour, canvas.to_pixel_rect(x - half_size, y - half_size, 2 * half_size, 2 * half_size)
            )
    elif control == "all-way":
        canvas.draw_disc(x, y, 9 * scale, OUTLINE)
        canvas.draw_disc(x, y, 7 * scale, AMBER, ring_width=3 * scale)


def render_error_chart(
    lines: Sequence[Sequence[Point]], markers: Sequence[ErrorMarker], message: str
) -> pygame.Surface:
    """Render the `lines` of an invalid track, with a labelled ring at each of `markers` and `message` underneath."""
    canvas = _create_chart("This track cannot be raced", format_count(len(markers), "fault"))
    all_points = [point for line in lines for point in line] + [position for position, _ in markers]
    transform = MapTransform.fit_points(all_points, MAP_SIZE, margin=50)
    supersampled = pygame.Surface((2 * MAP_SIZE[0], 2 * MAP_SIZE[1]))
    supersampled.fill(SLATE)
    line_width = min(max(10 * transform.scale, 3), 20)
    for line in lines:
        stroke_polyline(supersampled, [transform.to_pixels(*point) for point in line], line_width, PALE)
    canvas.surface.blit(downsample(supersampled), (0, MAP_TOP))
    for row, text in enumerate(textwrap.wrap(message, MESSAGE_LINE_LENGTH, max_lines=4)):
        canvas.draw_text(text, 24, MAP_TOP + MAP_SIZE[1] + 17 + 19 * row, 16, AMBER)
    for index, (position, label) in enumerate(markers[:MAX_ERROR_MARKERS]):
        x, y = transform.to_pixels(*position)
        label_offset = 34 if index % 2 else -34
        canvas.draw_disc(x, MAP_TOP + y, 20, RED, ring_width=4)
        canvas.draw_text(label, x, MAP_TOP + y + label_offset, 20, WHITE, "center", outlined=True)
    return canvas.surface


def _create_chart(title: str, subtitle: str) -> UiCanvas:
    """Return a new chart with its header and an empty map area."""
    canvas = UiCanvas(pygame.Surface(CHART_SIZE, depth=32))
    canvas.surface.fill(PANEL_COLOUR)
    canvas.surface.fill(SLATE, ((0, MAP_TOP), MAP_SIZE))
    canvas.draw_text(title, 24, 46, 40)
    canvas.draw_text(subtitle, CHART_SIZE[0] - 24, 50, 26, PALE, "midright")
    return canvas
