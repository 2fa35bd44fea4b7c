"""Draws the editor's overlays: the two toolbars, the status line, notes, the empty-map hint and dialogs.

Lengths are in design pixels unless a name or docstring says otherwise.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import AMBER, BLUE, GOLD, GREEN, PALE, PANEL_COLOUR, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour, mix_colours
from arcade_racer.gfx.viewport import DESIGN_HEIGHT_PX
from arcade_racer.ui.widgets.list_rows import ListRow
from arcade_racer.ui.widgets.menu import dim_surface

BAR_HEIGHT = 72
SCREEN_MARGIN = 6
BAR_PADDING = 5
BUTTON_GAP = 3
GROUP_GAP = 12
NAME_BUTTON_WEIGHT = 3.6  # the width of the button with no icon, relative to the others
DISABLED_COLOUR = mix_colours(PALE, PANEL_COLOUR, 0.45)
BUTTON_COLOUR = mix_colours(PANEL_COLOUR, SLATE, 0.55)
LINE_HEIGHT = 36
HINT_LOOP_HALF_SIZE = (336, 192)
HINT_CELL = (7, 0)  # where the dotted loop begins, and so does the cursor
HINT_DOT_COUNT = 56
DIALOG_WIDTH = 640
DIALOG_INSET = 32
HEADING_HEIGHT = 112
FIELD_HEIGHT = 66
ROW_HEIGHT = 46
MAX_TEXT_LENGTH = 160  # characters


class ToolbarButton(NamedTuple):
    label: str
    shortcut: str
    icon: str  # empty for the wide button that shows the track's name
    note: str = ""
    starts_group: bool = False
    is_top: bool = False
    is_active: bool = False
    is_primary: bool = False
    is_enabled: bool = True


def is_over_toolbar(position: Point, surface_size: tuple[int, int]) -> bool:
    """Return whether the pixel `position` is in the band of the top or bottom toolbar."""
    y = position[1] * DESIGN_HEIGHT_PX / surface_size[1]
    return not SCREEN_MARGIN + BAR_HEIGHT < y < DESIGN_HEIGHT_PX - SCREEN_MARGIN - BAR_HEIGHT


def layout_buttons(surface_size: tuple[int, int], buttons: Sequence[ToolbarButton]) -> list[pygame.Rect]:
    """Return each button's rectangle in surface pixels, the top toolbar's first."""
    zoom = surface_size[1] / DESIGN_HEIGHT_PX
    areas = []
    for is_top in (True, False):
        bar_buttons = [button for button in buttons if button.is_top == is_top]
        top = _get_bar_top(is_top=is_top) + BAR_PADDING
        for x, width in _layout_bar(bar_buttons, surface_size[0] / zoom - 2 * SCREEN_MARGIN):
            design_rect = SCREEN_MARGIN + x, top, width, BAR_HEIGHT - 2 * BAR_PADDING
            areas.append(pygame.Rect([length * zoom for length in design_rect]))
    return areas


def draw_toolbars(surface: pygame.Surface, buttons: Sequence[ToolbarButton], highlighted_index: int | None) -> None:
    """Draw both toolbars, with a border round `buttons[highlighted_index]`."""
    canvas = UiCanvas(surface)
    highlighted = None if highlighted_index is None else buttons[highlighted_index]
    for is_top in (True, False):
        bar_buttons = tuple(button for button in buttons if button.is_top == is_top)
        bar_highlighted = highlighted if highlighted in bar_buttons else None
        bar_surface = _render_bar(bar_buttons, bar_highlighted, canvas.width, canvas.zoom)
        surface.blit(bar_surface, canvas.to_pixels(SCREEN_MARGIN, _get_bar_top(is_top=is_top)))


def _get_bar_top(*, is_top: bool) -> int:
    """Return the y of the upper edge of the top or bottom toolbar."""
    return SCREEN_MARGIN if is_top else DESIGN_HEIGHT_PX - SCREEN_MARGIN - BAR_HEIGHT


def _layout_bar(buttons: Sequence[ToolbarButton], bar_width: float) -> list[tuple[float, float]]:
    """Return the (left, width) of each of `buttons`, stretched to fill a toolbar of `bar_width`."""
    gaps = [0, *(GROUP_GAP if button.starts_group else BUTTON_GAP for button in buttons[1:])]
    weights = [1.0 if button.icon else NAME_BUTTON_WEIGHT for button in buttons]
    unit_width = (bar_width - 2 * BAR_PADDING - sum(gaps)) / sum(weights)
    x = float(BAR_PADDING)
    spans = []
    for gap, weight in zip(gaps, weights, strict=True):
        spans.append((x + gap, unit_width * weight))
        x += gap + unit_width * weight
    return spans


@lru_cache(maxsize=6)
def _render_bar(
    buttons: tuple[ToolbarButton, ...], highlighted: ToolbarButton | None, screen_width: float, zoom: float
) -> pygame.Surface:
    """Return the image of one toolbar, with a border round the button `highlighted`."""
    bar_width = screen_width - 2 * SCREEN_MARGIN
    canvas = UiCanvas.create_panel(bar_width, BAR_HEIGHT, zoom)
    canvas.draw_panel(0, 0, bar_width, BAR_HEIGHT, alpha=170)
    for button, (x, width) in zip(buttons, _layout_bar(buttons, bar_width), strict=True):
        _draw_button(canvas, button, x, width, is_highlighted=button == highlighted)
    return canvas.surface


def _get_fill_colour(button: ToolbarButton) -> Colour:
    """Return the background colour for the state of `button`."""
    if button.is_active:
        return GOLD
    return GREEN if button.is_primary and button.is_enabled else BUTTON_COLOUR


def _draw_button(canvas: UiCanvas, button: ToolbarButton, x: float, width: float, *, is_highlighted: bool) -> None:
    """Draw `button` on a toolbar's `canvas`, with its left edge at `x`."""
    height = BAR_HEIGHT - 2 * BAR_PADDING
    centre_x = x + width / 2
    fill_colour = _get_fill_colour(button)
    label_colour, shortcut_colour = (WHITE, GOLD) if fill_colour == BUTTON_COLOUR else (OUTLINE, OUTLINE)
    if not button.is_enabled:
        label_colour = shortcut_colour = DISABLED_COLOUR
    if is_highlighted:
        canvas.draw_panel(x - 3, BAR_PADDING - 3, width + 6, height + 6, WHITE, 255)
    canvas.draw_panel(x, BAR_PADDING, width, height, fill_colour, 255)
    if button.icon:
        canvas.draw_icon(f"edit-{button.icon}", centre_x, 21, 26, WHITE if button.is_enabled else DISABLED_COLOUR)
        label_size = canvas.fit_font_size(button.label, 16, width - 6)
        canvas.draw_text(button.label, centre_x, 43, label_size, label_colour, "center")
        shortcut_size = canvas.fit_font_size(button.shortcut, 12, width - 6)
        canvas.draw_text(button.shortcut, centre_x, 58, shortcut_size, shortcut_colour, "center")
        return
    font_size = max(canvas.fit_font_size(button.label, 28, width - 24), 18)
    canvas.draw_text(_truncate_text(canvas, button.label, font_size, width - 24), x + 12, 27, font_size)
    canvas.draw_text("Rename", x + 12, 54, 14, PALE)
    canvas.draw_text(button.shortcut, x + 20 + canvas.measure_text("Rename", 14), 54, 13, GOLD)
    canvas.draw_text(button.note, x + width - 12, 54, 14, GREEN if button.note == "Saved" else AMBER, "midright")


def draw_status_line(surface: pygame.Surface, summary: str, tip: str, *, is_valid: bool) -> None:
    """Draw `summary` and `tip` above the bottom toolbar, with a flag icon if the track is valid, or else a warning."""
    canvas = UiCanvas(surface)
    top = canvas.height - 2 * SCREEN_MARGIN - BAR_HEIGHT - LINE_HEIGHT
    centre_y = top + LINE_HEIGHT / 2
    tip_x = SCREEN_MARGIN + 58 + canvas.measure_text(summary, 21)
    tip = _truncate_text(canvas, tip, 16, canvas.width - tip_x - 24)
    canvas.draw_panel(SCREEN_MARGIN, top, tip_x + canvas.measure_text(tip, 16) + 10, LINE_HEIGHT, alpha=240)
    canvas.draw_icon("flag" if is_valid else "warning", SCREEN_MARGIN + 22, centre_y, 24)
    canvas.draw_text(summary, SCREEN_MARGIN + 42, centre_y, 21, GREEN if is_valid else AMBER)
    canvas.draw_text(tip, tip_x, centre_y + 1, 16, PALE)


def draw_note(surface: pygame.Surface, text: str, *, is_error: bool) -> None:
    """Draw `text` centred below the top toolbar, on amber for an error and otherwise on green."""
    canvas = UiCanvas(surface)
    text = _truncate_text(canvas, text, 18, canvas.width - 60)
    top = 2 * SCREEN_MARGIN + BAR_HEIGHT
    width = canvas.measure_text(text, 18) + 32
    canvas.draw_panel((canvas.width - width) / 2, top, width, LINE_HEIGHT, AMBER if is_error else GREEN, 255)
    canvas.draw_text(text, canvas.width / 2, top + LINE_HEIGHT / 2, 18, OUTLINE, "center")


def draw_empty_map_hint(surface: pygame.Surface, control_hints: Sequence[tuple[str, str]]) -> None:
    """Draw a dotted loop to trace, and inside it instructions with the (input label, effect) `control_hints`."""
    canvas = UiCanvas(surface)
    x, y = canvas.width / 2, canvas.height / 2
    for dot_index in range(HINT_DOT_COUNT - 2):
        angle = math.tau * (dot_index + 1.5) / HINT_DOT_COUNT
        cos, sin = math.cos(angle), math.sin(angle)
        scale = 1 / max(abs(cos), abs(sin))  # onto a rectangle, since an oval traced over tiles becomes a staircase
        position = x + HINT_LOOP_HALF_SIZE[0] * cos * scale, y + HINT_LOOP_HALF_SIZE[1] * sin * scale
        canvas.draw_disc(*position, 7, OUTLINE)
        canvas.draw_disc(*position, 5, WHITE)
    canvas.draw_panel(x - 240, y - 96, 480, 192, alpha=245)
    canvas.draw_text("DRAG TO DRAW A LOOP", x, y - 58, 38, WHITE, "center")
    canvas.draw_text("End where you began, and it is ready to drive", x, y - 22, 19, PALE, "center")
    for index, (input_label, effect) in enumerate(control_hints):
        column, row = divmod(index, 3)
        hint_x = x - 116 + 200 * column
        hint_y = y + 16 + 26 * row
        canvas.draw_text(input_label, hint_x - 8, hint_y, 17, GOLD, "midright")
        canvas.draw_text(effect, hint_x, hint_y, 17)


class DialogPage(NamedTuple):
    """The visible part of a dialog."""

    heading: str
    message: str
    rows: Sequence[tuple[str, str]]  # each label and note
    selected_index: int  # among `rows`
    scroll_range: tuple[float, float]  # the fractions of the whole list at which `rows` start and end
    field_text: str | None = None  # None if it has no text field
    is_field_selected: bool = False


def draw_dialog(surface: pygame.Surface, page: DialogPage) -> list[pygame.Rect]:
    """Dim `surface`, draw `page` at its centre, and return each row's rectangle in surface pixels."""
    dim_surface(surface)
    canvas = UiCanvas(surface)
    content_width = DIALOG_WIDTH - 2 * DIALOG_INSET
    rows_height = ROW_HEIGHT * len(page.rows)
    field_height = 0 if page.field_text is None else FIELD_HEIGHT
    height = HEADING_HEIGHT + field_height + rows_height + 22
    left = (canvas.width - DIALOG_WIDTH) / 2 + DIALOG_INSET
    y = (canvas.height - height) / 2
    canvas.draw_panel(left - DIALOG_INSET, y, DIALOG_WIDTH, height, alpha=248)
    canvas.draw_text(page.heading, left, y + 44, 44)
    canvas.draw_text(_truncate_text(canvas, page.message, 19, content_width), left, y + 86, 19, PALE)
    y += HEADING_HEIGHT
    if page.field_text is not None:
        _draw_text_field(canvas, page.field_text, left, y, content_width, is_selected=page.is_field_selected)
        y += FIELD_HEIGHT
    if page.scroll_range != (0, 1):
        thumb_top, thumb_bottom = (y + fraction * rows_height for fraction in page.scroll_range)
        canvas.draw_panel(left + content_width + 19, y, 6, rows_height, SLATE, 255)
        canvas.draw_panel(left + content_width + 19, thumb_top, 6, thumb_bottom - thumb_top, PALE, 255)
    areas = []
    for index, (label, note) in enumerate(page.rows):
        top = y + ROW_HEIGHT * index
        row = ListRow(canvas, left, top, content_width, ROW_HEIGHT, is_selected=index == page.selected_index)
        note_text = _truncate_text(canvas, note, 17, content_width * 0.45)
        label_text = _truncate_text(canvas, label, 25, content_width - canvas.measure_text(note_text, 17) - 16)
        row.draw_label(label_text, 25)
        row.draw_value(note_text, 17)
        areas.append(row.click_area)
    return areas


def _draw_text_field(canvas: UiCanvas, text: str, left: float, top: float, width: float, *, is_selected: bool) -> None:
    """Draw a text field that holds `text`, either highlighted as selected or followed by a caret."""
    font_size = canvas.fit_font_size(text, 28, width - 12)
    text = _truncate_text(canvas, text, font_size, width - 12)
    text_width = canvas.measure_text(text, font_size)
    canvas.draw_panel(left - 14, top, width + 28, 54, SLATE, 255)
    if is_selected:
        canvas.draw_panel(left - 5, top + 8, text_width + 12, 38, BLUE, 255)
    else:
        canvas.draw_panel(left + text_width + 2, top + 11, 3, 32, GOLD, 255)
    canvas.draw_text(text, left, top + 27, font_size)


def _truncate_text(canvas: UiCanvas, text: str, font_size: float, max_width: float) -> str:
    """Return `text`, shortened with an ellipsis if it is wider than `max_width` at `font_size`."""
    text = text[:MAX_TEXT_LENGTH]
    if not canvas.measure_text(text, font_size):  # the font cannot render zero-width text, such as a lone accent
        return ""
    if canvas.measure_text(text, font_size) <= max_width:
        return text
    while text and canvas.measure_text(f"{text}…", font_size) > max_width:
        text = text[:-1]
    return f"{text}…"
