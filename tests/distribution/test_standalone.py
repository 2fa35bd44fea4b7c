"""The standalone build, moved to another directory and run with no Python on its path."""

import json
import subprocess
import sys
import time
from itertools import product

import imageio_ffmpeg
import numpy as np
import pygame
import pytest

from arcade_racer.modes.registry import PLAYABLE_MODES
from arcade_racer.replay.container import get_build_info
from arcade_racer.replay.reader import Recording
from tests.support.desktop import TIMEOUT_S
from tests.support.paths import ROOT

pytestmark = [pytest.mark.soak, pytest.mark.skipif(sys.platform != "linux", reason="runs the Linux folder")]

MAX_SIZE_MB = 130
DRIVER = """
import fractions, logging.handlers, numpy.fft  # none of which the game uses
from arcade_racer import Controls
from pedals import THROTTLE

class Straight:
    def drive(self, view):
        return Controls(throttle=THROTTLE)

class Broken:
    def drive(self, view):
        return 1 / 0

class Too(Broken):
    pass
"""


@pytest.fixture(scope="module")
def build_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("build")
    result = subprocess.run(
        [sys.executable, "-m", "standalone", "-o", output_directory], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "lacks" not in result.stderr
    return (output_directory / "Arcade Racer").rename(output_directory / "Zoë's games")


@pytest.fixture
def minimal_environment(data_directory):
    return {"PATH": "/nowhere", "LANG": "C.UTF-8", "ARCADE_RACER_HOME": str(data_directory)}


@pytest.fixture
def run_game(build_directory, minimal_environment, tmp_path):
    def run(*arguments, code=0):
        command = [build_directory / "arcade-racer", *map(str, arguments)]
        result = subprocess.run(
            command, cwd=tmp_path, env=minimal_environment, capture_output=True, text=True, timeout=3 * TIMEOUT_S
        )
        assert result.returncode == code, result.stderr
        return result.stderr if code else result.stdout

    return run


def test_build_is_small_and_has_icon_and_notices(build_directory):
    assert sum(path.lstat().st_size for path in build_directory.rglob("*")) < MAX_SIZE_MB * 1e6
    assert pygame.image.load(build_directory / "arcade-racer.png").size == (256, 256)
    notices = (build_directory / "NOTICES.txt").read_text(encoding="utf-8")
    for arguments in ("SIL OPEN FONT LICENSE", "PYTHON SOFTWARE FOUNDATION", "\nSDL\n", "\nGEOS\n", "\nlibosmium\n"):
        assert arguments in notices
    flac = " ".join(notices.split("\nFLAC\n")[1].split("\n=")[0].split())  # shared terms, with its own names in them
    for arguments in ("Josh Coalson", "name of the Xiph.org Foundation", "SHALL THE FOUNDATION OR CONTRIBUTORS"):
        assert arguments in flac
    assert [font for font in build_directory.rglob("*.ttf") if not font.name.startswith("Kanit")] == []


@pytest.mark.parametrize("mode", PLAYABLE_MODES)
def test_mode_plays_and_records_the_source_build_hash(
    mode, run_game, minimal_environment, desktop_environment, tmp_path
):
    minimal_environment["DISPLAY"] = desktop_environment["DISPLAY"]
    run_game("play", mode, "--seconds", 1, "--record", "run.replay")
    with Recording(tmp_path / "run.replay", pytest.fail) as recording:
        assert (recording.tick_count, recording.header.build) == (60, get_build_info())
    run_game("verify", "run.replay")


def test_title_music_comes_from_worker_process(build_directory, minimal_environment, desktop_environment, tmp_path):
    audio_path = tmp_path / "sound.raw"
    minimal_environment |= {
        "DISPLAY": desktop_environment["DISPLAY"],
        "SDL_AUDIODRIVER": "disk",
        "SDL_DISKAUDIOFILE": str(audio_path),
    }
    audio_path.touch()
    with subprocess.Popen([build_directory / "arcade-racer"], env=minimal_environment) as title:
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not np.fromfile(audio_path, np.uint8).any():
                assert title.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            title.terminate()
    worker = [
        build_directory / "arcade-racer",
        "-m",
        "arcade_racer.audio.bank_worker",
    ]  # without it the game only stutters
    with subprocess.Popen(worker, env=minimal_environment, stdout=subprocess.PIPE) as sounds:
        header = sounds.stdout.readline()
        sounds.kill()
    assert header.split()[0].isdigit()


def test_imported_town_simulates_and_verifies(run_game, tmp_path):
    side = range(5)
    nodes = (f'<node id="{5 * x + y + 1}" lon="{8 + x / 600}" lat="{49 + y / 900}"/>' for x, y in product(side, side))
    streets = [[5 * x + y + 1 for x in side] for y in side] + [[5 * x + y + 1 for y in side] for x in side]
    references = ("".join(f'<nd ref="{node}"/>' for node in street) for street in streets)
    ways = (
        f'<way id="{k}">{node_references}<tag k="highway" v="residential"/></way>'
        for k, node_references in enumerate(references, 1)
    )
    (tmp_path / "grid.osm").write_text(f'<osm version="0.6">{"".join((*nodes, *ways))}</osm>')
    run_game("simulate", "city", "--track", "grid.osm", "--seconds", 2, "--record", "run.replay")
    run_game("verify", "run.replay")


def test_user_drivers_run_alone_and_in_tournament(run_game, tmp_path):
    (tmp_path / "mine.py").write_text(DRIVER)
    (tmp_path / "pedals.py").write_text("THROTTLE = 1.0")
    summary = json.loads(run_game("simulate", "race", "--driver", "mine.py:Straight", "--seconds", 5, "--json"))
    assert summary["ticks"] == 300
    assert "mine.py, line 12" in run_game("simulate", "race", "--driver", "mine.py:Broken", code=2)
    table = run_game("tournament", "mine.py:Broken", "mine.py:Too", "--tracks", "clover-park", "--laps", 1, "--json")
    assert ["ZeroDivisionError" in row["faults"][0] for row in json.loads(table)["standings"]] == [True, True]


def test_export_uses_ffmpeg_beside_the_program(run_game, build_directory, tmp_path):
    run_game("simulate", "highway", "--seconds", 1, "--record", "run.replay")
    assert "need the program ffmpeg" in run_game("export", "run.replay", "-o", "run.gif", code=2)
    (build_directory / "ffmpeg").symlink_to(imageio_ffmpeg.get_ffmpeg_exe())
    for name in ("run.csv", "run.wav", "run.gif"):
        run_game("export", "run.replay", "-o", name)
        assert (tmp_path / name).stat().st_size > 1000
    run_game("screenshot", "run.replay", "--at", 0.5, "-o", "run.png")
    assert pygame.image.load(tmp_path / "run.png").size == (1280, 720)
