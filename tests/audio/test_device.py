"""Tests of the ring buffer against a fake device, and of the audio output against SDL's drivers."""

import os
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest

from arcade_racer.audio.bank import get_complete_bank
from arcade_racer.audio.mixer import FULL_VOLUMES, Mixer
from arcade_racer.audio.ring_buffer import RING_SAMPLES, SAFETY_MARGIN_SAMPLES
from arcade_racer.audio.units import BLOCK_SAMPLES, FULL_SCALE, seconds_to_samples
from arcade_racer.ui.audio_output import AudioOutput
from tests.support.audio import (
    CLICK_THRESHOLD,
    ENGINES_ONLY,
    MUSIC_ONLY,
    FakeAudioDevice,
    compute_rms,
    find_peak_hz,
    measure_worst_click,
)

MAX_LATENCY_S = 0.068  # after a frame of 8 ms has passed
GAME_SCRIPT = """
from arcade_racer.ui.audio_output import AudioOutput
output = AudioOutput()
for _ in range(3):
    output.play_cue("move")
    output.update()
print("audible" if output.ring_buffer else "silent")
output.close()
"""


def open_audio_output(monkeypatch):
    """Return an `AudioOutput` whose device is open and whose sound bank is already complete."""
    get_complete_bank()
    monkeypatch.setattr("arcade_racer.ui.audio_output.get_background_bank", get_complete_bank)
    output = AudioOutput()
    output.update()
    output.update()
    assert output.ring_buffer
    return output


def test_frames_up_to_30_ms_deliver_exact_mix_without_underrun(launch_frames):
    device = FakeAudioDevice(FULL_VOLUMES)
    reference_mixer = Mixer(get_complete_bank())
    expected_blocks = []
    frame_times_s = np.random.default_rng(1).choice([0.008, 0.017, 0.03], 220)
    for frame, frame_time_s in zip(launch_frames[200:], frame_times_s, strict=True):
        device.play_frame(frame, frame_time_s)
        reference_mixer.submit_frames([frame])
        write_position = device.ring_buffer.write_position
        while (start := SAFETY_MARGIN_SAMPLES + len(expected_blocks) * BLOCK_SAMPLES) < write_position:
            expected_blocks.append(reference_mixer.mix_block(start).T)
        assert 0 < write_position - device.play_position < seconds_to_samples(MAX_LATENCY_S)
    actual = device.get_output()[SAFETY_MARGIN_SAMPLES:]
    expected = np.concatenate(expected_blocks)[: len(actual)]
    assert len(actual) > RING_SAMPLES
    assert np.abs(actual - expected)[BLOCK_SAMPLES:].max() < 1 / FULL_SCALE


def test_engines_fade_and_resume_without_click_around_stall(launch_frames):
    device = FakeAudioDevice(ENGINES_ONLY)
    stalls_s = {340: 4.0, 380: 0.1}
    for frame in launch_frames[300:]:
        last_chunk = device.play_frame(frame, stalls_s.get(frame.tick, 1 / 60))
    assert compute_rms(last_chunk) > 0.03
    assert not device.get_output()[seconds_to_samples(0.8) : seconds_to_samples(4.6)].any()
    assert measure_worst_click(device.get_output()) < 3 * CLICK_THRESHOLD


def test_music_continues_during_stall(launch_frames):
    device = FakeAudioDevice(MUSIC_ONLY)
    for frame in launch_frames[:80]:
        device.play_frame(frame, 7.0 if frame.tick == 40 else 1 / 60)
    expected = device.mixer.read_music(0, device.play_position).T
    assert np.abs(device.get_output() - expected)[seconds_to_samples(0.1) :].max() < 2 / FULL_SCALE


def test_consistently_slow_frames_cause_no_underrun(launch_frames):
    device = FakeAudioDevice(ENGINES_ONLY)
    for frame in launch_frames[200::4]:
        device.play_frame(frame, 4 / 60)
    last_second = device.get_output()[-seconds_to_samples(1.0) :]
    assert min(compute_rms(chunk) for chunk in np.array_split(last_second, 50)) > 0.02


@pytest.mark.parametrize("sdl_driver", [None, "missing"])
def test_missing_device_prints_one_warning_and_is_silent(sdl_driver):
    environment = {name: value for name, value in os.environ.items() if name != "SDL_AUDIODRIVER"}
    environment["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    if sdl_driver:
        environment["SDL_AUDIODRIVER"] = sdl_driver
    game = subprocess.run(
        [sys.executable, "-c", GAME_SCRIPT], env=environment, capture_output=True, text=True, check=True
    )
    if sdl_driver is None and game.stdout == "audible\n":
        pytest.skip("this machine has a sound device")
    assert game.stdout == "silent\n"
    assert game.stderr.startswith("arcade-racer: playing without sound") and game.stderr.count("\n") == 1


def test_losing_device_disables_audio_with_one_warning(launch_frames, monkeypatch, capsys):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    output = open_audio_output(monkeypatch)
    pygame.mixer.quit()
    for _ in range(2):
        output.submit_frames(launch_frames)
        output.update()
    output.close()
    assert output.ring_buffer is None
    assert capsys.readouterr().err.count("\n") == 1


def test_start_beep_reaches_sdl_output_at_440_hz(launch_frames, tmp_path, monkeypatch):
    raw_path = tmp_path / "output.raw"
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(raw_path))
    pygame.mixer.init(22_050, channels=1)  # as a host program might have left it
    output = open_audio_output(monkeypatch)
    output.set_volumes(0, 0, 1)
    output.submit_frames(launch_frames[:1])
    output.update()
    while output.ring_buffer.write_position < seconds_to_samples(0.5):
        time.sleep(0.005)
        output.update()
    output.close()
    sound = np.fromfile(raw_path, np.int16).reshape(-1, 2) / FULL_SCALE
    assert find_peak_hz(sound[: seconds_to_samples(1.0)]) == pytest.approx(440, abs=3)
