"""Tests that small files are rejected if they describe far more than their size, or hold NUL, NaN or infinity."""

import cmath
import lzma
import math
import shutil
import sqlite3
import tracemalloc
import zlib
from contextlib import closing

import msgspec
import pytest

from arcade_racer.core.budget import SMALL_FILE_BYTES
from arcade_racer.core.errors import BadInputError
from arcade_racer.gfx.user_svg import PAGE_PX, get_page_px, simplify_strokes
from arcade_racer.modes.highway.loader import load_highway_config
from arcade_racer.replay.container import pack_blob
from arcade_racer.replay.reader import Recording, read_tick_count
from arcade_racer.replay.value_count import has_more_values
from arcade_racer.scripting.mod_files import load_car, load_scenario
from arcade_racer.tracks.towns.loader import load_town
from tests.support.paths import FIXTURES

STREET = 'format = 2\nnodes = {a = {at = [0, 0]}, b = {at = [200, 0]}}\nroads = [{through = ["a", "b"]}]\n'
SVG = '<svg viewBox="0 0 100 100">{}</svg>'


def copy_recording(directory, kind="2-trial"):
    """Copy the recording fixture `kind` into `directory`, and return the copy's path."""
    return shutil.copyfile(FIXTURES / f"recording-format-{kind}.replay", directory / "run.replay")


def execute_sql(path, statement, *values):
    """Execute `statement` with `values` on the recording at `path`, compact the file, and return the rows."""
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        rows = database.execute(statement, values).fetchall()
        database.execute("VACUUM")
    return rows


def read_data(path, table):
    """Return the first blob of the SQL `table` in the recording at `path`, decoded to plain Python values."""
    return msgspec.msgpack.decode(lzma.decompress(execute_sql(path, f"SELECT data FROM {table}")[0][0]))


def write_data(path, table, value):
    """Replace the first blob of the SQL `table` with `value`, and assert that the file is still small."""
    execute_sql(path, f"UPDATE {table} SET data = ? WHERE rowid = (SELECT min(rowid) FROM {table})", pack_blob(value))
    assert path.stat().st_size <= SMALL_FILE_BYTES


def read_frames(path):
    with Recording(path, pytest.fail) as recording:
        return list(recording.iter_frames())


def build_star(point_count):
    """Return an outline of `point_count` points in which nearly every side crosses most of the others."""
    return [[round(900 * math.cos(2.4 * index)), round(900 * math.sin(2.4 * index))] for index in range(point_count)]


def build_roundabout(arm_count):
    """Return the TOML of a town with one roundabout and `arm_count` three-lane roads."""
    points = [cmath.rect(150, math.tau * index / arm_count) for index in range(arm_count)]
    roads = [f'{{lanes = 3, through = ["centre", "n{index}"]}}' for index in range(arm_count)]
    nodes = [f"n{index} = {{at = [{point.real:.0f}, {point.imag:.0f}]}}" for index, point in enumerate(points)]
    nodes.append("centre = {at = [0, 0], roundabout = 19}")
    return f"format = 2\nroads = [{', '.join(roads)}]\n[nodes]\n" + "\n".join(nodes)


def build_grid(row_count, block_size, lane_count=1):
    """Return the TOML of a town with `row_count` by `row_count` junctions, `block_size` metres apart."""
    indices = range(row_count)
    rows = [[f"n{x}_{y}" for x in indices] for y in indices]
    roads = [f"{{lanes = {lane_count}, through = {list(names)}}}" for names in (*rows, *zip(*rows, strict=True))]
    nodes = [f"n{x}_{y} = {{at = [{x * block_size}, {y * block_size}]}}" for x in indices for y in indices]
    return f"format = 2\nroads = [{', '.join(roads)}]\n[nodes]\n" + "\n".join(nodes)


@pytest.mark.parametrize("value", [None, -7, 300, 2**40, 1.5, "é" * 9, "x" * 70_000, b"\x90" * 300, []], ids=type)
def test_value_count_is_exact_for_each_messagepack_type(value):
    encoded = msgspec.msgpack.encode({"key": [value] * 20})
    assert has_more_values(encoded, 22)
    assert not has_more_values(encoded, 23)


def test_header_with_millions_of_values_is_refused_before_it_is_decoded(tmp_path):
    path = copy_recording(tmp_path)
    header = read_data(path, "header")
    header["track"]["settings"] = {"padding": [{}] * 2_000_000}
    write_data(path, "header", header)
    tracemalloc.start()
    try:
        with pytest.raises(BadInputError, match="too many values"):
            read_frames(path)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 20_000_000


def test_oversized_driver_errors_give_a_warning(tmp_path):
    path = copy_recording(tmp_path)
    execute_sql(path, "UPDATE ending SET faults = ?", pack_blob({0: "x" * 17_000_000}))
    warnings = []
    with Recording(path, warnings.append) as recording:
        assert recording.driver_errors == {}
    assert "too large" in warnings[0]


def test_marker_count_is_bounded_by_the_file_size(tmp_path):
    path = copy_recording(tmp_path)
    for (first,) in execute_sql(path, "SELECT first FROM chunks"):
        markers_blob = zlib.compress(msgspec.msgpack.encode([(first, "")] * 19_000))
        execute_sql(path, "UPDATE chunks SET marks = ? WHERE first = ?", markers_blob, first)
    with Recording(path, pytest.fail) as recording:
        assert len(recording.markers) == path.stat().st_size


@pytest.mark.parametrize(
    ("lifetime_count", "ticks", "expected"), [(2000, 240, "for the file's size"), (1000, 1, "in one location")]
)
def test_chunk_with_too_many_cars_is_refused(tmp_path, lifetime_count, ticks, expected):
    path = copy_recording(tmp_path)
    chunk = read_data(path, "chunks")
    spawn = {"id": 0, "role": "racer", "spec": {}, "s": 0.0, "u": 0.0, "speed": 0.0}
    chunk["stays"] = [{"spawn": spawn, "first": 0, "ticks": ticks}] * lifetime_count
    write_data(path, "chunks", chunk)
    with pytest.raises(BadInputError, match=expected):
        read_frames(path)


def test_chunk_with_too_many_items_is_refused(tmp_path):
    path = copy_recording(tmp_path)
    chunk = read_data(path, "chunks")
    chunk["columns"]["packed"]["seats#"] = [0, bytes(1_000_000), []]
    write_data(path, "chunks", chunk)
    with pytest.raises(BadInputError, match="for the file's size"):
        read_frames(path)


def test_generated_column_is_refused(tmp_path):
    path = copy_recording(tmp_path)
    execute_sql(path, "ALTER TABLE chunks ADD COLUMN padding AS (zeroblob(60000000))")
    with pytest.raises(BadInputError, match="generated column"):
        read_frames(path)
    assert read_tick_count(path) is None


def test_stored_circuit_that_repeats_one_loop_is_refused(tmp_path):
    path = copy_recording(tmp_path)
    header = read_data(path, "header")
    circuit = header["track"]["circuit"]
    for name in ("x", "y", "half_width", "right_wall", "left_wall", "level"):
        circuit[name] *= 100
    write_data(path, "header", header)
    with pytest.raises(BadInputError, match="overlaps itself"):
        read_frames(path)


def test_stored_town_with_a_self_crossing_building_is_refused(tmp_path):
    path = copy_recording(tmp_path, "2-town")
    header = read_data(path, "header")
    header["track"]["town"]["layout"]["buildings"] = [{"outline": build_star(300)}]
    write_data(path, "header", header)
    with pytest.raises(BadInputError, match=r"buildings\[1\]: crosses itself"):
        read_frames(path)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("head_start", math.nan, r"junctions\[1\].head_start: must be a number, not nan"),
        ("green_seconds", math.inf, "must be a number, not inf"),
        ("name", "a\0", "NUL character"),
        ("phases", 0, "do not fit together"),
        ("arms", [], "do not fit together"),
    ],
)
def test_stored_junction_with_an_invalid_value_is_refused(tmp_path, key, value, expected):
    path = copy_recording(tmp_path, "2-town")
    header = read_data(path, "header")
    header["track"]["town"]["junctions"][0][key] = value
    write_data(path, "header", header)
    with pytest.raises(BadInputError, match=expected):
        read_frames(path)


COSTLY_TOWNS = {
    r"buildings\[1\]: crosses itself": STREET + f"buildings = [{{outline = {build_star(300)}}}]",
    r"areas\[1\]: crosses itself": STREET + f'areas = [{{kind = "water", outline = {build_star(300)}}}]',
    "railways are too long": STREET + f"railways = [{build_star(1000)}]",
    "lanes are too many or too long": build_grid(4, 3300, lane_count=3),
    "junctions have too many lanes": build_roundabout(8),
    "roads overlap too often": STREET.replace('{through = ["a", "b"]}', '{through = ["a", "b"]},' * 200),
    "short_cuts overlap too often": STREET + f"short_cuts = {[['a', 'b']] * 1000}",
}


@pytest.mark.parametrize("expected", COSTLY_TOWNS)
def test_small_town_that_is_costly_to_build_is_refused(tmp_path, expected):
    path = tmp_path / "town.toml"
    path.write_text(COSTLY_TOWNS[expected])
    with pytest.raises(BadInputError, match=expected):
        load_town(str(path))


def test_building_that_crosses_itself_a_few_times_is_loaded(tmp_path):
    path = tmp_path / "town.toml"
    path.write_text(STREET + f"buildings = [{{outline = {build_star(9)}}}]")
    assert len(load_town(str(path)).layout.buildings) == 1


@pytest.mark.parametrize(
    ("load_file", "text", "expected"),
    [
        (load_car, r'picture = "a\u0000.svg"', "picture: must not contain a NUL"),
        (load_car, "mass = nan", "mass: must be a number, not nan"),
        (load_scenario, 'track = "a\\u0000"\ncars = [{}]', "track: must not contain a NUL"),
        (load_scenario, "cars = [{spec = {mass = inf}}]", r"cars\[1\].spec.mass: must be a number, not inf"),
        (lambda path: load_town(str(path)), STREET + r'name = "\u0000"', "name: must not contain a NUL"),
        (lambda path: load_highway_config(str(path)), r'cars = {"\u0000" = {}}', "must not contain a NUL"),
    ],
)
def test_toml_with_nul_nan_or_infinity_is_refused(tmp_path, load_file, text, expected):
    path = tmp_path / "file.toml"
    path.write_text(text)
    with pytest.raises(BadInputError, match=expected):
        load_file(path)


def test_deeply_nested_svg_is_refused(tmp_path):
    (tmp_path / "car.svg").write_text(SVG.format("<g>" * 2000 + '<circle r="9"/>' + "</g>" * 2000))
    (tmp_path / "car.toml").write_text('picture = "car.svg"')
    with pytest.raises(BadInputError, match="nested more than"):
        load_car(tmp_path / "car.toml")


@pytest.mark.parametrize(
    ("shapes", "removed"),
    [
        ('<path d="M0 0L100 100" stroke-dasharray="0.002"/>', "stroke-dasharray"),
        ('<g style="stroke-dasharray: 1"><path d="M0 0L1e9 0"/></g>', "stroke-dasharray"),
        ('<path d="M0 0L9 9L0 9" stroke-width="1e5" stroke-linejoin="round"/>', "stroke-linejoin"),
        ('<path d="M0 0L9 9" transform="scale(1e5)" stroke-linecap="round"/>', "stroke-linecap"),
    ],
)
def test_costly_stroke_is_simplified(shapes, removed):
    assert removed not in simplify_strokes(SVG.format(shapes))


def test_ordinary_svg_is_drawn_unchanged():
    text = SVG.format('<path d="M0 0L90 90" stroke="#123456" stroke-dasharray="4 2" stroke-linecap="round"/>' * 20)
    assert simplify_strokes(text) == text
    assert get_page_px(text) == PAGE_PX


def test_svg_with_many_shapes_is_drawn_on_a_smaller_page():
    assert get_page_px(SVG.format('<circle r="200"/>' * 960)) == PAGE_PX // 4


@pytest.mark.parametrize(("key", "value"), [("x", 1e308), ("value", -1e20), ("car", -(2**63)), ("other", 2**63 - 1)])
def test_format_1_event_value_beyond_its_column_limit_is_reported_as_damage(tmp_path, key, value):
    path = copy_recording(tmp_path, "1-trial")
    chunk = read_data(path, "chunks")
    chunk["events"] = [[0, {"kind": "lap", "car": 0, "x": 0.0, "y": 0.0, key: value}]]
    write_data(path, "chunks", chunk)
    with pytest.raises(BadInputError, match=f"is damaged from its start .events.{key} is out of range"):
        read_frames(path)
