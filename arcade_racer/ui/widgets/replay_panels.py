"""The replay viewer's overlays: the timeline, its buttons, and the followed car's controls and reason."""

import math
from collections.abc import Sequence

import pygame
from msgspec import Struct

from arcade_racer.core.units import TICKS_PER_SECOND
from arcade_racer.geometry.scalar import clamp
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import AMBER, CYAN, GOLD, GREEN, PALE, RED, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour
from arcade_racer.model.events import EventKind
from arcade_racer.model.frame import Frame

TIMELINE_LEFT = 298
TIMELINE_RIGHT_MARGIN = 248
TIMELINE_TOP = 646
TIMELINE_HEIGHT = 56
BAR_INSET = 18
# A colour and a height. A more important event is taller.
MARKER_STYLES: dict[str, tuple[Colour, int]] = {
    EventKind.WAVE: (WHITE, 22),
    EventKind.FINISH: (WHITE, 22),
    EventKind.TRUCK_ENTER: (GREEN, 18),
    EventKind.RECORD: (GOLD, 18),
    EventKind.TAKEDOWN: (GOLD, 15),
    EventKind.PURSUIT_START: (CYAN, 12),
    EventKind.WRECK: (RED, 10),
    EventKind.RECOVERY: (RED, 10),
    EventKind.SPIN_OUT: (AMBER, 8),
    EventKind.CHAIN_LOST: (AMBER, 8),
    EventKind.PASSENGER_DELIVERED: (GOLD, 12),
    EventKind.CAUGHT: (RED, 12),
}
# A run of stages shows these instead, because its hundreds of wrecks would fill the bar.
STAGE_ICONS: dict[str, str] = {
    EventKind.FORK: "fork",
    EventKind.UPGRADE: "spanner",
    EventKind.BOSS_START: "skull",
    EventKind.STAGE: "flag",
    EventKind.VICTORY: "trophy",
}
CONTROLS_PANEL_RECT = (18, 402, 270, 158)
FULL_LOCK_WHEEL_ANGLE = math.radians(200)
SPOKE_VERTICES = ((0, 5), (30, 3), (30, -3), (0, -5))  # radial and tangential offsets


class Timeline(Struct, frozen=True):
    """The playback state that the timeline shows."""

    tick: int
    tick_count: int
    speed: float
    is_paused: bool
    markers: Sequence[tuple[int, str]]  # each event's tick and kind


def draw_replay_buttons(surface: pygame.Surface, buttons: Sequence[tuple[str, str]]) -> list[pygame.Rect]:
    """Draw `buttons`, each a label and its key, in a row above the timeline. Return their areas in surface pixels."""
    canvas = UiCanvas(surface)
    x: float = TIMELINE_LEFT
    y = TIMELINE_TOP - 40
    areas = []
    for label, key in buttons:
        width = canvas.measure_text(label, 18) + canvas.measure_text(key, 16) + 38
        canvas.draw_panel(x, y, width, 34, alpha=235)
        canvas.draw_text(label, x + 14, y + 17, 18)
        canvas.draw_text(key, x + width - 14, y + 17, 16, GOLD, "midright")
        areas.append(canvas.to_pixel_rect(x, y, width, 34))
        x += width + 6
    return areas


def draw_timeline(surface: pygame.Surface, timeline: Timeline) -> None:
    """Draw the seek bar at the bottom, with the time, the playback speed, the event markers and the handle."""
    canvas = UiCanvas(surface)
    left, width = _get_bar_span(canvas)
    last_tick = max(timeline.tick_count - 1, 1)
    text_y = TIMELINE_TOP + 16
    bar_y = TIMELINE_TOP + 40
    canvas.draw_panel(left - BAR_INSET, TIMELINE_TOP, width + 2 * BAR_INSET, TIMELINE_HEIGHT, alpha=235)
    canvas.draw_text(f"{_format_time(timeline.tick)} / {_format_time(timeline.tick_count)}", left, text_y, 18)
    canvas.draw_text(f"tick {timeline.tick}", left + width / 2 + 20, text_y, 15, PALE, "center")
    speed_label = f"PAUSED   {timeline.speed:g}x" if timeline.is_paused else f"{timeline.speed:g}x"
    canvas.draw_text(speed_label, left + width, text_y, 18, GOLD, "midright")
    canvas.draw_bar(left, bar_y - 3, width, 6, timeline.tick / last_tick, PALE)
    markers = {(round(width * tick / last_tick), kind) for tick, kind in timeline.markers if tick <= last_tick}
    if stage_markers := sorted((x, kind) for x, kind in markers if kind in STAGE_ICONS):
        for x, kind in stage_markers:
            canvas.draw_icon(STAGE_ICONS[kind], left + x, bar_y, 20)
    else:
        lines = ((MARKER_STYLES[kind][1], x, MARKER_STYLES[kind][0]) for x, kind in markers if kind in MARKER_STYLES)
        for height, x, colour in sorted(lines):
            surface.fill(colour, canvas.to_pixel_rect(left + x - 1, bar_y - height / 2, 2, height))
    handle_x = left + width * timeline.tick / last_tick
    canvas.draw_disc(handle_x, bar_y, 9, OUTLINE)
    canvas.draw_disc(handle_x, bar_y, 7, WHITE)


def is_on_timeline(surface: pygame.Surface, point: tuple[float, float]) -> bool:
    """Return whether `point`, in surface pixels, is on the timeline's panel or directly below it."""
    canvas = UiCanvas(surface)
    left, width = _get_bar_span(canvas)
    x, y = point[0] / canvas.zoom, point[1] / canvas.zoom
    return y >= TIMELINE_TOP and -BAR_INSET <= x - left <= width + BAR_INSET


def get_timeline_fraction(surface: pygame.Surface, x: float) -> float:
    """Return how far along the seek bar the surface pixel `x` is, clamped from 0 to 1."""
    canvas = UiCanvas(surface)
    left, width = _get_bar_span(canvas)
    return clamp((x / canvas.zoom - left) / width, 0.0, 1.0)


def draw_controls_panel(surface: pygame.Surface, frame: Frame) -> None:
    """Draw the followed car's name, reason, pedals, steering wheel and switches."""
    car = frame.cars[frame.focus_car_id]
    controls = car.controls
    canvas = UiCanvas(surface)
    x, y, width, height = CONTROLS_PANEL_RECT
    canvas.draw_panel(x, y, width, height)
    canvas.draw_text(frame.get_display_name(frame.focus_car_id), x + 16, y + 21, 18, PALE)
    canvas.draw_text(car.reason, x + width - 16, y + 21, 21, GOLD, "midright")
    pedals = ("Throttle", controls.throttle, GREEN), ("Brake", controls.brake, RED)
    for row, (label, travel, colour) in enumerate(pedals):
        canvas.draw_text(label, x + 106, y + 50 + 36 * row, 15, PALE)
        canvas.draw_bar(x + 106, y + 61 + 36 * row, 148, 12, travel, colour)
    _draw_steering_wheel(canvas, x + 54, y + 78, controls.steer)
    switches = ["handbrake", "boost"]
    if car.spawn.gun:
        switches += ["fire", "smoke"]
    is_compact = bool(car.spawn.inventory)
    if is_compact:
        switches.append("special")
    switch_x = x + (8.0 if is_compact else 12.0)
    font_size = 12 if is_compact else 14
    padding = 8 if is_compact else 16
    gap = 3 if is_compact else 5
    for name in switches:
        is_on = getattr(controls, name)
        switch_width = canvas.measure_text(name, font_size) + padding
        canvas.draw_panel(switch_x, y + 124, switch_width, 24, GOLD if is_on else SLATE, 255)
        canvas.draw_text(name, switch_x + switch_width / 2, y + 135, font_size, OUTLINE if is_on else PALE, "center")
        switch_x += switch_width + gap


def _format_time(ticks: int) -> str:
    """Format a duration of `ticks` as minutes, seconds and tenths, such as "1:05.3"."""
    minutes, tenths = divmod(ticks * 10 // TICKS_PER_SECOND, 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _draw_steering_wheel(canvas: UiCanvas, x: float, y: float, steer: float) -> None:
    """Draw a steering wheel centred on (x, y), turned by `steer`, from -1 (right) to 1 (left)."""
    angle = steer * FULL_LOCK_WHEEL_ANGLE
    canvas.draw_disc(x, y, 35, PALE, ring_width=7)
    for spoke_angle in (0.0, math.pi, 1.5 * math.pi):
        dx, dy = math.cos(spoke_angle + angle), -math.sin(spoke_angle + angle)
        vertices = [
            (x + radial * dx - tangential * dy, y + radial * dy + tangential * dx)
            for radial, tangential in SPOKE_VERTICES
        ]
        canvas.draw_polygon(vertices, PALE)
    canvas.draw_disc(x, y, 9, PALE)
    canvas.draw_disc(x - 31.5 * math.sin(angle), y - 31.5 * math.cos(angle), 5, RED)


def _get_bar_span(canvas: UiCanvas) -> tuple[float, float]:
    """Return the left edge and the width of the seek bar, in design pixels."""
    return TIMELINE_LEFT + BAR_INSET, canvas.width - TIMELINE_LEFT - TIMELINE_RIGHT_MARGIN - 2 * BAR_INSET
