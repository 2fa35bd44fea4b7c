"""Tests the highway generator and the highway's reference line."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from arcade_racer.road.highway.generator import MAX_HEADING_DEVIATION, generate_highway_layout
from arcade_racer.road.highway.highway import NORTH, Highway
from tests.support.scenario import HIGHWAY_CONFIG, make_road

ROAD = Highway.bake(generate_highway_layout(HIGHWAY_CONFIG.road, 5))


@given(st.floats(-500, 300_000), st.floats(-40, 40), st.floats(-30, 30))
def test_to_frenet_inverts_to_world(s, u, error):
    assert ROAD.path.to_frenet(ROAD.path.to_world(s, u), near=s + error) == pytest.approx((s, u), abs=1e-6)


def test_to_frenet_works_without_near_hint():
    assert ROAD.path.to_frenet(ROAD.path.to_world(130_000, 3)) == pytest.approx((130_000, 3))


def test_positive_u_and_curvature_are_to_the_left():
    assert make_road().path.to_world(10, 2) == pytest.approx((-2, 10))
    assert make_road(0.004).path.get_curvature(50) == pytest.approx(0.004)
    assert make_road(0.004).path.to_world(50)[0] < 0


@pytest.mark.parametrize("seed", range(5))
def test_generated_highway_curves_smoothly_within_heading_limit(seed):
    path = Highway.bake(generate_highway_layout(HIGHWAY_CONFIG.road, seed)).path
    arc_lengths = range(0, round(path.length) + 1000, 8)
    max_deviation = max(abs(path.get_heading(s) - NORTH) for s in arc_lengths)
    assert MAX_HEADING_DEVIATION / 2 < max_deviation <= MAX_HEADING_DEVIATION + 1e-9
    assert max(abs(path.get_curvature(s)) for s in arc_lengths) <= 1.001 / HIGHWAY_CONFIG.road.min_radius
    assert all(math.dist(path.to_world(s), path.to_world(s + 8)) == pytest.approx(8, abs=0.01) for s in arc_lengths)


def test_layout_is_determined_by_seed():
    assert generate_highway_layout(HIGHWAY_CONFIG.road, 1) == generate_highway_layout(HIGHWAY_CONFIG.road, 1)
    assert (
        generate_highway_layout(HIGHWAY_CONFIG.road, 1).bends != generate_highway_layout(HIGHWAY_CONFIG.road, 2).bends
    )


@pytest.mark.parametrize(("min_lanes", "max_lanes"), [(3, 5), (3, 3), (4, 4), (4, 5)])
def test_lane_counts_span_configured_range(min_lanes, max_lanes):
    road = Highway.bake(
        generate_highway_layout(replace(HIGHWAY_CONFIG.road, min_lanes=min_lanes, max_lanes=max_lanes), 1)
    )
    assert {len(road.get_lanes(s)) for s in range(0, 70_000, 50)} == set(range(min_lanes, max_lanes + 1))


def test_edges_are_continuous():
    edges = [ROAD.get_edges(s) for s in range(20_000)]
    assert (
        max(abs(a - b) for current, following in pairwise(edges) for a, b in zip(current, following, strict=True)) < 0.1
    )
