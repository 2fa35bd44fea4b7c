"""Converts frames to audio samples. Every sound is synthesised here; start reading at `Mixer.mix_block`."""
