"""Detecting a track's format from its name or its file."""

import pytest

from arcade_racer.core.errors import BadInputError
from arcade_racer.tracks.detect import TrackFormat, detect_track, is_track


@pytest.mark.parametrize(
    ("name", "expected_format"),
    [
        ("highway", TrackFormat.HIGHWAY),
        ("Clover Park", TrackFormat.CIRCUIT),
        ("generated", TrackFormat.TOWN),
        ("absent.osm", TrackFormat.OPENSTREETMAP),
        ("absent.toml", TrackFormat.OTHER),
        ("x" * 5000, TrackFormat.OTHER),
    ],
    ids=lambda value: str(value)[:30],
)
def test_name_determines_format(name, expected_format):
    assert detect_track(name) == (name, expected_format)


@pytest.mark.parametrize(
    ("file_name", "text", "expected_format"),
    [
        ("track.toml", "roads = []", TrackFormat.TOWN),
        ("track.toml", "corners = []", TrackFormat.CIRCUIT),
        ("track.toml", "cornes = []", TrackFormat.CIRCUIT),
        ("track.toml", 'name = "Mine"', TrackFormat.HIGHWAY),
        ("track.toml", "cornes = []\n[road]", TrackFormat.HIGHWAY),
        ("export", '<?xml version="1.0"?><osm version="0.6"></osm>', TrackFormat.OPENSTREETMAP),
        ("lap.csv", "x,y\n0,0", TrackFormat.OTHER),
    ],
)
def test_file_content_determines_format(tmp_path, file_name, text, expected_format):
    path = tmp_path / file_name
    path.write_text(text, "utf-8")
    assert detect_track(str(path)).format is expected_format


def test_invalid_toml_error_names_the_file(tmp_path):
    path = tmp_path / "broken.toml"
    path.write_text("corners = [", "utf-8")
    with pytest.raises(BadInputError, match=r"broken\.toml"):
        detect_track(str(path))


@pytest.mark.parametrize(("text", "expected"), [("x,y\n0,0\n400,0\n400,400\n0,400\n0,0", True), ("hello", False)])
def test_file_of_other_format_is_a_track_only_if_it_loads(tmp_path, text, expected):
    path = tmp_path / "lap.csv"
    path.write_text(text, "utf-8")
    assert is_track(detect_track(str(path))) is expected
