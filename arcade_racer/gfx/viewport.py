"""The part of the world that a surface shows, and the layout of viewports in a window.

Drawing uses software surfaces, a fixed zoom and north up: the pixels are the same on every machine, and rotating the
viewport would cost a whole frame.
"""

from dataclasses import dataclass

from arcade_racer.geometry.vector import Point

DESIGN_HEIGHT_PX = 720  # UI sizes are in design pixels: pixels at this height, scaled for any other
MIN_ASPECT_RATIO = 4 / 3
MAX_ASPECT_RATIO = 16 / 9
DIVIDER_PX = 6

Area = tuple[int, int, int, int]  # left, top, width and height


def compute_letterbox_area(size: tuple[int, int]) -> Area:
    """Return the largest centred area of a window of `size` with an aspect ratio from 4:3 to 16:9.

    Bars fill the rest, so a larger window is sharper but never shows more of the world.
    """
    height = min(size[1], round(size[0] / MIN_ASPECT_RATIO))
    width = min(size[0], round(height * MAX_ASPECT_RATIO))
    return (size[0] - width) // 2, (size[1] - height) // 2, width, height


def split_screen(size: tuple[int, int], player_count: int) -> list[Area]:
    """Divide `size` into two areas side by side, or four quarters for over two players, with dividers between them."""
    width, height = size
    divider_px = round(DIVIDER_PX * height / DESIGN_HEIGHT_PX)
    area_width = (width - divider_px) // 2
    area_height = (height - divider_px) // 2 if player_count > 2 else height
    tops = dict.fromkeys((0, height - area_height))
    return [(left, top, area_width, area_height) for top in tops for left in (0, width - area_width)]


@dataclass(frozen=True, slots=True)
class Viewport:
    """A rectangle of the unbounded, north-up image in which the world point (x, y) is pixel (x * scale, -y * scale)."""

    left: int
    top: int
    width: int
    height: int
    scale: float  # pixels per metre

    @property
    def zoom(self) -> float:
        """The number of pixels per design pixel."""
        return self.height / DESIGN_HEIGHT_PX

    def to_screen(self, x: float, y: float) -> Point:
        """Convert a world position in metres to pixels from the viewport's top left corner."""
        return x * self.scale - self.left, -y * self.scale - self.top

    def to_world(self, px: float, py: float) -> Point:
        """Convert pixels from the viewport's top left corner to a world position in metres."""
        return (px + self.left) / self.scale, -(py + self.top) / self.scale

    def is_visible(self, x: float, y: float, margin_m: float = 0.0) -> bool:
        """Return whether the world position (x, y) is inside the viewport, extended by `margin_m` on each side."""
        px, py = self.to_screen(x, y)
        margin_px = margin_m * self.scale
        return -margin_px <= px <= self.width + margin_px and -margin_px <= py <= self.height + margin_px
