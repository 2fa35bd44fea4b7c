"""Writes the audio of frames as a WAV file."""

import wave
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from arcade_racer.audio.bank import get_complete_bank
from arcade_racer.audio.mixer import FULL_VOLUMES, Mixer, Volumes
from arcade_racer.audio.units import BLOCK_SAMPLES, SAMPLE_RATE_HZ, Stereo, to_pcm
from arcade_racer.audio.voices import BLOCK_RAMP
from arcade_racer.model.frame import Frame

SAMPLE_BYTES = 2
MAX_DURATION_S = (2**32 - 100) // (2 * SAMPLE_BYTES * SAMPLE_RATE_HZ)  # a WAV header counts bytes in 32 bits


def write_wav(frames: Iterable[Frame], path: Path, volumes: Volumes = FULL_VOLUMES) -> None:
    """Mix one block per frame and write them to `path`. The last block fades out, so the file ends without a click."""
    mixer = Mixer(get_complete_bank(), volumes)
    recent_frames = deque[Frame](maxlen=2)
    block: Stereo | None = None
    with path.open("wb") as file, wave.open(file, "wb") as writer:
        writer.setparams((2, SAMPLE_BYTES, SAMPLE_RATE_HZ, 0, "NONE", ""))
        for index, frame in enumerate(frames):
            if block is not None:
                writer.writeframesraw(to_pcm(block).tobytes())
            recent_frames.append(frame)
            mixer.submit_frames(recent_frames)
            block = mixer.mix_block(index * BLOCK_SAMPLES)
        if block is not None:
            writer.writeframesraw(to_pcm(block * BLOCK_RAMP[::-1]).tobytes())
