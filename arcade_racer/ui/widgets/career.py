"""Draws the career map, the daily challenge's history, and a challenge's goals before, during and after its run."""

import math
import re
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.canvas import MARGIN, UiCanvas
from arcade_racer.gfx.palette import AMBER, CYAN, GOLD, GREEN, PALE, PANEL_COLOUR, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour, mix_colours
from arcade_racer.gfx.text import wrap_text
from arcade_racer.hud.layout import CONTENT_LEFT, MENU_LEFT
from arcade_racer.hud.results import get_column_beside_menu
from arcade_racer.model.cars import CarSpec
from arcade_racer.render.cars import draw_menu_car
from arcade_racer.road.terrain import Theme
from arcade_racer.ui.widgets.thumbnails import (
    fill_scenery,
    render_road,
    round_corners,
)

MAP_TOP = 30
MAP_HEIGHT = 504
CARD_TOP = 546
STANDALONE_CARD_TOP = 30
CARD_HEIGHT = 144
MAP_ROW_COUNT = 3
MAX_STARS = 3
ROAD_WIDTH = 13
SCENERY_TILE_SIZE = 28
NODE_RADIUS = 19
NODE_WIDTH = 56  # including its stars
SIDE_MARGIN = 58
WINDING_AMPLITUDE = 20
MODE_ICONS = {"highway": "missile", "battle": "skull", "drift": "tyres", "city": "fare", "getaway": "cash"}
LOCKED_COLOUR = (96, 92, 128)
LOCKED_REGION_TINT = (110, 106, 140)
STAR_INTERVAL_S = 0.3
GOAL_FLASH_DURATION_S = 2.0


class MapRegion(NamedTuple):
    """One area of the career map, which holds several challenges."""

    title: str
    theme: Theme
    stars_to_open: int  # 0 once it is unlocked


class MapNode(NamedTuple):
    """One challenge on the career map."""

    mode: str
    star_count: int


class ChallengeCard(NamedTuple):
    title: str
    subtitle: str  # its mode, and any modifier
    description: str
    goals: tuple[tuple[str, bool], ...]  # each goal's text, and whether it is met


def draw_career_map(
    surface: pygame.Surface,
    regions: Sequence[MapRegion],
    nodes: Sequence[MapNode],
    selected_index: int,
    car: tuple[CarSpec, Colour],
) -> list[pygame.Rect]:
    """Draw `nodes` along a road through `regions`, with `car` at the selected one. Return each node's click area."""
    canvas = UiCanvas(surface)
    width = canvas.width - CONTENT_LEFT - MENU_LEFT
    background = _render_map_background(tuple(regions), len(nodes), width, canvas.zoom)
    surface.blit(background, canvas.to_pixels(CONTENT_LEFT, MAP_TOP))
    node_spacing = (width - 2 * SIDE_MARGIN) / (len(nodes) // MAP_ROW_COUNT - 1)
    node_scale = min(node_spacing / NODE_WIDTH, 1.0)  # below 1 in a narrow window
    canvas = UiCanvas(surface, canvas.zoom * node_scale)
    road_points = (_compute_road_point(index, len(nodes), width) for index in range(len(nodes)))
    positions = [((CONTENT_LEFT + x) / node_scale, (MAP_TOP + y) / node_scale) for x, y in road_points]
    nodes_per_region = len(nodes) // len(regions)
    for index, (node, (x, y)) in enumerate(zip(nodes, positions, strict=True)):
        icon = MODE_ICONS.get(node.mode, "flag")
        canvas.draw_disc(x, y, NODE_RADIUS + 3, GOLD if index == selected_index else OUTLINE)
        if regions[index // nodes_per_region].stars_to_open:
            canvas.draw_disc(x, y, NODE_RADIUS, LOCKED_COLOUR)
            canvas.draw_icon(icon, x, y, 18)
            continue
        canvas.draw_disc(x, y, NODE_RADIUS, WHITE if node.star_count else PALE)
        canvas.draw_icon(icon, x, y, 27)
        for star in range(MAX_STARS):
            y_offset = 3 if star == 1 else 0
            _draw_star(canvas, x + 17 * (star - 1), y + NODE_RADIUS + 7 + y_offset, 19, is_lit=star < node.star_count)
    x, y = positions[selected_index]
    canvas.draw_disc(x, y, NODE_RADIUS + 8, GOLD, ring_width=4)
    draw_menu_car(canvas, *car, x, y - NODE_RADIUS - 18, pixels_per_metre=11)
    return [canvas.to_pixel_rect(x - NODE_WIDTH / 2, y - 30, NODE_WIDTH, 68) for x, y in positions]


def draw_challenge_card(surface: pygame.Surface, card: ChallengeCard, *, is_standalone: bool = False) -> None:
    """Draw a challenge's description and goals under the map or, if `is_standalone`, at the top before its start."""
    canvas = UiCanvas(surface)
    if is_standalone:
        width = min(canvas.width - 2 * MARGIN, 790)
        left, top = (canvas.width - width) / 2, STANDALONE_CARD_TOP
    else:
        width = canvas.width - CONTENT_LEFT - MENU_LEFT
        left, top = CONTENT_LEFT, CARD_TOP
    text_width = width * 0.56 - 30
    goals_x = left + width * 0.56
    subtitle = card.subtitle.upper()
    canvas.draw_panel(left, top, width, CARD_HEIGHT, alpha=242)
    canvas.draw_text(subtitle, left + 20, top + 22, canvas.fit_font_size(subtitle, 16, text_width), AMBER)
    canvas.draw_text(card.title, left + 20, top + 52, canvas.fit_font_size(card.title, 34, text_width))
    for row, line in enumerate(wrap_text(canvas, card.description, 17, text_width)[:3]):
        canvas.draw_text(line, left + 20, top + 86 + 20 * row, 17, PALE)
    for row, (goal, is_met) in enumerate(card.goals):
        y = top + 32 + 40 * row
        _draw_star(canvas, goals_x + 16, y, 32, is_lit=is_met)
        size = canvas.fit_font_size(goal, 22, width * 0.44 - 56)
        canvas.draw_text(goal, goals_x + 42, y, size, GOLD if is_met else WHITE)


def draw_goal_list(
    surface: pygame.Surface, card: ChallengeCard, top: float, seconds_since_goal_met: float, seconds_left: float | None
) -> None:
    """Draw a running challenge's goals and any time limit at the right edge, clear of the notices on the left.

    The panel is highlighted briefly after a goal is met.
    """
    canvas = UiCanvas(surface)
    rows = list(card.goals)
    if seconds_left is not None:
        rows.append((f"Event ends in {math.ceil(seconds_left)} s", False))
    # Every digit is measured as a zero, so that the width stays constant as the numbers change.
    width = max(canvas.measure_text(re.sub(r"\d", "0", text), 17) for text, _ in rows) + 48
    left = canvas.width - MARGIN - width
    is_flashing = seconds_since_goal_met < GOAL_FLASH_DURATION_S
    background = mix_colours(PANEL_COLOUR, GOLD, 0.35) if is_flashing else PANEL_COLOUR
    canvas.draw_panel(left, top, width, 10 + 25 * len(rows), background, 215)
    for row, (text, is_met) in enumerate(rows):
        y = top + 17 + 25 * row
        if row < len(card.goals):
            _draw_star(canvas, left + 18, y, 20, is_lit=is_met)
            colour = GOLD if is_met else WHITE
        else:
            canvas.draw_icon("stopwatch", left + 18, y, 20)
            colour = AMBER
        canvas.draw_text(text, left + 35, y, 17, colour)


def draw_challenge_results(
    surface: pygame.Surface,
    card: ChallengeCard,
    previous_goal_indices: Container[int],
    unlock_messages: Sequence[str],
    elapsed_s: float,
) -> None:
    """Draw a finished challenge's stars, goals and `unlock_messages` beside the menu.

    The stars light up one by one as `elapsed_s` grows. `previous_goal_indices` are the goals that earlier attempts met.
    """
    canvas = UiCanvas(surface)
    left, width = get_column_beside_menu(canvas, 560)
    height = 400 + 34 * len(unlock_messages)
    centre_x = left + width / 2
    top = (canvas.height - height) / 2
    met_count = sum(is_met for _, is_met in card.goals)
    canvas.draw_panel(left, top, width, height, alpha=240)
    canvas.draw_text(card.title, centre_x, top + 42, canvas.fit_font_size(card.title, 36, width - 40), WHITE, "center")
    for star in range(MAX_STARS):
        is_lit = star < met_count and elapsed_s >= STAR_INTERVAL_S * star
        lift = 16 if star == 1 else 0
        _draw_star(canvas, centre_x + 124 * (star - 1), top + 150 - lift, 124 if is_lit else 100, is_lit=is_lit)
    for row, (goal, is_met) in enumerate(card.goals):
        y = top + 254 + 46 * row
        was_met = row in previous_goal_indices
        note = ""
        if is_met != was_met:
            note = "new" if is_met else "earlier"
        _draw_star(canvas, left + 42, y, 32, is_lit=is_met or was_met)
        canvas.draw_text(goal, left + 70, y, canvas.fit_font_size(goal, 25, width - 170), GOLD if is_met else PALE)
        canvas.draw_text(note, left + width - 24, y, 18, GREEN if is_met else PALE, "midright")
    for row, message in enumerate(unlock_messages):
        size = canvas.fit_font_size(message, 23, width - 40)
        canvas.draw_text(message, centre_x, top + 396 + 34 * row, size, CYAN, "center")


def draw_daily_history(
    surface: pygame.Surface,
    days: Sequence[tuple[str, int]],
    render_thumbnail: Callable[[tuple[int, int], float], pygame.Surface],
) -> None:
    """Draw a thumbnail of today's track above `days`, each a name and a star count.

    The last of `days` is today. `render_thumbnail` takes the size in pixels and the zoom.
    """
    canvas = UiCanvas(surface)
    width = canvas.width - CONTENT_LEFT - MENU_LEFT
    canvas.draw_panel(CONTENT_LEFT, MAP_TOP, width, MAP_HEIGHT, alpha=240)
    size = canvas.to_pixels(width - 32, MAP_HEIGHT - 130)
    thumbnail = render_thumbnail(size, canvas.zoom)
    surface.blit(thumbnail, canvas.to_pixels(CONTENT_LEFT + 16, MAP_TOP + 16))
    day_width = (width - 32) / len(days)
    star_spacing = min(27, day_width / 3.6)
    y = MAP_TOP + MAP_HEIGHT - 100
    for index, (name, star_count) in enumerate(days):
        x = CONTENT_LEFT + 16 + day_width * (index + 0.5)
        is_today = index == len(days) - 1
        background = mix_colours(SLATE, GOLD, 0.3) if is_today else SLATE
        canvas.draw_panel(x - day_width / 2 + 3, y, day_width - 6, 86, background, 255)
        canvas.draw_text("Today" if is_today else name, x, y + 24, 20, WHITE if is_today else PALE, "center")
        for star in range(MAX_STARS):
            _draw_star(canvas, x + star_spacing * (star - 1), y + 58, 27, is_lit=star < star_count)


def _draw_star(canvas: UiCanvas, x: float, y: float, size: float, *, is_lit: bool) -> None:
    """Draw a star icon at (`x`, `y`), in gold if `is_lit` and in `LOCKED_COLOUR` otherwise."""
    canvas.draw_icon("star", x, y, size, GOLD if is_lit else LOCKED_COLOUR)


def _compute_road_point(node_index: float, node_count: int, map_width: float) -> Point:
    """Return the point of the map's road at a fractional `node_index`, in design pixels from the map's top left.

    The rows alternate in direction, and a half circle joins each to the next.
    """
    nodes_per_row = node_count // MAP_ROW_COUNT
    row_height = MAP_HEIGHT / MAP_ROW_COUNT
    row = min(max(int(node_index // nodes_per_row), 0), MAP_ROW_COUNT - 1)
    column = node_index - row * nodes_per_row
    direction = -1 if row % 2 else 1
    turn_angle = 0.0
    if row < MAP_ROW_COUNT - 1:
        turn_angle = math.pi * max(column - nodes_per_row + 1, 0.0)
        column = min(column, nodes_per_row - 1)
    row_fraction = column / (nodes_per_row - 1)
    x_offset = (row_fraction - 0.5) * (map_width - 2 * SIDE_MARGIN) + 0.7 * SIDE_MARGIN * math.sin(turn_angle)
    winding = WINDING_AMPLITUDE * math.sin(row_fraction * math.pi * (4 - row % 2))
    y = row_height * (row + 0.56 + (1 - math.cos(turn_angle)) / 2) + winding
    return map_width / 2 + direction * x_offset, y


@lru_cache(maxsize=1)
def _render_map_background(
    regions: tuple[MapRegion, ...], node_count: int, width: float, zoom: float
) -> pygame.Surface:
    """Render the career map without its nodes: the road, and each region's scenery and title. Locked ones are dim."""
    canvas = UiCanvas(pygame.Surface((round(width * zoom), round(MAP_HEIGHT * zoom)), pygame.SRCALPHA), zoom)
    node_indices = np.arange(-1, node_count, 0.05).tolist()
    centre_line = [_compute_road_point(node_index, node_count, width) for node_index in node_indices]
    road = render_road(canvas.surface.size, centre_line, ROAD_WIDTH, zoom)
    regions_per_row = len(regions) // MAP_ROW_COUNT
    region_width = width / regions_per_row
    region_height = MAP_HEIGHT / MAP_ROW_COUNT
    layouts = []
    for index, region in enumerate(regions):
        row, column = divmod(index, regions_per_row)
        if row % 2:
            column = regions_per_row - 1 - column
        x, y = region_width * column, region_height * row
        area = canvas.to_pixel_rect(x, y, region_width + 1, region_height + 1).clip(canvas.surface.get_rect())
        road_mask = pygame.mask.from_surface(road.subsurface(area))
        fill_scenery(
            canvas.surface.subsurface(area), road_mask, region.theme, round(SCENERY_TILE_SIZE * zoom), 11 * index
        )
        layouts.append((area, x, y))
    canvas.surface.blit(road)
    for region, (area, x, y) in zip(regions, layouts, strict=True):
        is_locked = region.stars_to_open != 0
        required_stars = str(region.stars_to_open)
        title_width = canvas.measure_text(region.title, 17) + 20
        label_width = title_width
        if is_locked:
            canvas.surface.fill(LOCKED_REGION_TINT, area, pygame.BLEND_RGB_MULT)
            label_width += canvas.measure_text(required_stars, 17) + 26
        pygame.draw.rect(canvas.surface, PANEL_COLOUR, area, max(round(zoom), 1))
        left = x + (region_width - label_width) / 2
        canvas.draw_panel(left, y + 6, label_width, 26)
        canvas.draw_text(region.title, left + 10, y + 19, 17, PALE if is_locked else WHITE)
        if is_locked:
            _draw_star(canvas, left + title_width + 6, y + 19, 18, is_lit=True)
            canvas.draw_text(required_stars, left + title_width + 18, y + 19, 17, GOLD)
    return round_corners(canvas.surface)
