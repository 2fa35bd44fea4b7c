"""A recording holds no directory, share link or `--centre`."""

import lzma
import shutil
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from arcade_racer import Controls, Reason, Run, simulate
from arcade_racer.cli import main
from arcade_racer.export.offscreen_renderer import OffscreenRenderer
from arcade_racer.export.outputs import read_frames_at
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.registry import load_run_track
from arcade_racer.replay.reader import Recording
from arcade_racer.replay.redaction import redact_paths
from arcade_racer.session.session import Session
from arcade_racer.tracks.tiles.share_string import encode_tiles
from arcade_racer.tracks.tiles.tile_map import Tile
from arcade_racer.tracks.towns.loader import load_town
from arcade_racer.tracks.towns.writer import serialize_town
from tests.support.osm_maps import build_village
from tests.support.paths import FIXTURES

PRIVATE_DIRECTORY = Path("Secret Garden", "hidden.files")
FAILING_DRIVER = """
from pathlib import Path
from arcade_racer import Controls

class Mine:
    def drive(self, view):
        if view.time > 0.2:
            {statement}
        return Controls(throttle=1)
"""


def read_all_bytes(path="run.replay"):
    """Return a recording's raw bytes, followed by those of every blob in it, decompressed."""
    with closing(sqlite3.connect(path)) as database:
        lzma_rows = database.execute(
            "SELECT data FROM header UNION ALL SELECT data FROM chunks UNION ALL SELECT faults FROM ending"
        ).fetchall()
        zlib_rows = database.execute("SELECT marks FROM chunks").fetchall()
    blobs = [lzma.decompress(blob) for (blob,) in lzma_rows] + [zlib.decompress(blob) for (blob,) in zlib_rows]
    return Path(path).read_bytes() + b"".join(blobs)


def assert_no_directory_is_recorded():
    """Assert that run.replay contains the name of neither the private directory nor the working directory."""
    content = read_all_bytes()
    for name in ("Secret", "Garden", "hidden", Path.cwd().name, Path.cwd().parent.name):
        assert name.encode() not in content


def assert_verifies_and_resumes():
    """Assert that run.replay verifies, and so does a run that is resumed from it."""
    assert main(["verify", "run.replay"]) == 0
    assert main(["simulate", "--from", "run.replay", "--at", "0.5", "--record", "resumed.replay"]) == 0
    assert main(["verify", "resumed.replay"]) == 0


@pytest.fixture
def private_directory():
    PRIVATE_DIRECTORY.mkdir(parents=True)
    return PRIVATE_DIRECTORY.resolve()


@pytest.mark.parametrize(
    "statement",
    [
        "Path(__file__).with_name('weights.npy').read_bytes()",
        "Path(__file__).parent.read_bytes()",
        "raise ValueError(f'cannot load {__file__}, or {Path(__file__).parents[1]} either')",
        "raise ValueError(f'no model in {Path(__file__).parent}')",
        "from json import missing",
        "return Path(__file__)",
    ],
)
def test_driver_error_is_recorded_without_directories(private_directory, capsys, statement):
    driver_path = private_directory / "mine.py"
    driver_path.write_text(FAILING_DRIVER.format(statement=statement))
    assert main(["simulate", "highway", "--driver", f"{driver_path}:Mine", "--record", "run.replay"]) == 2
    assert str(driver_path) in capsys.readouterr().err
    assert b"at tick 13" in read_all_bytes()
    assert str(Path(sqlite3.__file__).parents[1]).encode() not in read_all_bytes()
    assert_no_directory_is_recorded()


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("No such file: '/home/jo/my models/a.npy'", "No such file: 'a.npy'"),
        (r"No such file: 'C:\\Users\\Jo Bloggs\\a.npy'", "No such file: 'a.npy'"),
        ("No such file: 'my models/best'", "No such file: '<path>'"),
        ("cannot import 'x' (/home/jo/lib/y.py)", "cannot import 'x' (y.py)"),
        (r"nothing in C:\Users\Jo Bloggs", "nothing in <path>"),
        ("see ~/models/a.npy for it\nand /home/jo.blo...", "see a.npy for it\nand <path>"),
    ],
)
def test_redact_paths_keeps_only_file_names(message, expected):
    assert redact_paths(message) == expected


@pytest.mark.parametrize("message", ["operand type(s) for /: 'int' and 'str'", "30 km/h in 1/60 s", "left/right mix"])
def test_redact_paths_keeps_message_without_paths(message):
    assert redact_paths(message) == message


def test_reason_name_is_recorded_without_directories():
    with Run("highway", record="run.replay") as run:
        run.step((Controls(), Reason("/home/Secret/a.npy")))
        run.step((Controls(), Reason("brake/turn")))
    assert b"brake/turn" in read_all_bytes()
    assert_no_directory_is_recorded()


def test_deleted_track_is_recorded_without_directories(private_directory):
    track_path = Path(shutil.copy(FIXTURES / "circuit-format-1.toml", private_directory / "loop.toml"))
    options = RunOptions("race", str(track_path), cars=1)
    track = load_run_track(options)
    track_path.unlink()
    session = Session(options, track=track)
    session.start_recording(Path("run.replay"), pytest.fail)
    session.step()
    session.close()
    assert b"loop.toml" in read_all_bytes()
    assert_no_directory_is_recorded()


def test_share_link_is_recorded_without_host_or_query():
    cells = {(0, 0): 16, (1, 0): 0, (1, 1): 22, (0, 1): 10}
    code = encode_tiles(tuple(Tile(cell, "track-corner", orient) for cell, orient in cells.items()))
    link = f"https://intranet.example/editor?token=abc123&map={code}#jo"
    simulate("race", track=link, cars=1, seconds=1, record="run.replay")
    content = read_all_bytes()
    assert [part for part in (b"intranet", b"editor", b"abc123", b"map=", b"#jo") if part in content] == []
    assert_verifies_and_resumes()


def record_town(centre, map_path, path="run.replay"):
    """Record a second in the town imported from `map_path` around `centre`, and return its last screenshot."""
    with Run("city", track=map_path, centre=centre, driver="autopilot", cars=5, seconds=1, record=path) as run:
        run.step(ticks=60)
    return run.screenshot((640, 360))


@pytest.mark.parametrize("centre", [(47.101234, 2.301234), (40.701234, -74.001234)])
def test_town_is_recorded_without_centre_and_draws_the_same(centre):
    map_path = build_village(centre).save(Path(), f"map_{centre[0]},{centre[1]}.osm")
    live_image = record_town(centre, map_path)
    content = read_all_bytes()
    for degrees in centre:
        assert struct.pack(">d", degrees) not in content
        assert struct.pack(">d", round(degrees, 2)) not in content
        assert str(degrees)[:-2].encode() not in content
    with Recording(Path("run.replay"), pytest.fail) as recording:
        renderer = OffscreenRenderer(recording.road, (640, 360))
        recorded_image = renderer.render_pixels(read_frames_at(recording, 1), None, hud=True)
    assert np.array_equal(recorded_image, live_image)
    assert_verifies_and_resumes()


def test_recorded_town_is_identical_for_nearby_centres():
    map_path = build_village().save(Path())
    headers = []
    for centre in (47.101234, 2.301234), (47.098765, 2.299012):
        record_town(centre, map_path)
        with Recording(Path("run.replay"), pytest.fail) as recording:
            headers.append(msgspec.msgpack.encode(recording.header, enc_hook=dict))
    assert headers[0] == headers[1]


def test_coordinates_in_town_name_and_notes_are_not_recorded():
    layout = load_town(str(FIXTURES / "town-format-2.toml")).layout
    layout = msgspec.structs.replace(layout, name="At 52.61234", notes=("cut at 52.61234,-1.11234",))
    Path("town.toml").write_text(serialize_town(layout), encoding="utf-8")
    assert main(["simulate", "city", "--track=town.toml", "--cars=3", "--seconds=1", "--record=run.replay"]) == 0
    assert b"cut at" in read_all_bytes()
    assert b"1234" not in read_all_bytes()
    assert_verifies_and_resumes()
