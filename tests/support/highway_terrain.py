"""Builds highways and renders their terrain for tests."""

from functools import cache

import pygame

from arcade_racer.gfx.viewport import Viewport
from arcade_racer.road.highway.generator import RoadSettings, generate_highway_layout
from arcade_racer.road.highway.highway import Highway

THEMES = ("farmland", "canyon", "downtown", "alpine")


@cache
def build_highway(themes=THEMES, theme_length=1500, shoulder=2.4, min_radius=240):
    """Return a cached highway that is generated from seed 3 with the given settings."""
    settings = RoadSettings(3, 5, 4.2, shoulder, min_radius, themes, theme_length)
    return Highway.bake(generate_highway_layout(settings, 3))


def make_viewport(road, s, u=0.0, size=(640, 360), scale=6.0):
    """Return a viewport of `size` pixels centred on the road position (`s`, `u`)."""
    x, y = road.path.to_world(s, u)
    return Viewport(round(x * scale) - size[0] // 2, round(-y * scale) - size[1] // 2, *size, scale)


def render_pixels(terrain, viewport, hint_s):
    """Draw `terrain` in `viewport`, and return the RGB values as an array indexed by [x, y]."""
    surface = pygame.Surface((viewport.width, viewport.height))
    terrain.draw(surface, viewport, hint_s)
    return pygame.surfarray.array3d(surface).astype(int)
