"""Hypothesis settings, the soak timeout, and the fixtures that several test packages use."""

import gc
import os
import shutil
import sys

import pytest
from hypothesis import settings

from arcade_racer.road.segment import MAX_SIDE_LANES, RoadSegment
from arcade_racer.road.town.town import Town
from arcade_racer.ui.app import App
from arcade_racer.ui.launch import route_to_screen
from tests.support.desktop import run_xvfb
from tests.support.recordings import record_run
from tests.support.scenario import CURVATURES, ScenarioHarness, make_road

SOAK_TIMEOUT_S = 3600

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Give each test with the `soak` marker the longer timeout."""
    for item in items:
        if item.get_closest_marker("soak"):
            item.add_marker(pytest.mark.timeout(SOAK_TIMEOUT_S))


@pytest.fixture(scope="session", autouse=True)
def cached_town_bake():
    """Cache `Town.bake` by layout. A town is immutable, and each run, replay or image would spend up to 1 s on it."""
    bake = Town.bake
    towns = {}

    def bake_with_cache(layout):
        key = repr(layout)
        if key not in towns:
            towns[key] = bake(layout)
        return towns[key]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Town, "bake", staticmethod(bake_with_cache))
        yield


@pytest.fixture(autouse=True)
def restore_gc():
    """Undo any `freeze_gc` after the test. `gc.get_referrers` omits frozen objects, which makes Hypothesis warn."""
    thresholds = gc.get_threshold()
    yield
    gc.unfreeze()
    gc.set_threshold(*thresholds)


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    """Return a temporary `ARCADE_RACER_HOME`, so that no test touches the real settings, records or recordings."""
    monkeypatch.setenv("ARCADE_RACER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(params=CURVATURES)
def scenario(request):
    """Return an empty highway scenario. The test runs on a straight, and on the tightest bend in each direction."""
    return ScenarioHarness(make_road(CURVATURES[request.param]))


@pytest.fixture
def straight_scenario():
    """Return an empty scenario on a straight highway."""
    return ScenarioHarness(make_road())


@pytest.fixture
def wide_scenario():
    """Return an empty scenario on a straight highway that is as wide as a stage's."""
    road = make_road(lane_width=4.4).with_road_segments((RoadSegment(0, "farmland", MAX_SIDE_LANES),))
    return ScenarioHarness(road)


@pytest.fixture
def app(data_directory, monkeypatch):
    """Yield the application on SDL's dummy video and audio drivers."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")  # the dummy window never has the focus
    app = App(route_to_screen)
    yield app
    app.close()


@pytest.fixture
def desktop_environment(data_directory):
    """Yield the environment variables of an Xvfb desktop. Without Xvfb and xdotool, skip the test, or in CI fail it."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        abort_test("needs Xvfb and xdotool")
    with run_xvfb() as environment:
        yield environment


@pytest.fixture(scope="session")
def original_recording(tmp_path_factory):
    """Return the path, frames and summary of a busy 13 s highway recording, which has four chunks."""
    return record_run(tmp_path_factory.mktemp("original") / "run.replay", seconds=13, seed=2)


@pytest.fixture
def recording_path(original_recording, tmp_path):
    """Return the path of a disposable copy of `original_recording`, with URI metacharacters in its file name."""
    query_marker = "" if sys.platform == "win32" else "?"  # not allowed in Windows file names
    return shutil.copy(original_recording.path, tmp_path / f"my run's #1 %20 {query_marker}mode=rw é.replay")
