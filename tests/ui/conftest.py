"""A faster `app` fixture for the tests of screens and input."""

import pytest


@pytest.fixture
def app(app, monkeypatch):
    """Return the application with a small window and no warm-up work, which only keeps the frame rate steady."""
    monkeypatch.setattr("arcade_racer.ui.real_time_runner.freeze_gc", lambda: None)
    monkeypatch.setattr("arcade_racer.ui.screens.replay_viewer.freeze_gc", lambda: None)
    monkeypatch.setattr("arcade_racer.hud.frame_renderer.FrameRenderer.warm_up", lambda *_: None)
    app.window._window.size = 640, 360
    return app
