"""Draws a championship's list of races, its points table and its podium."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import pygame

from arcade_racer.core.units import format_ordinal
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import CYAN, GOLD, GREEN, MEDAL_COLOURS, PALE, PANEL_COLOUR, RED, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour, mix_colours
from arcade_racer.hud.layout import CONTENT_LEFT, MENU_LEFT
from arcade_racer.model.cars import CarSpec
from arcade_racer.render.cars import draw_menu_car
from arcade_racer.tracks.circuits import RaceTrack
from arcade_racer.ui.widgets.showroom import draw_circuit_preview

ROW_HEIGHT = 52
PODIUM_STEPS = ((1, 150), (0, 205), (2, 110))  # from the left: the index in the table, and the step's height
PODIUM_FLOOR_Y = 660
CONFETTI_COUNT = 90
CONFETTI_COLOURS = (GOLD, RED, CYAN, GREEN, WHITE)


class CupTableRow(NamedTuple):
    """One driver in a championship's points table."""

    name: str
    description: str
    spec: CarSpec
    paint: Colour
    points: int
    points_gained: int  # in the last race
    is_player: bool


def draw_cup_table(
    surface: pygame.Surface, tracks: Sequence[RaceTrack], player_ranks: Sequence[int], table: Sequence[CupTableRow]
) -> None:
    """Draw a thumbnail of each of `tracks` above the points table. `player_ranks` has one result per finished race."""
    canvas = UiCanvas(surface)
    width = canvas.width - CONTENT_LEFT - MENU_LEFT
    canvas.draw_panel(CONTENT_LEFT, 30, width, 204, alpha=240)
    spacing = (width - 22) / len(tracks)
    for index, track in enumerate(tracks):
        x = CONTENT_LEFT + 16 + spacing * index
        result = ""
        if index < len(player_ranks):
            result = format_ordinal(player_ranks[index])
        elif index == len(player_ranks):
            result = "Next"
            canvas.draw_panel(x - 4, 42, spacing - 2, 128, GOLD, 255)
        draw_circuit_preview(canvas, track.circuit, (x, 46, spacing - 10, 120), thickness=4.5)
        centre_x = x + spacing / 2 - 5
        canvas.draw_text(track.name, centre_x, 186, canvas.fit_font_size(track.name, 18, spacing - 8), WHITE, "center")
        canvas.draw_text(result, centre_x, 212, 22, GOLD, "center")
    canvas.draw_panel(CONTENT_LEFT, 246, width, ROW_HEIGHT * len(table) + 28, alpha=240)
    for index, row in enumerate(table):
        rank = index + 1 if player_ranks else None
        _draw_table_row(canvas, row, rank, 260 + ROW_HEIGHT * (index + 0.5), width)


def draw_podium(surface: pygame.Surface, table: Sequence[CupTableRow], elapsed_s: float) -> None:
    """Draw the top three of `table` on a podium, animated by `elapsed_s`, with confetti if a player is among them."""
    canvas = UiCanvas(surface)
    width = canvas.width - CONTENT_LEFT - MENU_LEFT
    canvas.draw_panel(CONTENT_LEFT, 30, width, PODIUM_FLOOR_Y, alpha=240)
    step_width = min((width - 40) / len(PODIUM_STEPS), 220)
    centre_x = CONTENT_LEFT + width / 2
    ray_length = 0.47 * min(width, 560)
    for ray_degrees in range(0, 360, 30):
        angles = (math.radians(ray_degrees + 6 * elapsed_s + edge_degrees) for edge_degrees in (0, 15))
        tips = [(centre_x + ray_length * math.cos(angle), 310 + ray_length * math.sin(angle)) for angle in angles]
        canvas.draw_polygon([(centre_x, 310), *tips], mix_colours(PANEL_COLOUR, GOLD, 0.12))
    for column, (index, height) in enumerate(PODIUM_STEPS):
        driver = table[index]
        x = centre_x + step_width * (column - 1)
        left = x - step_width / 2 + 3
        top = PODIUM_FLOOR_Y - height
        canvas.draw_panel(left, top, step_width - 6, height + 14, mix_colours(MEDAL_COLOURS[index], OUTLINE, 0.3), 255)
        canvas.draw_panel(left, top, step_width - 6, 24, MEDAL_COLOURS[index], 255)
        canvas.draw_text(driver.name, x, top + 54, 36, WHITE, "center", outlined=True)
        canvas.draw_text(f"{driver.points} points", x, top + 92, 22, OUTLINE, "center")
        draw_menu_car(canvas, driver.spec, driver.paint, x, top - 0.19 * step_width, pixels_per_metre=step_width / 5.6)
        trophy_size = step_width * (0.85 if index == 0 else 0.55)
        bob = 5 * math.sin(2 * elapsed_s + index)
        _draw_trophy(canvas, index, x, top - 0.44 * step_width - trophy_size / 2 + bob, trophy_size)
    if any(driver.is_player for driver in table[: len(PODIUM_STEPS)]):
        _draw_confetti(canvas, width, elapsed_s)


def _draw_trophy(canvas: UiCanvas, medal_index: int, x: float, y: float, size: float) -> None:
    """Draw a numbered cup centred on (x, y); `medal_index` 0 is gold."""
    canvas.draw_icon("cup", x, y, size, MEDAL_COLOURS[medal_index])
    canvas.draw_text(str(medal_index + 1), x, y - 0.18 * size, 0.42 * size, OUTLINE, "center")


def _draw_table_row(canvas: UiCanvas, row: CupTableRow, rank: int | None, y: float, width: float) -> None:
    """Draw one driver's row, centred on `y`. `rank` counts from 1, and is None before the first race."""
    left = CONTENT_LEFT
    right = CONTENT_LEFT + width
    if row.is_player:
        canvas.draw_panel(left + 8, y - ROW_HEIGHT / 2, width - 16, ROW_HEIGHT, SLATE, 255)
    colour = GOLD if row.is_player else WHITE
    rank_label = "" if rank is None else format_ordinal(rank)
    canvas.draw_text(rank_label, left + 20, y, 24, GOLD if row.is_player else PALE)
    draw_menu_car(canvas, row.spec, row.paint, left + 112, y, pixels_per_metre=14)
    canvas.draw_text(row.name, left + 160, y - 10, 23, colour)
    canvas.draw_text(row.description, left + 160, y + 13, canvas.fit_font_size(row.description, 16, width - 270), PALE)
    if row.points_gained:
        canvas.draw_text(f"+{row.points_gained}", right - 72, y, 19, CYAN, "midright")
    canvas.draw_text(str(row.points), right - 22, y, 30, colour, "midright")


def _draw_confetti(canvas: UiCanvas, width: float, elapsed_s: float) -> None:
    """Draw falling confetti over the podium's panel, as a deterministic function of `elapsed_s`."""
    rng = Random(0)
    for index in range(CONFETTI_COUNT):
        phase = rng.uniform(0, math.tau)
        fall_speed = rng.uniform(70, 150)
        x = CONTENT_LEFT + 30 + rng.random() * (width - 60) + 14 * math.sin(1.7 * elapsed_s + phase)
        y = 40 + (rng.random() * PODIUM_FLOOR_Y + fall_speed * elapsed_s) % (PODIUM_FLOOR_Y - 20)
        dx, dy = 6 * math.cos(4 * elapsed_s + phase), 4 * math.sin(3 * elapsed_s + phase)
        corners = [(x - dx, y - dy - 2), (x + dx, y + dy - 2), (x + dx, y + dy + 3), (x - dx, y - dy + 3)]
        canvas.draw_polygon(corners, CONFETTI_COLOURS[index % len(CONFETTI_COLOURS)])
