"""The colours of cars, effects and the HUD. The terrain has a separate palette for each theme."""

from arcade_racer.gfx.svg import Colour, mix_colours

GOLD: Colour = (255, 208, 64)
RED: Colour = (255, 74, 74)
GREEN: Colour = (92, 230, 130)
CYAN: Colour = (84, 214, 255)
BLUE: Colour = (70, 120, 255)
PINK: Colour = (255, 120, 220)
DIRT_TRACK: Colour = (222, 170, 104)  # a town's shortcuts, on the terrain and on maps
AMBER: Colour = (255, 160, 30)
PALE: Colour = (196, 198, 226)
PANEL_COLOUR: Colour = (22, 19, 44)
SLATE: Colour = (64, 60, 98)  # the empty part of a bar
STREET = mix_colours(SLATE, PALE, 0.3)  # on a map
CHARRED: Colour = (226, 170, 142)  # a wreck's tint; it shades to rust, because black is invisible on asphalt

MEDAL_COLOURS: tuple[Colour, ...] = (GOLD, (206, 216, 236), (222, 140, 78))  # gold, silver and bronze


def scale_colour(colour: Colour, factor: float) -> Colour:
    """Return `colour` with each channel multiplied by `factor`."""
    return round(colour[0] * factor), round(colour[1] * factor), round(colour[2] * factor)
