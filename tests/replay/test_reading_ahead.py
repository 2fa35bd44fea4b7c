"""Tests that a recording's next chunk is prefetched on another thread."""

import sqlite3
import threading
from contextlib import closing

import pygame
import pytest

from arcade_racer.replay.reader import Recording
from arcade_racer.replay.writer import CHUNK_TICKS
from arcade_racer.ui.screens.replay_viewer import ReplayViewerScreen


def test_viewer_prefetches_next_chunk_once_off_the_main_thread(app, recording_path, original_recording, monkeypatch):
    decode_chunk = Recording._decode_chunk
    ran_on_main_thread = []

    def record_thread_and_decode(*arguments):
        ran_on_main_thread.append(threading.current_thread() is threading.main_thread())
        return decode_chunk(*arguments)

    monkeypatch.setattr(Recording, "_decode_chunk", record_thread_and_decode)
    monkeypatch.setattr("arcade_racer.render.terrain.terrain.TerrainRenderer.preload_sprites", lambda _: None)
    with Recording(recording_path, pytest.fail) as recording:
        viewer = ReplayViewerScreen(app, recording, app.quit)
        for _ in range(2):
            viewer.draw(pygame.Surface((320, 180), depth=32))
        assert recording.read_window(CHUNK_TICKS, 1) == [original_recording.frames[CHUNK_TICKS]]
        recording.prefetch_next_chunk(recording.tick_count - 1)
    assert ran_on_main_thread == [True, False]


def test_corrupt_prefetched_chunk_warns_only_when_it_is_read(recording_path):
    with closing(sqlite3.connect(recording_path)) as database, database:
        database.execute("UPDATE chunks SET data = x'00' WHERE first = ?", (CHUNK_TICKS,))
    warnings = []
    with Recording(recording_path, warnings.append) as recording:
        recording.prefetch_next_chunk(0)
        recording.read_window(CHUNK_TICKS - 1, 1)
        assert not warnings
        assert recording.read_window(CHUNK_TICKS, 1)[0].tick == CHUNK_TICKS - 1
        recording.prefetch_next_chunk(0)
    assert len(warnings) == 1
