"""Pruning, ordering and moving of recordings in the library."""

import os
from datetime import datetime
from types import SimpleNamespace

from arcade_racer.storage import replay_library
from tests.support.recordings import record_run


def test_pruning_deletes_only_oldest_generated_recent_names():
    def create_recording(category, name, age):
        replay_library.get_category_directory(category).mkdir(parents=True, exist_ok=True)
        (path := replay_library.get_category_directory(category) / f"{name}.replay").write_text("")
        os.utime(path, (0, 1_000_000 - age))
        return path

    # The modification times are in the opposite order to the runs, as they may be after a copy.
    recent = [create_recording("recent", f"2026-01-01_10-00-{n:02}_highway", age=n) for n in reversed(range(55))]
    safe = [create_recording(category, "2020-01-01_10-00-00_highway", 999) for category in ("best", "kept")] + [
        create_recording("recent", "mine", 999)
    ]
    new = replay_library.allocate_recent_path("highway")
    assert set(replay_library.list_recordings()) == {*recent[:49], *safe}
    assert new.parent == replay_library.get_category_directory("recent")


def test_recordings_are_listed_by_run_time_after_their_modification_times_change(tmp_path):
    (external_path := tmp_path / "run.replay").write_text("")
    os.utime(external_path, (0, datetime(2026, 2, 1).timestamp()))
    middle_path = replay_library.move_to_category(external_path, "best")
    oldest_path = middle_path.with_name("2026-01-01_10-00-00_race_000001.replay")
    newest_path = middle_path.with_name("2026-03-01_10-00-00_race_000001.replay")
    for modification_time, path in enumerate((middle_path, newest_path, oldest_path), start=1_000_000):
        path.write_text("")
        os.utime(path, (0, modification_time))
    assert replay_library.list_recordings() == [newest_path, middle_path, oldest_path]
    assert replay_library.get_run_time(middle_path) == datetime(2026, 2, 1)


def test_move_to_category_copies_external_file_without_overwriting(tmp_path):
    outside = tmp_path / "run.replay"
    for text in ("one", "two"):
        outside.write_text(text)
        replay_library.move_to_category(outside, "best")
    assert {path.read_text() for path in replay_library.list_recordings("best")} == {"one", "two"}
    assert outside.exists()


def test_paths_allocated_in_one_second_are_distinct(monkeypatch):
    monkeypatch.setattr(replay_library, "datetime", SimpleNamespace(now=lambda: datetime(2026, 1, 1)))
    assert len({replay_library.allocate_recent_path("highway") for _ in range(3)}) == 3


def test_negligible_recordings_evict_nothing(monkeypatch):
    monkeypatch.setattr(replay_library, "MAX_RECENT_REPLAYS", 2)
    paths = [
        record_run(replay_library.allocate_recent_path("highway"), seconds=seconds).path
        for seconds in (1, 0.1, 0.1, 0.1)
    ]
    assert [replay_library.has_significant_length(path) for path in paths if path.exists()] == [
        True,
        False,
        False,
        False,
    ]
