"""Converts images between surfaces, RGB arrays of height x width x 3, and PNG files."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.files import read_bytes
from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.svg import Colour

Pixels = NDArray[np.uint8]

MAX_PNG_BYTES = 64_000_000


def surface_to_pixels(surface: pygame.Surface) -> Pixels:
    """Return a writable copy of `surface` as an RGB array of height x width x 3."""
    return np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8).reshape(surface.height, -1, 3)


def pixels_to_surface(pixels: Pixels) -> pygame.Surface:
    """Return a new surface with a copy of the RGB array `pixels`, indexed by row and then column."""
    return pygame.image.frombytes(pixels.tobytes(), (pixels.shape[1], pixels.shape[0]), "RGB")


def rasterize_polygons(size_px: int, background: Colour, shapes: Iterable[tuple[Colour, Sequence[Point]]]) -> Pixels:
    """Return a square RGB array with `shapes` drawn in flat colours. A shape of two points is a line."""
    surface = pygame.Surface((size_px, size_px), depth=32)
    surface.fill(background)
    for colour, points in shapes:
        pygame.draw.polygon(surface, colour, points if len(points) > 2 else [*points, points[0]])
    return surface_to_pixels(surface)


def load_pixels(path: Path) -> Pixels:
    """Read the PNG file at `path` as an RGB array. Raise `BadInputError` if it cannot be decoded."""
    try:
        return surface_to_pixels(pygame.image.load(io.BytesIO(read_bytes(path, MAX_PNG_BYTES))))
    except pygame.error as error:
        raise BadInputError(f"{path}: is not a PNG that can be read: {error}") from None


def save_pixels(pixels: Pixels, path: Path) -> None:
    """Write an RGB array to `path` as a PNG file."""
    save_png(pixels_to_surface(pixels), path)


def save_png(surface: pygame.Surface, path: Path) -> None:
    """Write `surface` to `path` as a PNG file. It is encoded in memory, so a failed write raises `OSError`."""
    encoded = io.BytesIO()
    pygame.image.save(surface, encoded, "png")
    path.write_bytes(encoded.getvalue())
