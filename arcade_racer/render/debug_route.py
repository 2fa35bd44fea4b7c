"""Draws a circuit's cells and waypoints in the debug overlay."""

from bisect import bisect_right
from functools import lru_cache

import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.palette import AMBER, GOLD, GREEN
from arcade_racer.gfx.svg import OUTLINE, WHITE
from arcade_racer.render.labels import LabelLayout
from arcade_racer.render.scene import Scene
from arcade_racer.road.circuit.cells import get_cell_centre, make_waypoints
from arcade_racer.road.circuit.circuit import CELL_SIZE_M, Circuit

SAMPLES_PER_WAYPOINT = 4  # on a circuit that has no cells


def draw_circuit_route(scene: Scene, circuit: Circuit, labels: LabelLayout) -> None:
    """Draw the circuit's cells in driving order and its waypoints, marking the current and next ones."""
    canvas = scene.canvas
    viewport = scene.viewport
    cells = circuit.layout.cells

    def to_canvas(point: Point) -> Point:
        """Convert a world position to canvas coordinates."""
        x, y = viewport.to_screen(*point)
        return x / canvas.zoom, y / canvas.zoom

    for cell_index, cell in enumerate(cells):
        centre = get_cell_centre(cell)
        if viewport.is_visible(*centre, margin_m=CELL_SIZE_M):
            ends = viewport.to_screen(*get_cell_centre(cells[cell_index - 1])), viewport.to_screen(*centre)
            pygame.draw.aaline(scene.surface, GREEN, *ends, max(round(2 * canvas.zoom), 1))
            labels.add(to_canvas(centre), -20, (f"{cell_index}  {cell}", 18, GREEN))
    points, arc_lengths = _compute_waypoints(circuit)
    for point in points:
        if viewport.is_visible(*point):
            canvas.draw_disc(*to_canvas(point), 4, OUTLINE)
            canvas.draw_disc(*to_canvas(point), 3, WHITE)
    current = bisect_right(arc_lengths, scene.frame.focus_s % circuit.path.length)
    for step, label, colour in ((0, "current", GOLD), (1, "next", AMBER)):
        x, y = to_canvas(points[(current + step) % len(points)])
        canvas.draw_disc(x, y, 10, colour, ring_width=3)
        labels.add((x, y), 22, (label, 14, colour))


@lru_cache(maxsize=1)
def _compute_waypoints(circuit: Circuit) -> tuple[list[Point], list[float]]:
    """Return the world positions of the circuit's waypoints, and the `s` of each."""
    path = circuit.path
    points = make_waypoints(circuit.layout.cells) or [sample[:2] for sample in path.samples[:-1:SAMPLES_PER_WAYPOINT]]
    arc_lengths = [0.0]
    for point in points[1:]:
        arc_lengths.append(path.to_frenet(point, arc_lengths[-1], max_search_distance=CELL_SIZE_M)[0])
    return points, arc_lengths
