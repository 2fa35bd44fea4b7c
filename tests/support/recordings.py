"""Records a run for a test, and returns its file with the frames and summary that it should reproduce."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from arcade_racer.model.options import RunOptions
from arcade_racer.session.session import Session
from tests.support.scenario import HIGHWAY_CONFIG, as_driver_list, make_highway_config

BUSY_TRACK = make_highway_config(waves=HIGHWAY_CONFIG.waves[-1:], player={"lives": 9999})


def record_run(
    path, player_driver=None, track=BUSY_TRACK, *, keep_frames=True, before_step=lambda session: None, **options
):
    """Run a session with the `RunOptions` in `options` to its end, recording it to `path`.

    `before_step` is called with the session before each tick. The result has `path`, `frames` and `summary`.
    """
    frames = []
    options = {"endless": track is BUSY_TRACK} | options
    with closing(Session(RunOptions(**options), as_driver_list(player_driver), track)) as session:
        session.start_recording(path, pytest.fail)
        while not session.is_over:
            before_step(session)
            session.step()
            if keep_frames:
                frames.append(session.get_frame())
    return SimpleNamespace(path=path, frames=frames, summary=session.get_summary())
