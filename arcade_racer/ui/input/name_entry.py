"""Text entry with the four directions alone, for gamepads."""

import string

import pygame

ALPHABET = string.ascii_uppercase + string.digits + " -"
ALPHABET_STEPS = {pygame.KSCAN_UP: 1, pygame.KSCAN_DOWN: -1}
HELP_TEXT = "Up, down: letter.  Right: add.  Left: delete"


def apply_arrow_key(text: str, key: int, max_length: int) -> str:
    """Return `text` edited by an arrow key: left deletes, right appends, and up and down cycle the last character."""
    if key == pygame.KSCAN_LEFT:
        return text[:-1]
    if key == pygame.KSCAN_RIGHT or (key in ALPHABET_STEPS and not text):
        return (text + ALPHABET[0])[:max_length]
    if key in ALPHABET_STEPS:
        index = ALPHABET.find(text[-1].upper()) + ALPHABET_STEPS[key]
        return text[:-1] + ALPHABET[index % len(ALPHABET)]
    return text
