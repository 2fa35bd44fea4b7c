"""Rasterises and recolours the SVG files in `sprites/`. One SVG unit is a centimetre.

Sprites are drawn nose up. `#ff00ff`, `#ff80ff` and `#800080` are replaced by a paint, its highlight and its shade. The
loader ignores filters, clip paths and text, and gradients need `gradientUnits="userSpaceOnUse"`.
"""

import io
import re
from functools import cache

import pygame

from arcade_racer.core import assets
from arcade_racer.core.errors import BadInputError

Colour = tuple[int, int, int]

OUTLINE: Colour = (23, 20, 43)
WHITE: Colour = (255, 255, 255)
SHADOW_DIRECTION = (0.6, 0.8)  # on screen: down and to the right
UNITS_PER_METRE = 100
_VIEW_BOX = re.compile(r'viewBox="\S+ \S+ (\S+) (\S+)"')


def mix_colours(start: Colour, end: Colour, fraction: float) -> Colour:
    """Interpolate linearly from `start`, at `fraction` 0, to `end`, at 1."""
    return (
        round(start[0] + (end[0] - start[0]) * fraction),
        round(start[1] + (end[1] - start[1]) * fraction),
        round(start[2] + (end[2] - start[2]) * fraction),
    )


@cache
def _read_sprite_svg(name: str) -> str:
    """Return the SVG source of the bundled sprite `name`."""
    return (assets.SPRITES_DIRECTORY / f"{name}.svg").read_text(encoding="utf-8")


@cache
def get_sprite_size_m(name: str) -> tuple[float, float]:
    """Return the width and height of the sprite `name` in metres, from its `viewBox`.

    Raise `ValueError` if it has no `viewBox`.
    """
    view_box = _VIEW_BOX.search(_read_sprite_svg(name))
    if view_box is None:
        raise ValueError(f"sprite {name!r} has no viewBox")
    return float(view_box[1]) / UNITS_PER_METRE, float(view_box[2]) / UNITS_PER_METRE


def rasterize_sprite(name: str, scale: float, paint: Colour = WHITE) -> pygame.Surface:
    """Rasterise a sprite such as `cars/van` at `scale` pixels per metre, recoloured with `paint`."""
    width_m, height_m = get_sprite_size_m(name)
    size = max(1, round(width_m * scale)), max(1, round(height_m * scale))
    return rasterize_svg(_read_sprite_svg(name), size, paint)


def rasterize_svg(svg: str, size: tuple[int, int], paint: Colour) -> pygame.Surface:
    """Rasterise `svg` as large as fits in `size`, replacing its three placeholder magentas with shades of `paint`.

    Raise `BadInputError` if pygame cannot load it.
    """
    shades = {
        "#ff00ff": paint,
        "#ff80ff": mix_colours(paint, WHITE, 0.45),
        "#800080": mix_colours(paint, OUTLINE, 0.42),
    }
    for placeholder, colour in shades.items():
        svg = svg.replace(placeholder, "#" + bytes(colour).hex().upper())
    try:
        surface = pygame.image.load_sized_svg(io.BytesIO(svg.encode()), size)
    except pygame.error as error:
        raise BadInputError(f"a car's picture cannot be drawn: {error}") from None
    # The loader's channel order is slow to blit, and `convert_alpha` needs a display.
    return pygame.image.frombytes(pygame.image.tobytes(surface, "BGRA"), surface.size, "BGRA")


def downsample(supersampled: pygame.Surface) -> pygame.Surface:
    """Return `supersampled` at half its size, which anti-aliases it.

    Only at a ratio of exactly 2:1 does `smoothscale` give the same pixels on every CPU.
    """
    width, height = supersampled.width // 2, supersampled.height // 2
    return pygame.transform.smoothscale(supersampled.subsurface(0, 0, width * 2, height * 2), (width, height))
