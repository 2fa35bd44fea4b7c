"""The `track` command, and the validation of track options."""

import json

import numpy as np
import pygame
import pytest

from arcade_racer.cli import main
from arcade_racer.gfx.palette import RED
from tests.support.racing import BUNDLED_CIRCUITS


def test_bundled_tracks_are_listed_and_checkable_by_name(capsys):
    assert main(["track", "list"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names == ["highway", *BUNDLED_CIRCUITS, "gridley", "old-wick", "ringwell", "generated"]
    assert main(["track", "check", "mesa-eight", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.items() >= {"name": "Mesa Eight", "closed": True, "scale": 1, "warnings": [], "bridges": 1}.items()
    assert report["length"] == pytest.approx(1402, abs=1)


def test_open_tile_map_exits_2_and_image_marks_errors(tmp_path, capsys):
    (tmp_path / "map.json").write_text('[[0, 0, "track-finish", 16], [1, 0, "track-straight", 16]]')
    assert main(["track", "check", str(tmp_path / "map.json"), "--json", "-o", str(tmp_path / "map.png")]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert "map.json: is not one closed loop: open end at (0, 0)" in err
    pixels = pygame.surfarray.array3d(pygame.image.load(tmp_path / "map.png"))
    is_red = (pixels == RED).all(axis=2)
    red_columns = np.flatnonzero(is_red.any(axis=1))
    assert red_columns.min() < 400 < 880 < red_columns.max()


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("simulate race --track mesa-eigt", "did you mean mesa-eight?"),
        ("simulate race --track gone.csv", "gone.csv: no such file"),
        ("simulate race --track highway", "is for the mode highway"),
        ("simulate highway --track mesa-eight", "is a circuit"),
        ("simulate race --cars 13", "at most 12"),
        ("simulate time-trial --cars 2", "at most 1"),
        ("simulate highway --laps 2", "--laps"),
        ("simulate highway --driver racer", "--driver racer"),
        ("track check .", "is not a file"),
    ],
)
def test_incompatible_options_are_rejected(arguments, expected_message, capsys):
    assert main(arguments.split()) == 2
    assert expected_message in capsys.readouterr().err


def test_race_without_player_has_only_racers(capsys):
    assert main(["simulate", "race", "--driver", "none", "--cars", "3", "--seconds", "4", "--json"]) == 0
    cars = json.loads(capsys.readouterr().out)["cars"]
    assert [(car["role"], car["finish_time"], car["best_lap"]) for car in cars] == [("racer", None, None)] * 3


def test_share_string_with_leading_dash_is_accepted(capsys):
    assert main(["track", "check", "-IAF-YAE-YEH-IEG"]) == 0
    assert "a closed circuit" in capsys.readouterr().out
