"""Renders a town's terrain for tests."""

import numpy as np
import pygame
import shapely

from arcade_racer.gfx.viewport import Viewport

SCALE = 5.0
MARKER_COLOUR = (255, 0, 255)


def make_viewport(x, y, size=(600, 600)):
    """Return a viewport of `size` pixels centred on the world position (`x`, `y`)."""
    return Viewport(round(x * SCALE) - size[0] // 2, round(-y * SCALE) - size[1] // 2, *size, SCALE)


def render_pixels(terrain, viewport):
    """Draw `terrain` in `viewport`, and return the RGB values as an array indexed by [x, y]."""
    surface = pygame.Surface((viewport.width, viewport.height))
    terrain.draw(surface, viewport, 0.0)
    return pygame.surfarray.array3d(surface).astype(int)


def make_pixel_mask(shape, viewport):
    """Return a boolean array, indexed by [x, y], of the pixels of `viewport` that are inside `shape`."""
    return shapely.contains_xy(
        shape, *viewport.to_world(np.arange(viewport.width)[:, None], np.arange(viewport.height))
    )
