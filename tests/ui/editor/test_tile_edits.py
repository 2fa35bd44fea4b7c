"""Tests the pure functions that turn strokes into tiles, and the share string's round trip."""

from itertools import pairwise

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from arcade_racer.core.errors import BadInputError
from arcade_racer.tracks.tiles.edits import (
    StrokePath,
    apply_stroke,
    iter_line_cells,
    move_start,
    remove_staircases,
    reverse_lap,
)
from arcade_racer.tracks.tiles.share_string import decode_pasted_tiles, decode_tiles, encode_tiles
from arcade_racer.tracks.tiles.tile_map import BUMP, CORNER, FINISH, STRAIGHT, Tile, check_tiles, find_route

RECTANGLE = [(0, 0), (8, 0), (8, 4), (0, 4), (0, 0)]
random_cells = st.tuples(st.integers(-6, 6), st.integers(-6, 6))


def trace_stroke(points):
    """Return the cells of a stroke that is dragged through `points`."""
    stroke = StrokePath(points[0])
    for point in points[1:]:
        stroke.extend_to(point)
    return stroke.cells


def draw_stroke(points, tiles=(), *, is_freehand=False):
    """Return `tiles` after a stroke has been dragged through `points`."""
    cells = trace_stroke(points)
    if is_freehand:
        cells = remove_staircases(cells, {tile.cell for tile in tiles})
    return apply_stroke(tiles, cells).tiles


def rasterize_polyline(points):
    """Return the cells on the straight lines between consecutive `points`, in order."""
    return [points[0], *(cell for start, end in pairwise(points) for cell in iter_line_cells(start, end))]


def list_defects(tiles):
    """Return the sorted (kind, cell) of each defect in `tiles`."""
    return sorted((defect.kind, defect.cell) for defect in check_tiles(tiles)[1])


def compute_double_area(closed_cells):
    """Return twice the signed area of a closed polygon, which is positive if it is clockwise on screen."""
    return sum(x0 * z1 - x1 * z0 for (x0, z0), (x1, z1) in pairwise(closed_cells))


def is_clockwise(tiles):
    lap = find_route(tiles)
    return compute_double_area([*lap, lap[0]]) > 0


@example([(0, 6), (2, 4), (8, -7)])  # so thin that most of the outbound and return lines coincide
@given(st.lists(random_cells, min_size=3, max_size=9))
def test_any_closed_stroke_gives_loop_that_round_trips_through_share_string(points):
    points = [*points, points[0]]
    assume(compute_double_area(rasterize_polyline(points)))
    tiles = draw_stroke(points)
    assert set(find_route(tiles)) <= set(rasterize_polyline(points))
    assert tuple(decode_tiles(encode_tiles(tiles))) == tiles


@given(st.lists(st.lists(random_cells, min_size=1, max_size=5), max_size=8))
def test_overlapping_strokes_give_only_known_tiles_and_one_start(strokes):
    tiles = draw_stroke(RECTANGLE)
    for points in strokes:
        tiles = draw_stroke(points, tiles)
        assert {kind for kind, _ in list_defects(tiles)} <= {"open end", "branch", "second loop"}
        assert sum(tile.type == FINISH for tile in tiles) <= 1


@pytest.mark.parametrize(
    ("points", "expected_corner_count"),
    [
        ([(0, 0), (7, 7)], 1),
        ([(0, 0), (-12, 3)], 1),
        ([(0, 0), (4, -9)], 1),
        ([(0, 0), (8, 0), (12, 4), (12, 10)], 1),
        ([(0, -5), (6, 0), (0, 5), (-6, 0), (0, -5)], 4),
        # Intentional shapes are preserved: an S-bend, a chicane, and steps of two cells.
        ([(0, 0), (5, 0), (5, 1), (10, 1)], 2),
        ([(0, 0), (3, 0), (3, 1), (5, 1), (5, 0), (9, 0)], 4),
        ([(0, 0), (3, 0), (3, 2), (5, 2), (5, 4), (9, 4)], 4),
    ],
)
def test_diagonal_stroke_becomes_corner_instead_of_staircase(points, expected_corner_count):
    tiles = draw_stroke(points, is_freehand=True)
    assert sum(tile.type == CORNER for tile in tiles) == expected_corner_count
    assert {points[0], points[-1]} <= {tile.cell for tile in tiles}


@given(st.lists(random_cells, min_size=2, max_size=9), st.sets(random_cells, max_size=12))
def test_staircase_removal_preserves_ends_length_and_road_contacts(points, road_cells):
    original = trace_stroke(points)
    cells = remove_staircases(original, road_cells)
    assert (cells[0], cells[-1], len(set(cells))) == (original[0], original[-1], len(set(original)))
    assert set(cells) & road_cells == set(original) & road_cells
    assert all(abs(x1 - x0) + abs(z1 - z0) == 1 for (x0, z0), (x1, z1) in pairwise(cells))


@pytest.mark.parametrize("direction", [1, -1])
def test_loop_runs_in_stroke_direction_and_starts_on_longest_straight(direction):
    tiles = draw_stroke(RECTANGLE[::direction])
    assert is_clockwise(tiles) == (direction == 1)
    assert find_route(tiles)[0] in ({(5, 0), (3, 4)} if direction == 1 else {(3, 0), (5, 4)})


@pytest.mark.parametrize(
    "strokes",
    [
        pytest.param([[(-2, 0), *RECTANGLE[1:]]], id="tail"),
        pytest.param([[*RECTANGLE, (3, 0)]], id="second lap"),
        pytest.param([[*RECTANGLE, (0, -2)]], id="overshoot"),
        pytest.param([[(0, 0), (8, 0), (11, 0), (8, 0), *RECTANGLE[2:]]], id="retracted"),
        pytest.param([RECTANGLE[:3], RECTANGLE[2:]], id="two strokes"),
        pytest.param([RECTANGLE[:3], RECTANGLE[:1:-1]], id="opposite directions"),
        pytest.param([[(-2, 0), (8, 0), (8, 4)], [(8, 4), (0, 4), (0, -1)]], id="tail and overshoot"),
        pytest.param([[(0, 0), (10, 0)], RECTANGLE[1:]], id="near an end"),
        pytest.param([[(0, 0)], RECTANGLE], id="from one tile"),
    ],
)
def test_imprecise_strokes_give_intended_loop(strokes):
    tiles = ()
    for points in strokes:
        tiles = draw_stroke(points, tiles)
    assert set(find_route(tiles)) == set(rasterize_polyline(RECTANGLE))


@pytest.mark.parametrize("split_index", [None, 1, 2])
def test_detour_replaces_bypassed_road_and_preserves_direction(split_index):
    detour = [(7, 0), (7, -3), (2, -3), (2, 0)]
    strokes = [detour[: split_index + 1], detour[split_index:]] if split_index else [detour]
    tiles = move_start(draw_stroke(RECTANGLE), (5, 0))
    for points in strokes:
        tiles = draw_stroke(points, tiles)
    assert set(find_route(tiles)) == set(rasterize_polyline([(0, 0), *detour[::-1], *RECTANGLE[1:]]))
    assert is_clockwise(tiles)
    assert sum(tile.type == FINISH for tile in tiles) == 1


def test_parallel_stroke_stays_separate_and_crossing_stroke_stops_at_road():
    loop = draw_stroke(RECTANGLE)
    with_parallel = draw_stroke([(1, -1), (7, -1)], loop)
    assert with_parallel[: len(loop)] == loop
    assert list_defects(with_parallel) == [("open end", (1, -1)), ("open end", (7, -1))]
    with_crossing = draw_stroke([(3, -3), (3, 7)], loop)
    assert with_crossing[: len(loop)] == loop
    assert list_defects(with_crossing) == [("branch", (3, 0)), ("open end", (3, -3))]


def test_stroke_along_road_repairs_invalid_tiles_and_preserves_others():
    loop = tuple(tile._replace(type=BUMP) if tile.cell == (1, 4) else tile for tile in draw_stroke(RECTANGLE))
    assert draw_stroke(RECTANGLE, loop) == loop
    invalid = [tile._replace(type="ramp") if tile.cell == (8, 2) else tile for tile in loop]
    repaired = draw_stroke([(8, 1), (8, 4), (0, 4)], (*invalid, Tile((4, 4), STRAIGHT, 16)))
    assert find_route(repaired) == find_route(loop)
    assert Tile((1, 4), BUMP, 16) in repaired


def test_start_moves_only_to_straight_and_reverses():
    moved = move_start(draw_stroke(RECTANGLE), (0, 2))
    assert find_route(moved)[:2] == [(0, 2), (0, 1)]
    assert find_route(reverse_lap(moved))[:2] == [(0, 2), (0, 3)]
    with pytest.raises(BadInputError, match="straight"):
        move_start(moved, (0, 0))


def test_share_string_recentres_distant_map_and_rejects_wide_one():
    distant = draw_stroke([(x + 5000, z - 129) for x, z in RECTANGLE])
    decoded_route = find_route(decode_tiles(encode_tiles(distant)))
    offsets = {(x0 - x1, z0 - z1) for (x0, z0), (x1, z1) in zip(find_route(distant), decoded_route, strict=True)}
    assert len(offsets) == 1
    assert len(decode_tiles(encode_tiles(draw_stroke([(1, 0), (256, 0)])))) == 256
    with pytest.raises(BadInputError, match="257 cells across"):
        encode_tiles(draw_stroke([(0, 0), (256, 0)]))


@pytest.mark.parametrize("text", ["", "password", "Dear Sam, see you at five", "https://example.org/?map=", "gIA"])
def test_pasted_text_without_share_string_is_rejected(text):
    with pytest.raises(BadInputError, match="not a whole share string"):
        decode_pasted_tiles(text)
