"""Rasterises a user's SVG in bounded time. The loader has no limits, so a costly image is simplified first."""

import math
import re
from functools import lru_cache

import pygame

from arcade_racer.gfx.svg import Colour, rasterize_svg

PAGE_PX = 1024
MAX_FULL_PAGE_LAYERS = 60  # each shape may cover the whole page
GRADIENT_LAYER_COUNT = 4
MAX_DASH_COUNT = 3000
UNIT_SIZES = {"in": 96.0, "cm": 38.0, "mm": 3.8, "pc": 16.0, "em": 16.0, "ex": 8.0}

_SHAPE = re.compile(r"<\s*(?:path|rect|circle|ellipse|polygon|polyline|line)\b")
_NUMBER = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(%|in|cm|mm|pc|em|ex)?")


@lru_cache(maxsize=4)
def rasterize_user_svg(svg: str, paint: Colour) -> pygame.Surface:
    """Rasterise a simplified `svg`, recoloured with `paint`. The result is cached, so do not draw on it."""
    page_px = get_page_px(svg)
    return rasterize_svg(simplify_strokes(svg), (page_px, page_px), paint)


def get_page_px(svg: str) -> int:
    """Return the size at which to rasterise `svg`: `PAGE_PX`, or less if filling its shapes could take seconds."""
    layer_count = len(_SHAPE.findall(svg))
    if "Gradient" in svg:
        layer_count *= GRADIENT_LAYER_COUNT
    return round(PAGE_PX * math.sqrt(MAX_FULL_PAGE_LAYERS / max(layer_count, MAX_FULL_PAGE_LAYERS)))


def simplify_strokes(svg: str) -> str:
    """Return `svg` without dashes if it has too many, and without joins and caps if a stroke exceeds the page."""
    page_size = _get_page_size(svg)
    dash_count = _estimate_dash_count(svg, page_size)
    if math.isnan(dash_count) or dash_count > MAX_DASH_COUNT:
        svg = svg.replace("stroke-dasharray", "data-dasharray")
    if _estimate_stroke_width(svg, page_size) > page_size:
        svg = svg.replace("stroke-linejoin", "data-linejoin").replace("stroke-linecap", "data-linecap")
    return svg


def _get_page_size(svg: str) -> float:
    """Return the size of the page in user units, from the root's `viewBox` or else its width and height."""
    root = "".join(re.findall(r"<\s*svg\b[^<>]*", svg))
    sizes = _find_values(root, "viewBox") or _find_values(root, "(?:width|height)")
    return min((max(_parse_numbers(size, 0.0)[-2:], default=0.0) for size in sizes), default=0.0)


def _estimate_dash_count(svg: str, page_size: float) -> float:
    """Estimate the number of dashes that the strokes of `svg` would draw.

    The sum of a shape's coordinates approximates its length. A group's dash pattern may apply to any shape.
    """
    dash_count = 0.0
    total_length = sum(_parse_numbers(svg, page_size))
    for tag in re.findall(r"<[^>]*", svg):
        for pattern in _find_values(tag, "stroke-dasharray"):
            dash_lengths = [length for length in _parse_numbers(pattern, page_size) if length > 0]
            if not dash_lengths:
                continue
            length = total_length
            if _SHAPE.match(tag):
                length = sum(_parse_numbers(re.sub(r"#\w+|\bid=\S+", "", tag), page_size))
            dash_count += length / min(dash_lengths)
    return dash_count


def _estimate_stroke_width(svg: str, page_size: float) -> float:
    """Return an upper bound on the stroke width, as if every enlarging transform applied to the widest stroke."""
    widths = [width for value in _find_values(svg, "stroke-width") for width in _parse_numbers(value, page_size)]
    scales = [
        max([1.0, *_parse_numbers(arguments, page_size)[:4]])
        for arguments in re.findall(r"(?:scale|matrix)\s*\(([^()]*)", svg)
    ]
    return max([1.0, *widths]) * math.prod(scales)


def _find_values(text: str, name_pattern: str) -> list[str]:
    """Return the values of the attributes and `style` properties whose name matches `name_pattern`."""
    return re.findall(rf"""(?<![\w-]){name_pattern}\s*[=:]\s*["']?([^;"']*)""", text)


def _parse_numbers(text: str, page_size: float) -> list[float]:
    """Return the magnitudes of the numbers in `text`, in user units. Percentages are of `page_size`."""
    unit_sizes = UNIT_SIZES | {"%": page_size / 100, "": 1.0}
    return [float(digits) * unit_sizes[unit] for digits, unit in _NUMBER.findall(text)]
