"""Draws cliffs, ponds and patches of open ground."""

from collections.abc import Sequence

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.svg import Colour, mix_colours
from arcade_racer.render.terrain.palettes import darken, lighten, shade_slope
from arcade_racer.render.terrain.shapes import (
    Box,
    Outline,
    lerp_point,
    list_edges,
    make_blob,
    round_corners,
    scale_outline,
    translate_outline,
)
from arcade_racer.render.terrain.sketch import Layer, Sketch

CLIFF_SIDES = 17
CLIFF_TOP_FRACTION = 0.84  # the size of a cliff's top, relative to its foot
TERRACE_FRACTION = 0.74  # the size of a cliff's foot, relative to the top of the tier below
ROUGHNESS = 0.05  # the maximum random variation of either fraction from corner to corner


def draw_patches(sketch: Sketch, area: Box, colours: Sequence[Colour], count: int) -> None:
    """Draw `count` rounded patches of random `colours` in `area`, so that open ground is not one flat colour."""
    rng = sketch.rng
    centre_area = area.inset(2)
    for _ in range(count):
        patch = Box.from_centre(centre_area.pick_random_point(rng), rng.uniform(7, 14), rng.uniform(4, 9))
        outline = round_corners(make_blob(patch, rng, 6, 0.45))
        sketch.fill_polygon(outline, rng.choice(colours), Layer.TERRAIN)


def draw_pond(sketch: Sketch, area: Box, shore: Colour, water: Colour) -> None:
    """Draw an irregular pond that fills `area`, as rings from the `shore` colour to deep `water`."""
    outline = round_corners(make_blob(area, sketch.rng, 8, 0.3))
    rings = (1.06, shore), (0.95, darken(water, 0.15)), (0.92, lighten(water, 0.3)), (0.8, water)
    for fraction, colour in (*rings, (0.52, mix_colours(water, (30, 90, 190), 0.2))):
        sketch.fill_polygon(scale_outline(outline, area.centre, fraction), colour)


def draw_crag(sketch: Sketch, area: Box, tiers: Sequence[tuple[Colour, Colour]], shadow_m: float) -> Box:
    """Draw stacked terraces of faceted rock in `area`, and return the box of the summit.

    Each of `tiers`, lowest first, is the colours of a cliff and of its top. `shadow_m` is the shadow's length.
    """
    rng = sketch.rng
    foot = make_blob(area, rng, CLIFF_SIDES, 0.27)
    peak = area.get_point(rng.uniform(0.4, 0.6), rng.uniform(0.38, 0.62))
    sketch.remove_props(area.is_in_ellipse)
    sketch.cast_shadow(foot, shadow_m)
    fraction = 1.0
    for cliff, top_colour in tiers:
        top = _scale_with_jitter(sketch, foot, peak, CLIFF_TOP_FRACTION)
        for (a, b), (d, c) in zip(list_edges(foot), list_edges(top), strict=True):
            sunlight = sketch.compute_sunlight(a, b) + rng.uniform(-0.25, 0.25)
            sketch.fill_polygon((a, b, c, d), shade_slope(cliff, sunlight), Layer.RAISED)
        sketch.fill_polygon(top, lighten(top_colour, 0.3), Layer.RAISED)
        sketch.fill_polygon(scale_outline(top, peak, 0.965), top_colour, Layer.RAISED)
        fraction *= CLIFF_TOP_FRACTION * TERRACE_FRACTION
        foot = _scale_with_jitter(sketch, top, peak, TERRACE_FRACTION)
        if (cliff, top_colour) != tiers[-1]:
            shadow = translate_outline(foot, sketch.shadow_direction, area.width * fraction * 0.1)
            sketch.fill_polygon(shadow, shade_slope(top_colour, -0.8), Layer.RAISED)
    return Box.from_centre(peak, area.width * fraction * 0.7, area.length * fraction * 0.7)


def _scale_with_jitter(sketch: Sketch, outline: Outline, centre: Point, factor: float) -> Outline:
    """Return `outline` scaled about `centre` by `factor`, varied at each corner by up to `ROUGHNESS`."""
    min_factor = factor - ROUGHNESS
    return [lerp_point(centre, corner, min_factor + 2 * ROUGHNESS * sketch.rng.random()) for corner in outline]
