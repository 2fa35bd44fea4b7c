"""Draws the player slots of the multiplayer lobby."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import PALE
from arcade_racer.gfx.svg import WHITE
from arcade_racer.hud.results import get_column_beside_menu
from arcade_racer.model.cars import CarSpec
from arcade_racer.render.cars import draw_menu_car
from arcade_racer.render.paints import PLAYER_PAINT, get_rival_paint

SLOT_HEIGHT = 132
SLOT_GAP = 14


class LobbyPlayer(NamedTuple):
    name: str
    device: str
    car_name: str
    spec: CarSpec
    hint: str


def draw_lobby(surface: pygame.Surface, players: Sequence[LobbyPlayer], slot_count: int, invitation: str) -> None:
    """Draw `slot_count` slots beside the menu, filled with `players`. The first empty slot shows `invitation`."""
    canvas = UiCanvas(surface)
    left, width = get_column_beside_menu(canvas)
    spacing = SLOT_HEIGHT + SLOT_GAP
    for index in range(slot_count):
        top = (canvas.height + SLOT_GAP - slot_count * spacing) / 2 + index * spacing
        canvas.draw_panel(left, top, width, SLOT_HEIGHT, alpha=235 if index <= len(players) else 150)
        if index >= len(players):
            text = invitation if index == len(players) else f"P{index + 1}"
            size = canvas.fit_font_size(text, 28, width - 40)
            canvas.draw_text(text, left + width / 2, top + SLOT_HEIGHT / 2, size, PALE, "center")
            continue
        player = players[index]
        paint = get_rival_paint(index) if index else PLAYER_PAINT
        canvas.draw_panel(left + 10, top + 12, 8, SLOT_HEIGHT - 24, paint, 255)
        canvas.draw_text(player.name, left + 34, top + 36, 42, WHITE)
        canvas.draw_text(f"{player.device}, {player.car_name}", left + 34, top + 76, 21, WHITE)
        canvas.draw_text(player.hint, left + 34, top + 107, canvas.fit_font_size(player.hint, 17, width - 50), PALE)
        draw_menu_car(canvas, player.spec, paint, left + width - 90, top + 48, pixels_per_metre=26)
