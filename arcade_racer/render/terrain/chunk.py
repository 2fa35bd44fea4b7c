"""Defines the square chunks in which terrain is cached. Each chunk tracks which of its parts are not yet baked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pygame

from arcade_racer.gfx.svg import Colour
from arcade_racer.render.terrain.climate import AmbientLight
from arcade_racer.render.terrain.coordinates import Cell

CHUNK_PX = 256


class BakedRegion(NamedTuple):
    """A rectangle of baked terrain: its `area` in world pixels, and the pixels themselves."""

    area: pygame.Rect
    surface: pygame.Surface

    def crop(self, area: pygame.Rect) -> BakedRegion:
        """Return the part of the region inside `area`, sharing its pixels: a copy would cost a tenth of a bake."""
        overlap = area.clip(self.area)
        return BakedRegion(overlap, self.surface.subsurface(overlap.move(-self.area.left, -self.area.top)))


@dataclass(slots=True)
class TerrainChunk:
    """One cached square of terrain. `backdrop` is the colour under all of its polygons."""

    area: pygame.Rect
    backdrop: Colour
    ambient: AmbientLight | None  # None in full daylight
    unbaked: list[pygame.Rect]
    regions: list[BakedRegion] = field(default_factory=list)
    decks: list[BakedRegion] = field(default_factory=list)  # only the bridge decks, transparent elsewhere

    def find_unbaked(self, area: pygame.Rect) -> list[pygame.Rect]:
        """Return the parts of the chunk inside `area` that are not yet baked."""
        return [part.clip(area) for part in self.unbaked if part.colliderect(area)]

    def store_overlap(self, baked: BakedRegion, decks: BakedRegion | None) -> None:
        """Store the parts of `baked` and `decks` that lie in this chunk, and mark that area as baked."""
        overlap = baked.crop(self.area)
        if overlap.area == self.area:  # one region is faster to blit than those that it replaces
            self.regions = []
            self.decks = []
        self.regions.append(overlap)
        self.unbaked = [remainder for part in self.unbaked for remainder in _subtract_rect(part, overlap.area)]
        if decks and decks.area.colliderect(self.area):
            self.decks.append(decks.crop(self.area))


def iter_chunk_cells(area: pygame.Rect) -> Iterator[Cell]:
    """Yield the (column, row) of each chunk that overlaps `area`, which is in world pixels."""
    for row in range(area.top // CHUNK_PX, (area.bottom - 1) // CHUNK_PX + 1):
        for column in range(area.left // CHUNK_PX, (area.right - 1) // CHUNK_PX + 1):
            yield column, row


def get_chunk_area(cell: Cell) -> pygame.Rect:
    """Return the rectangle, in world pixels, of the chunk at (column, row) `cell`."""
    return pygame.Rect(cell[0] * CHUNK_PX, cell[1] * CHUNK_PX, CHUNK_PX, CHUNK_PX)


def expand_to_chunks(area: pygame.Rect) -> pygame.Rect:
    """Return the smallest rectangle of whole chunks that contains `area`."""
    cells = list(iter_chunk_cells(area))
    return get_chunk_area(cells[0]).union(get_chunk_area(cells[-1]))


def merge_rects(rects: Iterable[pygame.Rect], max_size: tuple[int, int]) -> list[pygame.Rect]:
    """Merge adjacent `rects` into fewer rectangles that cover exactly the same area, none above `max_size`."""
    runs: list[pygame.Rect] = []
    for part in sorted(rects, key=lambda part: (part.top, part.left)):
        fits_beside = runs and runs[-1].topright == part.topleft and runs[-1].height == part.height
        if fits_beside and runs[-1].width + part.width <= max_size[0]:
            runs[-1].union_ip(part)
        else:
            runs.append(part.copy())
    blocks: list[pygame.Rect] = []
    for run in sorted(runs, key=lambda run: (run.left, run.width, run.top)):
        fits_below = blocks and blocks[-1].bottomleft == run.topleft and blocks[-1].width == run.width
        if fits_below and blocks[-1].height + run.height <= max_size[1]:
            blocks[-1].union_ip(run)
        else:
            blocks.append(run)
    return blocks


def _subtract_rect(rect: pygame.Rect, hole: pygame.Rect) -> list[pygame.Rect]:
    """Return up to four rectangles that cover `rect` except for `hole`."""
    hole = hole.clip(rect)
    if not hole:
        return [rect]
    remainders = (
        pygame.Rect(rect.left, rect.top, rect.width, hole.top - rect.top),
        pygame.Rect(rect.left, hole.top, hole.left - rect.left, hole.height),
        pygame.Rect(hole.right, hole.top, rect.right - hole.right, hole.height),
        pygame.Rect(rect.left, hole.bottom, rect.width, rect.bottom - hole.bottom),
    )
    return [part for part in remainders if part]
