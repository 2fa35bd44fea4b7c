"""Encodes and decodes share strings: a tile map as base64url, three bytes a cell, alone or in a link."""

import base64
import re
from urllib.parse import unquote

from arcade_racer.core.errors import BadInputError
from arcade_racer.model.options import MAP_LINK_PATTERN
from arcade_racer.tracks.tiles.tile_map import FACING, TILE_TYPES, Tile, Tiles

ENCODED_TILES_PATTERN = re.compile(r"[A-Za-z0-9_+/-]+={0,2}")
COORDINATE_BIAS = 128
MAX_SPAN_CELLS = 256  # on each axis
TYPE_CODE_COUNT = 64
# An unknown code decodes to a placeholder type, so that it survives a round trip.
TYPE_BY_CODE = (*TILE_TYPES, *(f"code {code}" for code in range(len(TILE_TYPES), TYPE_CODE_COUNT)))
ORIENT_BY_CODE = tuple(FACING)
TYPE_CODES = {tile_type: code for code, tile_type in enumerate(TYPE_BY_CODE)}
ORIENT_CODES = {orient: code for code, orient in enumerate(ORIENT_BY_CODE)}


def is_encoded_tiles(content: str) -> bool:
    """Return whether `content` is just a share string, or a one-line link that contains one."""
    return bool(ENCODED_TILES_PATTERN.fullmatch(content) or ("\n" not in content and MAP_LINK_PATTERN.search(content)))


def decode_tiles(text: str) -> list[Tile]:
    """Decode a share string, or a link with one as its `map` parameter.

    Raise BadInputError if it is not base64, or ends in the middle of a tile.
    """
    link = MAP_LINK_PATTERN.search(text)
    encoded = "".join(unquote(link[1] if link else text).split()).rstrip("=")
    padding = "=" * (-len(encoded) % 4)
    try:
        data = base64.b64decode(encoded.translate(str.maketrans("-_", "+/")) + padding, validate=True)
    except ValueError:
        raise BadInputError("is not a whole share string: it is cut short, or is not base64url") from None
    if len(data) % 3:
        raise BadInputError("is not a whole share string: it ends in the middle of a cell")
    return [
        Tile((gx - COORDINATE_BIAS, gz - COORDINATE_BIAS), TYPE_BY_CODE[code >> 2], ORIENT_BY_CODE[code & 3])
        for gx, gz, code in zip(data[::3], data[1::3], data[2::3], strict=True)
    ]


def encode_tiles(tiles: Tiles) -> str:
    """Encode `tiles` as a share string. A map that lies outside the coordinate range is centred in it.

    Raise BadInputError for an unknown tile type or orientation, or a map more than `MAX_SPAN_CELLS` across.
    """
    for tile in tiles:
        if tile.type not in TYPE_CODES or tile.orient not in ORIENT_CODES:
            raise BadInputError(f"the unknown tile at {tile.cell} has no code in a share string; draw over it")
    bias_x, bias_z = (_choose_bias([tile.cell[axis] for tile in tiles]) for axis in (0, 1))
    data = bytearray()
    for (gx, gz), tile_type, orient in tiles:
        data.extend((gx + bias_x, gz + bias_z, TYPE_CODES[tile_type] << 2 | ORIENT_CODES[orient]))
    return base64.urlsafe_b64encode(data).decode()


def decode_pasted_tiles(text: str) -> Tiles:
    """Decode pasted `text`, rejecting it unless over half its tiles have known types: many words are valid base64."""
    try:
        tiles = tuple(decode_tiles(text.strip().strip("\"'`<>")))
    except BadInputError:
        tiles = ()
    if 2 * sum(tile.type in TILE_TYPES for tile in tiles) <= len(tiles):
        raise BadInputError("it is not a whole share string, or a link with one")
    return tiles


def _choose_bias(coordinates: list[int]) -> int:
    """Return the number to add to `coordinates` so that each fits a byte: `COORDINATE_BIAS`, if that works.

    Otherwise centre them in the range. Raise BadInputError if they span more than `MAX_SPAN_CELLS` cells.
    """
    low, high = min(coordinates, default=0), max(coordinates, default=0)
    if high - low >= MAX_SPAN_CELLS:
        raise BadInputError(f"the map is {high - low + 1:,} cells across, and a share string holds {MAX_SPAN_CELLS}")
    if low >= -COORDINATE_BIAS and high < MAX_SPAN_CELLS - COORDINATE_BIAS:
        return COORDINATE_BIAS
    return (MAX_SPAN_CELLS - 1 - low - high) // 2
