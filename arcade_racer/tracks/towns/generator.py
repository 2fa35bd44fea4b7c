"""Generates a town from a seed: a warped grid with avenues, missing and one-way streets, roundabouts and parks."""

import math
from contextlib import suppress
from itertools import pairwise, product
from random import Random
from typing import get_args

from arcade_racer.core.errors import BadInputError
from arcade_racer.geometry import polyline
from arcade_racer.road.town.layout import JunctionControl, Node, StyleName, TownLayout, TownRoad
from arcade_racer.road.town.town import Town

GENERATED_TOWN_NAME = "Newtown"
GENERATED_TOWN_DESCRIPTION = "Laid out afresh from each seed"
CARS_PER_NODE = 5.0
MIN_ROW_COUNT = 5
BLOCK_SIZE_RANGE_M = (78.0, 104.0)
WARP_AMPLITUDE_M = 16.0
WARP_WAVELENGTH_RANGE = (5.0, 9.0)  # in blocks
JITTER_M = 5.0
AVENUE_INTERVAL = 3  # in grid lines
MISSING_STREET_PROBABILITY = 0.12
ONE_WAY_PROBABILITY = 0.25
ROUNDABOUT_PROBABILITY = 0.12
ROUNDABOUT_RADIUS_M = 22.0
PARK_PROBABILITY = 0.12
YARD_SHORTCUT_PROBABILITY = 0.2  # for a block that is not a park; every park has a shortcut
MIN_STREET_LENGTH_M = 10.0  # between its stop lines
MAX_ATTEMPTS = 50
# A larger town would nearly always be rejected somewhere, so it gets roundabouts only where their arms are far apart.
MAX_UNCHECKED_ROW_COUNT = 14
MIN_ROUNDABOUT_ARM_ANGLE = math.radians(81)

Cell = tuple[int, int]


def get_row_count(cars: int) -> int:
    """Return the number of nodes on each side of the square grid that is generated for `cars` cars."""
    return max(round(math.sqrt(cars / CARS_PER_NODE)), MIN_ROW_COUNT)


def generate_town(seed: int, cars: int) -> Town:
    """Generate a town that is large enough for `cars` cars. Invalid or cramped layouts are regenerated."""
    rng = Random(f"town {seed}")
    row_count = get_row_count(cars)
    for _ in range(MAX_ATTEMPTS - 1):
        with suppress(BadInputError):
            town = Town.bake(_generate_layout(rng, row_count))
            if all(polyline.compute_arc_lengths(line)[-1] >= MIN_STREET_LENGTH_M for line in town.centre_lines):
                return town
    return Town.bake(_generate_layout(rng, row_count))


def _generate_layout(rng: Random, row_count: int) -> TownLayout:
    """Return a random layout on a grid of `row_count` by `row_count` nodes."""
    positions = _generate_positions(rng, row_count)
    first_avenue = rng.randrange(1, AVENUE_INTERVAL + 1)
    avenues = set(range(first_avenue, row_count - 1, AVENUE_INTERVAL))
    thinned_cells: set[Cell] = set()  # these nodes have lost a street or a direction, and may not lose another
    roads = []
    for line, is_column in product(range(row_count), (False, True)):
        cells = [(line, index) if is_column else (index, line) for index in range(row_count)]
        is_side_street = line not in avenues and 0 < line < row_count - 1
        is_one_way = is_side_street and line - 1 in avenues and rng.random() < ONE_WAY_PROBABILITY
        cells = cells[:: rng.choice((1, -1))]
        runs = _remove_random_streets(rng, cells, thinned_cells) if is_side_street and not is_one_way else [cells]
        if is_one_way:
            thinned_cells.update(cells)
        if line in avenues:
            lane_count, limit = 2, 60.0
        else:
            lane_count, limit = 1, 40.0 if is_side_street else 50.0
        roads += [
            TownRoad(tuple(map(_format_node_name, run)), lanes=lane_count, one_way=is_one_way, limit=limit)
            for run in runs
        ]

    nodes = {}
    for cell, position in positions.items():
        is_inner = all(0 < line < row_count - 1 for line in cell)
        avenue_count = sum(line in avenues for line in cell)
        is_candidate = is_inner and not avenue_count and not any(line % 2 for line in cell)  # one node in four
        is_roundabout = is_candidate and rng.random() < 4 * ROUNDABOUT_PROBABILITY
        if is_roundabout and (row_count <= MAX_UNCHECKED_ROW_COUNT or _has_space_for_roundabout(positions, cell)):
            nodes[_format_node_name(cell)] = Node(position, roundabout=ROUNDABOUT_RADIUS_M)
            continue
        choices: list[JunctionControl] = (
            ["signals", "signals", "priority"] if avenue_count else ["priority", "priority", "all-way"]
        )
        control: JunctionControl = "priority"
        if avenue_count == 2:
            control = "signals"
        elif is_inner:
            control = rng.choice(choices)
        nodes[_format_node_name(cell)] = Node(position, control, crosswalks=control != "priority")

    block_samples = {block: rng.random() for block in product(range(row_count - 1), range(row_count - 1))}
    park_diagonals = [
        (positions[column, row], positions[column + 1, row + 1])
        for (column, row), sample in block_samples.items()
        if sample < PARK_PROBABILITY
    ]
    shortcuts = [
        _get_diagonal(block)
        for block, sample in block_samples.items()
        if sample < PARK_PROBABILITY + YARD_SHORTCUT_PROBABILITY
    ]
    style = rng.choice(get_args(StyleName))
    return TownLayout(
        nodes,
        tuple(roads),
        name=GENERATED_TOWN_NAME,
        about=GENERATED_TOWN_DESCRIPTION,
        style=style,
        parks=tuple(((x0 + x1) / 2, (y0 + y1) / 2) for (x0, y0), (x1, y1) in park_diagonals),
        short_cuts=tuple(ends for ends in shortcuts if not any(nodes[name].roundabout for name in ends)),
    )


def _get_diagonal(block: Cell) -> tuple[str, str]:
    """Return the names of the nodes at two opposite corners of `block`.

    The diagonal rises in one column and falls in the next, so that no junction has more than two.
    """
    column, row = block
    return _format_node_name((column, row + column % 2)), _format_node_name((column + 1, row + 1 - column % 2))


def _has_space_for_roundabout(positions: dict[Cell, tuple[float, float]], cell: Cell) -> bool:
    """Return whether the four streets at `cell` are far enough apart in angle for a ring road."""
    x, y = positions[cell]
    column, row = cell
    neighbours = [positions[column + dx, row + dy] for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 0))]
    bearings = [math.atan2(to_y - y, to_x - x) for to_x, to_y in neighbours]
    return all((second - first) % math.tau > MIN_ROUNDABOUT_ARM_ANGLE for first, second in pairwise(bearings))


def _generate_positions(rng: Random, row_count: int) -> dict[Cell, tuple[float, float]]:
    """Return the position of each node: a grid with random block sizes, a sinusoidal warp and jitter."""
    widths = [rng.uniform(*BLOCK_SIZE_RANGE_M) for _ in range(row_count)]
    heights = [rng.uniform(*BLOCK_SIZE_RANGE_M) for _ in range(row_count)]
    xs = [math.fsum(widths[:index]) for index in range(row_count)]
    ys = [math.fsum(heights[:index]) for index in range(row_count)]
    waves = [(math.tau / rng.uniform(*WARP_WAVELENGTH_RANGE), rng.uniform(0, math.tau)) for _ in "xy"]

    def sample_offset(axis: int, line: int) -> float:
        """Return the warp plus random jitter in metres along `axis` (0 is x), for a node on grid line `line`."""
        frequency, phase = waves[axis]
        return WARP_AMPLITUDE_M * math.sin(frequency * line + phase) + rng.uniform(-JITTER_M, JITTER_M)

    return {
        (column, row): (round(xs[column] + sample_offset(0, row), 1), round(ys[row] + sample_offset(1, column), 1))
        for column, row in product(range(row_count), repeat=2)
    }


def _remove_random_streets(rng: Random, cells: list[Cell], thinned_cells: set[Cell]) -> list[list[Cell]]:
    """Split the grid line `cells` into runs by removing random streets, and add their ends to `thinned_cells`."""
    runs = [[cells[0]]]
    for index in range(1, len(cells)):
        ends = {cells[index - 1], cells[index]}
        is_removable = 1 < index < len(cells) - 1 and not ends & thinned_cells
        if is_removable and rng.random() < MISSING_STREET_PROBABILITY:
            thinned_cells.update(ends)
            runs.append([])
        runs[-1].append(cells[index])
    return runs


def _format_node_name(cell: Cell) -> str:
    """Return the name of the node at the grid position `cell`, such as "n2-3" for (2, 3)."""
    return f"n{cell[0]}-{cell[1]}"
