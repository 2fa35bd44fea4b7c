"""Tests tile maps and share strings: their routes, and the errors for invalid ones."""

import base64
import json
from random import Random

import pytest

from arcade_racer.core.errors import BadInputError
from arcade_racer.tracks.circuits import load_circuit
from arcade_racer.tracks.tiles import tile_map
from arcade_racer.tracks.tiles.tile_map import CORNER, FINISH, STRAIGHT, Tile
from tests.support.racing import generate_cell_loop, make_tiles_from_cells

RING_CELLS = [(1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)]
RING_TILES = make_tiles_from_cells(RING_CELLS)


def encode_reference(tiles):
    """Encode `tiles` as a share string, independently of the product's encoder."""
    codes = (
        (tile.cell, tile_map.TILE_TYPES.index(tile.type) << 2 | list(tile_map.FACING).index(tile.orient))
        for tile in tiles
    )
    return base64.urlsafe_b64encode(bytes(byte for (x, z), code in codes for byte in (x + 128, z + 128, code))).decode()


def write_json_map(directory, tiles):
    """Write `tiles` to map.json in `directory`, and return its path as a string."""
    path = directory / "map.json"
    path.write_text(json.dumps([[*tile.cell, tile.type, tile.orient] for tile in tiles]))
    return str(path)


def test_json_map_loads_with_north_up(tmp_path):
    rows = [[0, 0, FINISH, 0], [0, 1, CORNER, 10], [1, 1, CORNER, 22], [1, 0, "track-bump", 10]]
    rows += [[1, -1, CORNER, 0], [0, -1, CORNER, 16]]
    (tmp_path / "map.json").write_text(json.dumps(rows))
    circuit = load_circuit(str(tmp_path / "map.json")).circuit
    assert circuit.layout.cells == ((0, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
    assert circuit.path.to_world(0) == pytest.approx((0, 0), abs=0.01)
    assert circuit.path.to_world(10) == pytest.approx((0, -10), abs=0.1)


@pytest.mark.parametrize("seed", range(30))
def test_route_starts_at_finish_for_any_tile_order(seed):
    cells = generate_cell_loop(seed)
    tiles = make_tiles_from_cells(cells)
    start = next((index for index, tile in enumerate(tiles) if tile.type == FINISH), None)
    Random(seed).shuffle(tiles)
    if start is None:
        assert sorted(tile_map.find_route(tiles)) == sorted(cells)
    else:
        assert tile_map.find_route(tiles) == cells[start:] + cells[:start]


def test_reversed_finish_reverses_the_route():
    assert tile_map.find_route([RING_TILES[0]._replace(orient=22), *RING_TILES[1:]]) == [
        RING_CELLS[0],
        *RING_CELLS[:0:-1],
    ]


def test_route_without_finish_starts_at_first_tile():
    tiles = [tile._replace(type=STRAIGHT) if tile.type == FINISH else tile for tile in RING_TILES]
    assert tile_map.find_route(tiles[2:] + tiles[:2]) == RING_CELLS[2:] + RING_CELLS[:2]


def test_waypoints_are_evenly_spaced_between_cells():
    points = tile_map.make_waypoints(RING_CELLS)
    assert points[3:6] == [(56, 0), (64, 0), (64, -8)]
    assert len(points) == 4 * len(RING_CELLS)


@pytest.mark.parametrize("template", ["{}", "https://example.org/race/?map={}&laps=3", "?map={}", "{}\n"])
def test_share_string_or_link_loads_like_json_map(template, tmp_path):
    expected = load_circuit(write_json_map(tmp_path, RING_TILES)).circuit.layout
    text = template.format(encode_reference(RING_TILES))
    (tmp_path / "link.txt").write_text(text)
    assert load_circuit(text).circuit.layout == load_circuit(str(tmp_path / "link.txt")).circuit.layout == expected


@pytest.mark.parametrize(
    ("tiles", "expected_phrases"),
    [
        (RING_TILES[:2] + RING_TILES[3:], ["open end at (2, 0)", "open end at (2, 2)", "(2, 1)"]),
        ([*RING_TILES[:2], RING_TILES[2]._replace(orient=16), *RING_TILES[3:]], ["open end at (2, 1)", "no exit back"]),
        ([*RING_TILES, Tile((3, 1), STRAIGHT, 16)], ["branch at (2, 1)", "(3, 1)"]),
        ([*RING_TILES, *make_tiles_from_cells([(5, 5), (6, 5), (6, 6), (5, 6)])], ["second loop at (5, 5)", "4 cells"]),
        ([*RING_TILES, RING_TILES[4]], ["duplicate at (1, 2)"]),
        ([*RING_TILES[:-1], RING_TILES[-1]._replace(type="track-jump")], ["unknown type at (0, 0)", "track-jump"]),
        ([*RING_TILES[:-1], RING_TILES[-1]._replace(orient=5)], ["unknown orient at (0, 0)"]),
        ([], ["0 cells"]),
        ([Tile((x, 0), STRAIGHT, 16) for x in range(3001)], ["3,001 cells", "3,000"]),
    ],
)
def test_invalid_map_error_names_cells_and_defect(tiles, expected_phrases, tmp_path):
    with pytest.raises(BadInputError) as error:
        load_circuit(write_json_map(tmp_path, tiles))
    for phrase in ("map.json", *expected_phrases):
        assert phrase in str(error.value)


@pytest.mark.parametrize("removed_count", [1, 2, 3])
def test_truncated_share_string_is_rejected(removed_count):
    with pytest.raises(BadInputError, match="not a whole share string"):
        load_circuit(encode_reference(RING_TILES)[:-removed_count])


@pytest.mark.parametrize(
    "text", ['[[0, 0, "track-finish"]]', '[[0.5, 0, "track-finish", 0]]', '[[NaN, 0, "a", 0]]', "[3]"]
)
def test_malformed_entry_error_gives_its_number(text, tmp_path):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(BadInputError, match="entry 1 must be"):
        load_circuit(str(tmp_path / "map.json"))
