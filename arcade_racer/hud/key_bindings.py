"""Draws hints that show which keys or buttons perform each action, as a card or a strip."""

from collections.abc import Sequence
from typing import Literal

import pygame

from arcade_racer.gfx.canvas import MARGIN, UiCanvas
from arcade_racer.gfx.palette import GOLD, SLATE
from arcade_racer.gfx.viewport import DESIGN_HEIGHT_PX, split_screen
from arcade_racer.hud.layout import MENU_LEFT

MIN_CARD_WIDTH = 310
ROW_HEIGHT = 29
# The position of a card beside the HUD: between the minimap and the speed panel.
HUD_CARD_RIGHT_MARGIN = 18
HUD_CARD_TOP = 380
CORNER_PANEL_WIDTH = 296
MIN_STRIP_WIDTH = 440
SPEEDOMETER_CLEARANCE = 148
CAR_CLEARANCE = 70
PLAYER_CARD_SCALE = 0.7
MIN_STRIP_SCALE = 0.7  # a strip that would shrink further is split into two rows

KeyHints = Sequence[tuple[str, Sequence[str]]]  # each action's label, with the labels of its keys
CardAnchor = Literal["right", "beside the HUD"]


def draw_key_card(surface: pygame.Surface, hints: KeyHints, anchor: CardAnchor = "right") -> None:
    """Draw a card with one row per hint at the right of `surface`, scaled down if it is too tall."""
    canvas = UiCanvas(surface)
    _, full_height = _measure_card(canvas, hints)
    canvas = UiCanvas(surface, canvas.zoom * min((canvas.height - 2 * MARGIN) / full_height, 1.0))
    width, height = _measure_card(canvas, hints)
    if anchor == "right":
        _draw_card(canvas, hints, canvas.width - MENU_LEFT - width, (canvas.height - height) / 2)
    else:
        _draw_card(canvas, hints, canvas.width - HUD_CARD_RIGHT_MARGIN - width, HUD_CARD_TOP)


def draw_player_key_cards(surface: pygame.Surface, hints_by_player: Sequence[KeyHints]) -> None:
    """Draw each player's card of key hints in their area of the split screen."""
    player_count = len(hints_by_player)
    for hints, area in zip(hints_by_player, split_screen(surface.size, player_count), strict=False):
        canvas = UiCanvas(surface.subsurface(area), surface.height / DESIGN_HEIGHT_PX * PLAYER_CARD_SCALE)
        width, height = _measure_card(canvas, hints)
        x = (canvas.width - width) / 2 if player_count == 2 else canvas.width / 2 - width - CAR_CLEARANCE
        y = max(canvas.height - SPEEDOMETER_CLEARANCE / PLAYER_CARD_SCALE - height, canvas.height / 3)
        _draw_card(canvas, hints, x, y)


def _measure_card(canvas: UiCanvas, hints: KeyHints) -> tuple[float, float]:
    """Return the width and height of the card for `hints`, in design pixels."""
    width = max(MIN_CARD_WIDTH, *(_measure_hint(canvas, action, keys) + 18 for action, keys in hints))
    return width, ROW_HEIGHT * len(hints) + 20


def _draw_card(canvas: UiCanvas, hints: KeyHints, x: float, y: float) -> None:
    """Draw a card with one row per hint, with its top left corner at (x, y)."""
    width, height = _measure_card(canvas, hints)
    canvas.draw_panel(x, y, width, height, alpha=235)
    for row, (action, keys) in enumerate(hints):
        centre_y = y + 10 + ROW_HEIGHT * (row + 0.5)
        canvas.draw_text(action, x + 16, centre_y, 19)
        draw_key_caps(canvas, keys, x + width - 14, centre_y)


def draw_key_strip(surface: pygame.Surface, hints: KeyHints, hud_scale: float) -> None:
    """Draw `hints` in one or two rows between the HUD's bottom corners, where the followed car never is."""
    canvas = UiCanvas(surface)
    max_width = max(canvas.width - 2 * CORNER_PANEL_WIDTH * hud_scale, MIN_STRIP_WIDTH)
    if max_width >= MIN_STRIP_SCALE * _measure_hint_row(canvas, hints):
        rows = [hints]
    else:
        split_index = len(hints) // 2
        rows = [hints[split_index:], hints[:split_index]]  # from the bottom up
    scale = min(1.0, *(max_width / _measure_hint_row(canvas, row) for row in rows))
    canvas = UiCanvas(surface, canvas.zoom * scale)
    for index, row in enumerate(rows):
        draw_hint_row(canvas, row, canvas.height - MARGIN - 20 - 44 * index)


def draw_hint_row(canvas: UiCanvas, hints: KeyHints, centre_y: float) -> None:
    """Draw `hints` side by side on one panel, centred horizontally."""
    width = _measure_hint_row(canvas, hints)
    x = (canvas.width - width) / 2
    canvas.draw_panel(x, centre_y - 20, width, 40)
    for action, keys in hints:
        canvas.draw_text(action, x + 14, centre_y, 19)
        x += _measure_hint(canvas, action, keys)
        draw_key_caps(canvas, keys, x, centre_y)


def draw_key_caps(canvas: UiCanvas, keys: Sequence[str], right: float, centre_y: float) -> None:
    """Draw each of `keys` as a labelled key cap, in a row that ends at `right`."""
    for key in reversed(keys):
        width = measure_key_cap(canvas, key)
        canvas.draw_panel(right - width, centre_y - 12, width, 25, SLATE, 255)
        canvas.draw_text(key, right - width / 2, centre_y, 15, GOLD, "center")
        right -= width + 5


def _measure_hint_row(canvas: UiCanvas, hints: KeyHints) -> float:
    """Return the width of `hints` side by side, in design pixels."""
    return 12 + sum(_measure_hint(canvas, action, keys) for action, keys in hints)


def _measure_hint(canvas: UiCanvas, action: str, keys: Sequence[str]) -> float:
    """Return the width of an action's label and its key caps, in design pixels."""
    return canvas.measure_text(action, 19) + sum(measure_key_cap(canvas, key) + 5 for key in keys) + 18


def measure_key_cap(canvas: UiCanvas, key: str) -> float:
    """Return the width of the key cap labelled `key`, in design pixels."""
    return max(canvas.measure_text(key, 15) + 16, 28)
