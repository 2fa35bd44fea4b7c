"""Scrolls and draws the rows of a selectable list, for the menus and for the editor's dialogs."""

from typing import NamedTuple

import pygame

from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import GOLD, PALE
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour

ROW_OVERHANG = 14  # of the highlight and the click area beyond the text, on each side, in design pixels


def scroll_into_view(first_visible_index: int, selected_index: int, visible_row_count: int) -> int:
    """Return the index nearest to `first_visible_index` from which `visible_row_count` rows include the selection."""
    return max(min(first_visible_index, selected_index), selected_index - visible_row_count + 1)


class ListRow(NamedTuple):
    """One row of a list. `left` and `width` bound its text; all lengths are in design pixels."""

    canvas: UiCanvas
    left: float
    top: float
    width: float
    height: float
    is_selected: bool

    @property
    def centre_y(self) -> float:
        """The y coordinate of the row's vertical centre, in design pixels."""
        return self.top + self.height / 2

    @property
    def value_colour(self) -> Colour:
        """The text colour of the row's value: `OUTLINE` if the row is selected, and otherwise `PALE`."""
        return OUTLINE if self.is_selected else PALE

    @property
    def click_area(self) -> pygame.Rect:
        """The row's rectangle in surface pixels."""
        return self.canvas.to_pixel_rect(self.left - ROW_OVERHANG, self.top, self.width + 2 * ROW_OVERHANG, self.height)

    def draw_label(self, text: str, font_size: float) -> None:
        """Draw the highlight if the row is selected, then `text` on the left. Call this before `draw_value`."""
        if self.is_selected:
            highlight_width = self.width + 2 * ROW_OVERHANG
            self.canvas.draw_panel(self.left - ROW_OVERHANG, self.top + 2, highlight_width, self.height - 4, GOLD, 255)
        self.canvas.draw_text(text, self.left, self.centre_y, font_size, OUTLINE if self.is_selected else WHITE)

    def draw_value(self, text: str, font_size: float, right_inset: float = 0) -> None:
        """Draw `text` right-aligned, `right_inset` from the row's right end."""
        right = self.left + self.width - right_inset
        self.canvas.draw_text(text, right, self.centre_y, font_size, self.value_colour, "midright")
