"""The program's icon, drawn from the same sprite as the window's."""

import io
import struct

import pygame

from arcade_racer.gfx import atlas
from arcade_racer.ui.window import ICON_NAME

WINDOWS_SIZES_PX = (16, 24, 32, 48, 64, 256)
HEADER = struct.Struct("<HHH")
ENTRY = struct.Struct("<BBBBHHII")


def encode_png(size_px: int) -> bytes:
    """Return the icon as a PNG of `size_px` by `size_px`."""
    file = io.BytesIO()
    pygame.image.save(atlas.get_icon(ICON_NAME, size_px), file, "png")
    return file.getvalue()


def encode_ico() -> bytes:
    """Return the icon in ICO format: an index, followed by one PNG for each of `WINDOWS_SIZES_PX`."""
    images = [encode_png(size_px) for size_px in WINDOWS_SIZES_PX]
    index = HEADER.pack(0, 1, len(images))
    offset = HEADER.size + ENTRY.size * len(images)
    for size_px, image in zip(WINDOWS_SIZES_PX, images, strict=True):
        index += ENTRY.pack(size_px % 256, size_px % 256, 0, 0, 1, 32, len(image), offset)  # 0 stands for 256
        offset += len(image)
    return index + b"".join(images)
