"""Tests the terrain of circuits: determinism, scenery clearance, markings, bridges, lighting and caching."""

import gc
from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import pygame
import pytest
import shapely
from msgspec.structs import replace

from arcade_racer.gfx.viewport import Viewport
from arcade_racer.render.terrain import TerrainRenderer, bake, compute_darkness, get_dust_colour, stamps
from arcade_racer.render.terrain.circuit import land, markings
from arcade_racer.render.terrain.circuit.land import CircuitLand
from arcade_racer.render.terrain.circuit.samples import CircuitSamples
from arcade_racer.render.terrain.circuit.styles import CIRCUIT_STYLES, YELLOW
from arcade_racer.render.terrain.circuit.walls import WALL_OUTLINE
from arcade_racer.render.terrain.draw_list import DrawList, ProjectedSketch
from arcade_racer.render.terrain.palettes import PAINT_WHITE, PALETTES
from arcade_racer.render.terrain.sketch import Layer
from arcade_racer.road.circuit.circuit import GRID_SLOT_COUNT, KERB_WIDTH_M, WALL_THICKNESS_M, Circuit, CircuitLayout
from arcade_racer.road.terrain import Level
from arcade_racer.tracks.circuits import load_circuit
from tests.support.racing import mark_soak_after

SCALE = 4.0
THEMES = tuple(PALETTES)
ONE_CIRCUIT_PER_THEME = ("orchard-maze", "mesa-eight", "midnight-knot", "switchback-pass")
MARKER_COLOUR = (255, 0, 255)


@cache
def load_themed_circuit(name, theme=None):
    """Return the bundled circuit `name`, with its theme replaced if `theme` is given."""
    loaded = load_circuit(name).circuit
    return Circuit.bake(replace(loaded.layout, theme=theme)) if theme else loaded


def build_ring_circuit(radius, theme, half_width=5.0, centre_offset=0.0):
    """Return a circular circuit of `radius` metres, centred on (`centre_offset`, `centre_offset`)."""
    count = round(np.pi * radius)
    angles = np.arange(count) * 2 * np.pi / count
    x = tuple(np.rint(1000 * (centre_offset + radius * np.cos(angles))).astype(int).tolist())
    y = tuple(np.rint(1000 * (centre_offset + radius * np.sin(angles))).astype(int).tolist())
    half_widths = (round(1000 * half_width),) * count
    wall_offsets = (round(1000 * (half_width + 3.5)),) * count
    return Circuit.bake(CircuitLayout(theme, x, y, half_widths, wall_offsets, wall_offsets, (0,) * count))


def make_viewport(road, s, u=0.0, size=(480, 270), scale=SCALE):
    """Return a viewport of `size` pixels centred on the road position (`s`, `u`)."""
    x, y = road.path.to_world(s, u)
    return Viewport(round(x * scale) - size[0] // 2, round(-y * scale) - size[1] // 2, *size, scale)


def render_pixels(terrain, viewport, s=0.0):
    """Draw `terrain` in `viewport`, and return the RGB values as an array indexed by [x, y]."""
    surface = pygame.Surface((viewport.width, viewport.height))
    terrain.draw(surface, viewport, s)
    return pygame.surfarray.array3d(surface).astype(int)


def sample_colour(terrain, road, s, u, scale):
    """Return the RGB colour of `terrain` at the road position (`s`, `u`)."""
    return render_pixels(terrain, make_viewport(road, s, u, (1, 1), scale), s)[0, 0]


def is_similar_colour(colour, expected):
    """Return whether every channel of `colour` is within 24 levels of `expected`."""
    return np.abs(colour - expected).max() < 24


def compute_lap_area(road):
    """Return the rectangle in world pixels that contains the whole circuit and 30 m round it."""
    xs, ys = np.array(road.path.samples)[:, :2].T * SCALE
    return pygame.Rect(xs.min(), -ys.max(), np.ptp(xs), np.ptp(ys)).inflate(60 * SCALE, 60 * SCALE)


def build_draw_list(strips, area):
    """Return a draw list of all that `strips` draw in or near `area`, and its origin in world pixels."""
    draw_list = DrawList()
    for strip in strips:
        strip.get_projected_sketch().add_to(draw_list, area.inflate(2000, 2000))
    return draw_list, np.array(area.inflate(2000, 2000).topleft)


def index_track_polygons(road):
    """Return a spatial index of the quadrilaterals between the circuit's walls, in world pixels."""
    arc_lengths = np.arange(len(road.layout.x) + 1) * road.path.spacing
    sides = np.array([[road.path.to_world(s, u) for u in road.get_barriers(s)] for s in arc_lengths]) * (SCALE, -SCALE)
    return shapely.STRtree(shapely.polygons(np.concatenate((sides[:-1], sides[1:, ::-1]), axis=1)))


@pytest.mark.parametrize(
    ("name", "s"),
    [("orchard-maze", 0), ("mesa-eight", 760), ("midnight-knot", 0), ("midnight-knot", 500), ("switchback-pass", 500)],
)
def test_pixels_do_not_depend_on_bake_history(name, s):
    road = load_themed_circuit(name)
    rng = Random(s)
    incremental = TerrainRenderer(road, SCALE)
    for _ in range(10):
        size = rng.randint(1, 200), rng.randint(1, 150)
        small_viewport = make_viewport(road, s + rng.uniform(-40, 40), rng.uniform(-40, 40), size)
        render_pixels(incremental, small_viewport, rng.uniform(0, 900))
        incremental.bake_ahead([(make_viewport(road, s - 40), s - 40)])
    viewport = make_viewport(road, s)
    expected = render_pixels(TerrainRenderer(road, SCALE), viewport, s)
    assert np.array_equal(render_pixels(incremental, viewport, s + 3 * road.path.length), expected)


@pytest.mark.parametrize("name", mark_soak_after(ONE_CIRCUIT_PER_THEME, 1))
def test_no_strip_draws_outside_its_footprint(name):
    road = load_themed_circuit(name)
    area = compute_lap_area(road)
    for strip in CircuitLand(road, SCALE).find_strips(area):
        draw_list, origin = build_draw_list([strip], area)
        shapes = [(x / 2, y / 2, 0) for layer in draw_list.layers for _, corners in layer for x, y in corners]
        shapes += [(x, y, stamps.get_prop_extent(prop) * SCALE) for (prop, _), x, y in draw_list.props]
        shapes += [(x, y, glow.radius_m * SCALE) for glow, (x, y) in draw_list.glows]
        if not shapes:
            continue
        points = np.array(shapes)[:, :2] + origin
        extents = np.array(shapes)[:, 2]
        for direction in np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(12) * np.pi / 6]):
            furthest = np.argmax(points @ direction + extents)
            assert strip.footprint.intersects(pygame.Rect(points[furthest] + direction * extents[furthest], (1, 1)))


@pytest.mark.parametrize("theme", THEMES)
def test_scenery_is_outside_the_walls(theme):
    road = load_themed_circuit("ski-lift", theme)
    area = compute_lap_area(road)
    circuit_land = CircuitLand(road, SCALE)
    strips = circuit_land.find_strips(area)
    draw_list, origin = build_draw_list(set(strips) - set(circuit_land._segments.values()), area)
    solids = [shapely.MultiPoint(np.array(corners) / 2 + origin) for _, corners in draw_list.layers[Layer.RAISED]]
    positions = shapely.points([(x, y) for _, x, y in draw_list.props] + origin)
    radii = [stamps.get_prop_radius(prop) * SCALE for (prop, _), _, _ in draw_list.props]
    track = index_track_polygons(road)
    assert len(positions) > 1000
    assert not track.query(solids, "dwithin", WALL_THICKNESS_M * SCALE).size
    assert not track.query(positions, "dwithin", radii).size


def test_lots_do_not_overlap_and_start_has_pits_and_grandstand():
    lots = CircuitLand(load_themed_circuit("neon-blocks"), SCALE)._lot_allocator.lots.entries
    shapes = [
        shapely.Polygon([(point.real, point.imag) for point in lot.axes.to_world_corners(lot.box)]) for lot in lots
    ]
    assert not any(one.intersects(other) for one, other in combinations(shapes, 2))
    start = shapely.Point(load_themed_circuit("neon-blocks").path.to_world(0))
    painters_near_start = {
        lot.draw.__name__ for lot, shape in zip(lots, shapes, strict=True) if shape.distance(start) < 50
    }
    assert {"draw_pit_complex", "draw_grandstand"} <= painters_near_start


@pytest.mark.parametrize("s", [40, 215, 420])
@pytest.mark.parametrize("side", [0, 1])
def test_wall_and_edge_line_match_circuit_geometry(s, side):
    road = load_themed_circuit("clover-park")
    scale = 40.0
    outwards = (-1, 1)[side]
    terrain = TerrainRenderer(road, scale)
    face = road.get_barriers(s)[side]
    edge = road.get_edges(s)[side]

    def measure_brightness(u):
        return sample_colour(terrain, road, s, u, scale).sum()

    assert min(measure_brightness(face + outwards * depth) for depth in (0.03, 0.06)) < sum(WALL_OUTLINE) + 60
    assert measure_brightness(face - outwards * 0.1) > sum(WALL_OUTLINE) + 60
    assert is_similar_colour(sample_colour(terrain, road, s, edge - outwards * 0.29, scale), PAINT_WHITE)
    red, green, blue = sample_colour(terrain, road, s, edge + outwards * (KERB_WIDTH_M + 0.1), scale)
    assert green > max(red, blue)


def test_start_line_is_chequered_and_grid_slots_are_marked():
    road = load_themed_circuit("clover-park")
    scale = 20.0
    terrain = TerrainRenderer(road, scale)
    squares = [sample_colour(terrain, road, 0, u + 0.5, scale).mean() > 128 for u in range(-4, 4)]
    assert squares in ([True, False] * 4, [False, True] * 4)
    for s, u in map(road.get_grid_slot, range(GRID_SLOT_COUNT)):
        assert is_similar_colour(sample_colour(terrain, road, s + markings.SLOT_AHEAD_M - 0.13, u, scale), PAINT_WHITE)


def test_hairpin_arrow_bends_in_turn_direction():
    road = load_themed_circuit("switchback-pass")
    scale = 8.0
    samples = CircuitSamples(road)
    terrain = TerrainRenderer(road, scale)
    hairpins = [corner for corner in samples.corners if abs(corner.turn_angle) > 2.5]
    assert {corner.outer_side for corner in hairpins} == {-1, 1}
    for corner in hairpins:
        s = corner.start - markings.ARROW_DISTANCES_M[0]
        inside = np.sign(road.path.get_curvature((corner.start + corner.end) / 2))
        tail = [
            u
            for u in np.arange(-4, 4, 0.25)
            if is_similar_colour(sample_colour(terrain, road, s - 3.2, u, scale), YELLOW)
        ]
        assert tail
        assert np.mean(tail) * inside < -1


@pytest.mark.parametrize("name", ["mesa-eight", "midnight-knot"])
def test_draw_bridges_covers_only_the_deck(name):
    road = load_themed_circuit(name)
    start, end = road.find_bridges()[0]
    terrain = TerrainRenderer(road, SCALE)
    viewport = make_viewport(road, (start + end) / 2, size=(480, 480))
    terrain_pixels = render_pixels(terrain, viewport)
    surface = pygame.Surface((viewport.width, viewport.height))
    surface.fill(MARKER_COLOUR)
    terrain.draw_bridges(surface, viewport)

    def sample_colours(s, u):
        """Return the colours at (`s`, `u`) of the decks alone and of the full terrain."""
        x, y = map(int, viewport.to_screen(*road.path.to_world(s, u)))
        return tuple(surface.get_at((x, y))[:3]), tuple(terrain_pixels[x, y])

    for s in np.linspace(start + 1, end - 1, 20):
        for u in np.linspace(*road.get_barriers(s), 9):
            deck, below = sample_colours(s, u)
            assert deck == below
    assert sample_colours(start - 8, 0)[0] == sample_colours(end + 8, 0)[0] == MARKER_COLOUR
    under = [
        s
        for s in range(round(road.path.length))
        if road.get_level(s) is Level.UNDER and viewport.is_visible(*road.path.to_world(s))
    ]
    assert [sample_colours(s, 0)[0] == MARKER_COLOUR for s in (under[0], under[len(under) // 2], under[-1])] == [
        True,
        False,
        True,
    ]

    terrain.draw(surface, viewport, 0)
    terrain.draw_bridges(surface, viewport)
    assert np.abs(pygame.surfarray.array3d(surface) - terrain_pixels).max() <= 2


def test_lower_road_is_hidden_by_deck():
    road = load_themed_circuit("mesa-eight")
    scale = 8.0
    terrain = TerrainRenderer(road, scale)
    start, end = road.find_bridges()[0]
    viewport = make_viewport(road, (start + end) / 2, size=(600, 600), scale=scale)
    terrain_pixels = render_pixels(terrain, viewport)
    for s in np.arange(start + 8, end - 8, 0.5):
        for u in np.arange(-6.5, 6.5, 0.5):
            x, y = map(int, viewport.to_screen(*road.path.to_world(s, u)))
            assert np.abs(terrain_pixels[x, y] - PALETTES["canyon"].asphalt).max() < 36


@pytest.mark.parametrize("half_width", [3.5, 7.0, 15.0])
def test_floodlights_cover_road_width_at_night(half_width, monkeypatch):
    road = build_ring_circuit(80, "downtown", half_width)
    viewport = make_viewport(road, 100)
    night = render_pixels(TerrainRenderer(road, SCALE), viewport)
    monkeypatch.setattr(bake, "bake_light_map", lambda *_: None)
    day = render_pixels(TerrainRenderer(road, SCALE), viewport)
    for s in range(85, 115, 2):
        for fraction in (-0.8, 0, 0.8):
            x, y = map(int, viewport.to_screen(*road.path.to_world(s, fraction * half_width)))
            assert night[x, y].sum() > 0.72 * day[x, y].sum()
    assert night.mean() < 0.9 * day.mean()


@pytest.mark.parametrize("theme", THEMES)
def test_tiny_circuit_far_from_origin_has_scenery_on_all_sides(theme):
    road = build_ring_circuit(16, theme, centre_offset=9e6)
    image = render_pixels(TerrainRenderer(road, SCALE), make_viewport(road, 0, size=(640, 640)))
    assert image.reshape(5, 128, 5, 128, 3).std(axis=(1, 3)).max(axis=2).min() > 8
    assert compute_darkness(road, 0) == compute_darkness(road, -1234) == (theme == "downtown")
    assert get_dust_colour(road, 0) == get_dust_colour(road, 1e6)


@pytest.mark.parametrize("theme", THEMES)
def test_run_off_colours_differ_from_asphalt(theme):
    for colour in (*CIRCUIT_STYLES[theme].run_off, CIRCUIT_STYLES[theme].gravel_trap):
        assert np.abs(np.subtract(colour, PALETTES[theme].asphalt)).sum() > 90


def test_bake_ahead_keeps_up_with_fast_lap(monkeypatch):
    road = build_ring_circuit(60, "farmland")
    scale = 10.5
    terrain = TerrainRenderer(road, scale)
    for _ in range(100):
        terrain.bake_ahead([(make_viewport(road, 0, scale=scale), 0)])
    monkeypatch.delattr(TerrainRenderer, "_bake_missing")
    surface = pygame.Surface((480, 270))
    for s in np.arange(0, road.path.length, 52 / 60):
        terrain.draw(surface, make_viewport(road, s, scale=scale), s)
        terrain.bake_ahead([(make_viewport(road, s, scale=scale), s)])


def test_long_circuit_caches_bounded_chunks_and_sketches(monkeypatch):
    def count_live_sketches():
        gc.collect()
        return sum(type(candidate) is ProjectedSketch for candidate in gc.get_objects())

    for constant_name in ("PLOT_CACHE_SIZE", "SEGMENT_CACHE_SIZE", "LOT_CACHE_SIZE"):
        monkeypatch.setattr(land, constant_name, 10)
    road = build_ring_circuit(800, "canyon")
    terrain = TerrainRenderer(road, 12.0)
    initial_count = count_live_sketches()
    for s in range(0, 5000, 100):
        render_pixels(terrain, make_viewport(road, s, 14, (16, 16), 12.0), s)
    assert len(terrain._chunks) <= terrain._chunks.maxsize < 30
    assert count_live_sketches() - initial_count <= 30


def test_preloading_sketches_whole_short_circuit(monkeypatch):
    road = build_ring_circuit(40, "alpine")
    terrain = TerrainRenderer(road, SCALE)
    terrain.preload_sprites()
    monkeypatch.delattr(land, "Sketch")
    for s in range(0, 250, 50):
        render_pixels(terrain, make_viewport(road, s), s)
