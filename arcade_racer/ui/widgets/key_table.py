"""Draws the table in which keys and buttons are rebound."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from arcade_racer.gfx.canvas import MARGIN, UiCanvas
from arcade_racer.gfx.palette import AMBER, GOLD, PALE, RED, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE
from arcade_racer.ui.widgets.menu import ClickTarget, dim_surface

TABLE_WIDTH = 920
TABLE_TOP = 142
ACTION_COLUMN_WIDTH = 170
ROW_HEIGHT = 40
GROUP_GAP = 12


class KeyCell(NamedTuple):
    label: str
    has_conflict: bool


class KeyTable(NamedTuple):
    """The contents of the key bindings screen."""

    groups: Sequence[tuple[str, int]]  # each group's heading, and its number of columns
    rows: Sequence[tuple[str, Sequence[KeyCell]]]  # each action's label, and its cells
    buttons: Sequence[str]
    selected_index: int  # counts the cells row by row, and then the buttons
    footer: str
    is_warning: bool  # whether the footer is a warning


def draw_key_table(surface: pygame.Surface, table: KeyTable) -> list[ClickTarget]:
    """Draw `table` over the dimmed `surface`, and return a click target for each cell and then each button."""
    dim_surface(surface)
    canvas = UiCanvas(surface)
    left = (canvas.width - TABLE_WIDTH) / 2
    canvas.draw_panel(left, MARGIN, TABLE_WIDTH, canvas.height - 2 * MARGIN, alpha=240)
    canvas.draw_text("KEYS AND BUTTONS", left + 24, MARGIN + 44, 48)
    total_column_count = sum(column_count for _, column_count in table.groups)
    column_width = (TABLE_WIDTH - ACTION_COLUMN_WIDTH - 12 - GROUP_GAP * len(table.groups)) / total_column_count
    column_xs: list[float] = []
    for index, (heading, column_count) in enumerate(table.groups):
        group_x = left + ACTION_COLUMN_WIDTH + column_width * len(column_xs) + GROUP_GAP * index
        canvas.draw_text(heading, group_x + column_width * column_count / 2 - 2, TABLE_TOP - 18, 20, PALE, "center")
        column_xs += [group_x + column_width * column for column in range(column_count)]
    areas: list[pygame.Rect] = []
    for row, (action, cells) in enumerate(table.rows):
        y = TABLE_TOP + ROW_HEIGHT * row
        canvas.draw_text(action, left + 24, y + 19, 21)
        for x, cell in zip(column_xs, cells, strict=True):
            areas.append(
                _draw_cell(canvas, cell, x, y, column_width - 4, is_selected=len(areas) == table.selected_index)
            )
    y = TABLE_TOP + ROW_HEIGHT * len(table.rows) + 14
    for index, label in enumerate(table.buttons):
        x = left + ACTION_COLUMN_WIDTH + 250 * index
        button = KeyCell(label, has_conflict=False)
        areas.append(_draw_cell(canvas, button, x, y, 240, is_selected=len(areas) == table.selected_index))
    size = canvas.fit_font_size(table.footer, 20, TABLE_WIDTH - 40)
    canvas.draw_text(table.footer, canvas.width / 2, y + 76, size, AMBER if table.is_warning else PALE, "center")
    return [ClickTarget(area, index) for index, area in enumerate(areas)]


def _draw_cell(canvas: UiCanvas, cell: KeyCell, x: float, y: float, width: float, *, is_selected: bool) -> pygame.Rect:
    """Draw `cell` with its top left corner at (x, y), and return its area in surface pixels."""
    height = ROW_HEIGHT - 5
    if is_selected:
        background = GOLD
    elif cell.has_conflict:
        background = RED
    else:
        background = SLATE
    canvas.draw_panel(x, y, width, height, background, 255)
    size = canvas.fit_font_size(cell.label, 19, width - 10)
    canvas.draw_text(cell.label, x + width / 2, y + height / 2, size, OUTLINE if is_selected else WHITE, "center")
    if cell.has_conflict:
        canvas.draw_icon("warning", x + width - 6, y + 5, 22)
    return canvas.to_pixel_rect(x, y, width, height)
