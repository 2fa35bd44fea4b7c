"""Tests of the medal card in a time trial's results."""

import pygame
import pytest

from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.hud.results import draw_medal_card

MEDAL_TIMES = (3000, 3200, 3500)


@pytest.mark.parametrize(
    ("lap_time", "expected_heading", "expected_gaps"),
    [(0, "NO MEDAL YET", []), (3200, "SILVER MEDAL", ["+2.00", "won", "won"])],
)
def test_medal_card_shows_gaps_only_for_finished_lap(monkeypatch, lap_time, expected_heading, expected_gaps):
    texts = []
    monkeypatch.setattr(UiCanvas, "draw_text", lambda canvas, text, *_, **__: texts.append(text))
    draw_medal_card(pygame.Surface((1280, 720)), "Best lap", lap_time, MEDAL_TIMES)
    assert expected_heading in texts
    assert [text for text in texts if text == "won" or text.startswith("+")] == expected_gaps
