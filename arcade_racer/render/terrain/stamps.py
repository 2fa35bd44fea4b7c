"""Builds and caches scenery sprites, rotated and combined with their shadows. All terrains share the cache."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pygame

from arcade_racer.core.lru_cache import LruCache
from arcade_racer.gfx import svg
from arcade_racer.gfx.svg import Colour
from arcade_racer.render.terrain.palettes import to_muted_pixels

SHADOW_TINT = (26, 30, 104)
SHADOW_OPACITY = 78
SHADOW_STEP_PX = 3
ROTATION_STEP_DEGREES = 3
SPRITE_CACHE_BYTES = 10_000_000
STAMP_CACHE_BYTES = 14_000_000
PROP_CACHE_SIZE = 512


class Prop(NamedTuple):
    """A sprite in `sprites/scenery/`, and how to draw it."""

    name: str
    shadow_m: float = 0.0  # the shadow's length; props with longer shadows are also drawn on top
    paint: Colour = svg.WHITE
    size: float = 1.0
    is_muted: bool = False


# A prop and its anticlockwise rotation in degrees. That is None for a prop with built-in shading, which never rotates.
OrientedProp = tuple[Prop, int | None]
SpriteKey = tuple[str, float, Colour, bool]  # sprite name, scale, paint and whether it is muted


class Stamp(NamedTuple):
    """A prop's image including its shadow, and the pixel of that image at the prop's centre."""

    image: pygame.Surface
    centre: tuple[int, int]


def make_prop_variants(
    name: str, shadow_m: float, paints: Iterable[Colour], sizes: Iterable[float] = (1.0,)
) -> list[Prop]:
    """Return a prop of sprite `name` for each combination of `paints` and `sizes`. Shadows scale with size."""
    return [Prop(name, shadow_m * size, paint, size) for paint in paints for size in sizes]


@lru_cache(PROP_CACHE_SIZE)
def get_prop_extent(prop: Prop) -> float:
    """Return the maximum distance in metres from the prop's centre to which it or its shadow extends."""
    return math.hypot(*svg.get_sprite_size_m(f"scenery/{prop.name}")) * prop.size / 2 + prop.shadow_m


@lru_cache(PROP_CACHE_SIZE)
def get_prop_radius(prop: Prop) -> float:
    """Return half of the prop's longer side in metres, which is the radius of a round sprite."""
    return max(svg.get_sprite_size_m(f"scenery/{prop.name}")) * prop.size / 2


def get_stamp(oriented_prop: OrientedProp, scale: float) -> Stamp:
    """Return the cached stamp of `oriented_prop` at `scale` pixels per metre, creating it if necessary."""
    return _stamp_cache.get_or_create((oriented_prop, scale), _make_stamp)


def _make_stamp(key: tuple[OrientedProp, float]) -> Stamp:
    """Rasterize and rotate a prop and add its shadow. `key` is the oriented prop and the scale."""
    (prop, degrees), scale = key
    oversampling = 1 if degrees is None else 2
    sprite_key = f"scenery/{prop.name}", scale * prop.size * oversampling, prop.paint, prop.is_muted
    image = _sprite_cache.get_or_create(sprite_key, _rasterize_prop)
    if degrees is not None:
        image = svg.downsample(pygame.transform.rotate(image, degrees))
    centre = image.width // 2, image.height // 2
    return Stamp(_add_shadow(image, prop.shadow_m * scale) if prop.shadow_m else image, centre)


def _rasterize_prop(sprite_key: SpriteKey) -> pygame.Surface:
    """Rasterize the unrotated sprite that `sprite_key` describes, muting its colours if it says so."""
    name, scale, paint, is_muted = sprite_key
    image = svg.rasterize_sprite(name, scale, paint)
    if is_muted:
        pixels = pygame.surfarray.pixels3d(image)
        pixels[:] = to_muted_pixels(pixels.astype(np.int32))
    return image


def _add_shadow(image: pygame.Surface, length_px: float) -> pygame.Surface:
    """Return `image` over its shadow, extended right and down to fit a shadow that is `length_px` long."""
    silhouette = image.copy()
    silhouette.fill((0, 0, 0, SHADOW_OPACITY), special_flags=pygame.BLEND_RGBA_MULT)
    right, down = (length_px * component for component in svg.SHADOW_DIRECTION)
    combined = pygame.Surface((image.width + math.ceil(right), image.height + math.ceil(down)), pygame.SRCALPHA, 32)
    combined.fill((*SHADOW_TINT, 0))
    step_count = math.ceil(length_px / SHADOW_STEP_PX)
    for step in range(1, step_count + 1):
        offset = round(right * step / step_count), round(down * step / step_count)
        combined.blit(silhouette, offset, special_flags=pygame.BLEND_RGBA_MAX)
    combined.blit(image)
    return combined


def _count_bytes(image: pygame.Surface) -> int:
    """Return the memory that the pixels of `image` occupy, in bytes."""
    return image.get_pitch() * image.height


_sprite_cache: LruCache[SpriteKey, pygame.Surface] = LruCache(SPRITE_CACHE_BYTES, _count_bytes)
_stamp_cache: LruCache[tuple[OrientedProp, float], Stamp] = LruCache(
    STAMP_CACHE_BYTES, lambda stamp: _count_bytes(stamp.image)
)
