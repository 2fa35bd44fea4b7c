"""Draws menus, messages and the progress dialog over a run, and reports their clickable areas."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from arcade_racer.gfx.canvas import MARGIN, UiCanvas
from arcade_racer.gfx.palette import AMBER, GOLD, PALE, PANEL_COLOUR, RED
from arcade_racer.gfx.svg import OUTLINE, WHITE
from arcade_racer.gfx.text import wrap_text
from arcade_racer.hud.layout import MENU_LEFT, MENU_WIDTH
from arcade_racer.ui.widgets.list_rows import ListRow

PADDING = 28
MAX_ROW_HEIGHT = 46
FACT_HEIGHT = 32
HIGHLIGHT_HEIGHT = 44
FOOTER_LINE_HEIGHT = 20
ARROW_WIDTH = 24
TAB_STOPS_FROM_RIGHT = (0, 136, 200, 376)  # for the columns of a value that contains tabs
MESSAGE_TOP = 14
MAX_MESSAGE_LINES = 4
DIM_TINT = (150, 146, 176)


class MenuRow(NamedTuple):
    label: str
    value: str = ""
    is_adjustable: bool = False  # draws arrows around the value


class ClickTarget(NamedTuple):
    """An area, in surface pixels, on which a click activates a row. A `step` of -1 selects its previous value."""

    area: pygame.Rect
    row_index: int
    step: int = 1


class MenuPage(NamedTuple):
    """Everything on a menu's panel except its rows."""

    heading: str
    facts: Sequence[tuple[str, str]] = ()  # labels and values, above the rows
    highlight: str = ""  # a line with a trophy, above the facts
    footer: str = ""
    has_logo: bool = False
    width: int = MENU_WIDTH


def dim_surface(surface: pygame.Surface) -> None:
    """Darken all of `surface`, as the background of a menu."""
    surface.fill(DIM_TINT, special_flags=pygame.BLEND_RGB_MULT)


def draw_menu(
    surface: pygame.Surface, page: MenuPage, rows: Sequence[MenuRow], selected_index: int
) -> list[ClickTarget]:
    """Draw a menu on the left, where the road stays in view, and return the click targets of its rows."""
    if not page.has_logo:
        dim_surface(surface)
    canvas = UiCanvas(surface)
    left = MENU_LEFT + PADDING
    right = MENU_LEFT + page.width - PADDING
    centre_x = MENU_LEFT + page.width / 2
    heading_height = 210 if page.has_logo else 92
    facts_height = FACT_HEIGHT * len(page.facts) + 14 if page.facts else 0
    if page.highlight:
        facts_height += HIGHLIGHT_HEIGHT
    footer_lines = page.footer.split("\n")
    fixed_height = heading_height + facts_height + 32 + FOOTER_LINE_HEIGHT * len(footer_lines)
    row_height = min(MAX_ROW_HEIGHT, (canvas.height - 2 * MARGIN - fixed_height) // max(len(rows), 1))
    height = fixed_height + row_height * len(rows)
    y = (canvas.height - height) / 2
    canvas.draw_panel(MENU_LEFT, y, page.width, height, alpha=235)
    if page.has_logo:
        _draw_logo(canvas, centre_x, y, page.heading)
    else:
        canvas.draw_text(page.heading, left, y + 48, canvas.fit_font_size(page.heading, 52, right - left))
    _draw_facts(canvas, page, left, right, y + heading_height)
    y += heading_height + facts_height
    targets = []
    for index, row in enumerate(rows):
        list_row = ListRow(canvas, left, y, right - left, row_height, is_selected=index == selected_index)
        targets += _draw_row(list_row, row, index)
        y += row_height
    footer_size = min(canvas.fit_font_size(line, 16, page.width - 24) for line in footer_lines)
    for index, line in enumerate(footer_lines):
        canvas.draw_text(line, centre_x, y + 25 + FOOTER_LINE_HEIGHT * index, footer_size, PALE, "center")
    return targets


def draw_message(surface: pygame.Surface, text: str, top: float = MESSAGE_TOP) -> None:
    """Draw `text` on a horizontally centred panel, wrapped to at most `MAX_MESSAGE_LINES` lines."""
    canvas = UiCanvas(surface)
    lines = wrap_text(canvas, text, 18, canvas.width - 80)[:MAX_MESSAGE_LINES]
    width = max(canvas.measure_text(line, 18) for line in lines) + 36
    canvas.draw_panel((canvas.width - width) / 2, top, width, 12 + 24 * len(lines), PANEL_COLOUR, 245)
    for index, line in enumerate(lines):
        canvas.draw_text(line, canvas.width / 2, top + 18 + 24 * index, 18, AMBER, "center")


def draw_progress_dialog(surface: pygame.Surface, heading: str, step: str, fraction: float, button: str) -> pygame.Rect:
    """Draw a centred dialog with a progress bar, the current `step` and a button. Return the button's area."""
    canvas = UiCanvas(surface)
    x, y = canvas.width / 2, canvas.height / 2
    canvas.draw_panel(x - 280, y - 120, 560, 240, alpha=245)
    canvas.draw_text(heading, x, y - 74, canvas.fit_font_size(heading, 38, 510), WHITE, "center")
    canvas.draw_bar(x - 240, y - 26, 480, 20, fraction, GOLD)
    canvas.draw_text(step, x, y + 18, 20, PALE, "center")
    canvas.draw_panel(x - 100, y + 54, 200, 42, GOLD, 255)
    canvas.draw_text(button, x, y + 75, 24, OUTLINE, "center")
    return canvas.to_pixel_rect(x - 100, y + 54, 200, 42)


def _draw_facts(canvas: UiCanvas, page: MenuPage, left: float, right: float, top: float) -> None:
    """Draw the page's highlight line and then its facts, each as a label at `left` and a value at `right`."""
    if page.highlight:
        canvas.draw_icon("trophy", left + 18, top + 16, 36)
        canvas.draw_text(page.highlight, left + 44, top + 16, 28, GOLD)
        top += HIGHLIGHT_HEIGHT
    for index, (label, value) in enumerate(page.facts):
        y = top + 15 + FACT_HEIGHT * index
        label_size = canvas.fit_font_size(label, 20, right - left - canvas.measure_text(value, 26) - 10)
        canvas.draw_text(label, left, y, label_size, PALE)
        canvas.draw_text(value, right, y, 26, WHITE, "midright")


def _draw_row(list_row: ListRow, row: MenuRow, row_index: int) -> list[ClickTarget]:
    """Draw `row` in `list_row`. Return the click targets of any left arrow and of the row."""
    canvas = list_row.canvas
    centre_y = list_row.centre_y
    label_size = min(27, round(list_row.height * 0.66))
    row_target = ClickTarget(list_row.click_area, row_index)
    list_row.draw_label(row.label, label_size)
    value_inset = ARROW_WIDTH - 6 if row.is_adjustable else 0
    value_right = list_row.left + list_row.width - value_inset
    max_value_width = list_row.width - value_inset - canvas.measure_text(row.label, label_size) - 12
    if row.is_adjustable:
        max_value_width -= ARROW_WIDTH
    columns = row.value.split("\t")
    value_size = canvas.fit_font_size(columns[-1], min(label_size, 21), max_value_width)
    for tab_stop, text in zip(TAB_STOPS_FROM_RIGHT, reversed(columns), strict=False):
        list_row.draw_value(text, value_size, value_inset + tab_stop)
    if not row.is_adjustable:
        return [row_target]
    value_left = value_right - canvas.measure_text(row.value, value_size)
    for base_x, direction in ((value_left - 11, -1), (value_right + 10, 1)):
        arrow = [(base_x, centre_y - 6), (base_x, centre_y + 6), (base_x + 8 * direction, centre_y)]
        canvas.draw_polygon(arrow, list_row.value_colour)
    left_arrow_area = canvas.to_pixel_rect(
        value_left - 2 * ARROW_WIDTH, list_row.top, 2 * ARROW_WIDTH + 6, list_row.height
    )
    return [ClickTarget(left_arrow_area, row_index, step=-1), row_target]


def _draw_logo(canvas: UiCanvas, centre_x: float, top: float, tagline: str) -> None:
    """Draw the game's logo, with `tagline` under it."""
    for index, (length, colour) in enumerate(((60, RED), (44, AMBER), (28, GOLD))):
        y = top + 110 + 15 * index
        right = centre_x - 122 - 3 * index
        canvas.draw_polygon([(right - length, y), (right, y), (right - 2, y + 8), (right - length - 2, y + 8)], colour)
    canvas.draw_text("ARCADE", centre_x, top + 58, 80, WHITE, "center", outlined=True)
    canvas.draw_text("RACER", centre_x + 26, top + 128, 88, RED, "center", outlined=True)
    canvas.draw_text(tagline, centre_x, top + 184, 18, PALE, "center")
