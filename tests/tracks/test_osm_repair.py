"""Tests each step of the street repair, on a map with that one defect."""

import math

import pytest
import shapely

from arcade_racer.core.progress import ignore_progress
from arcade_racer.tracks.osm import streets
from arcade_racer.tracks.osm.extract import MapExtract
from arcade_racer.tracks.osm.importer import import_town
from arcade_racer.tracks.osm.reader import read_osm_map
from arcade_racer.tracks.osm.repair import StreetRepairer
from tests.support.osm_maps import FRANCE, MapBuilder


@pytest.fixture
def make_repairer(tmp_path):
    """Return a function that creates a `StreetRepairer` for the unrepaired streets of a `MapBuilder`."""

    def create_repairer(builder):
        osm_map = read_osm_map(builder.save(tmp_path), ignore_progress)
        graph, _ = streets.build_street_graph(MapExtract.from_map(osm_map, FRANCE))
        return StreetRepairer(graph)

    return create_repairer


def get_street_names(repairer):
    return {link.road.name for link in repairer.graph.links}


def count_arms_near(repairer, x, y):
    """Return the arm count of each node within 15 m of (`x`, `y`)."""
    graph = repairer.graph
    return [len(arms) for name, arms in graph.arms.items() if math.dist(graph.nodes[name].at, (x, y)) < 15]


def test_disconnected_street_and_one_way_dead_end_are_dropped(make_repairer):
    builder = MapBuilder().add_grid()
    builder.add_street((400, 0), (500, 0), name="Island")
    builder.add_street((0, 150), (0, 250), (0, 260), name="Close")
    builder.add_street((150, 0), (250, 0), oneway="yes", name="Trap")
    repairer = make_repairer(builder)
    assert repairer.drop_unreachable()
    assert get_street_names(repairer) & {"Island", "Trap", "Close"} == {"Close"}


def test_staggered_crossing_becomes_one_junction(make_repairer):
    builder = MapBuilder().add_street((-90, 0), (0, 0), (5, 0), (90, 0))
    builder.add_street((0, 0), (0, 90))
    builder.add_street((5, 0), (5, -90))
    repairer = make_repairer(builder)
    assert repairer.merge_close_nodes()
    assert count_arms_near(repairer, 0, 0) == [4]


@pytest.mark.parametrize(("second_tags", "link_count"), [({}, 1), ({"maxspeed": "70"}, 2), ({"oneway": "yes"}, 2)])
def test_consecutive_ways_are_joined_unless_their_tags_differ(make_repairer, second_tags, link_count):
    repairer = make_repairer(MapBuilder().add_street((-90, 0), (0, 0)).add_street((0, 0), (90, 0), **second_tags))
    repairer.join_streets()
    assert len(repairer.graph.links) == link_count


@pytest.mark.parametrize(("size", "link_count"), [(60, 3), (10, 1)])
def test_self_loop_is_split_or_dropped_if_short(make_repairer, size, link_count):
    repairer = make_repairer(MapBuilder().add_street((-90, 0), (0, 0), (size, size), (size, -size), (0, 0)))
    assert repairer.split_loops()
    assert len(repairer.graph.links) == link_count


def test_node_with_too_many_arms_loses_its_shortest_street(make_repairer):
    builder = MapBuilder()
    for index in range(9):
        length = 90 + index
        angle = index * 0.7
        builder.add_street((0, 0), (length * math.cos(angle), length * math.sin(angle)), name=f"Ray {index}")
    repairer = make_repairer(builder)
    assert repairer.prune_crowded_nodes()
    assert get_street_names(repairer) == {f"Ray {index}" for index in range(1, 9)}


def test_short_street_merges_its_junctions_and_stub_is_dropped(make_repairer):
    builder = MapBuilder().add_street((-90, 0), (0, 0), (14, 0), (100, 0), (200, 0))
    builder.add_street((100, 0), (100, 12), name="Stub")
    builder.add_street((0, 0), (0, 90))
    builder.add_street((14, 0), (14, -90))
    repairer = make_repairer(builder)
    assert repairer.repair_short_streets()
    assert count_arms_near(repairer, 7, 0) == [4]
    assert "Stub" not in get_street_names(repairer)


def test_too_sharp_hairpin_becomes_a_junction(make_repairer):
    repairer = make_repairer(MapBuilder().add_street((-200, 0), (0, 0), (-200, 22)))
    assert repairer.make_corners()
    assert [len(repairer.graph.arms[name]) for name in repairer.graph.corners] == [2]


def test_one_way_streets_that_meet_sharply_stay_connected_after_repair(make_repairer):
    builder = MapBuilder().add_grid()
    builder.add_street((150, 0), (300, 70), oneway="yes")
    builder.add_street((300, 70), (150, 150), oneway="yes")
    builder.add_street((0, 150), (0, 300), oneway="yes")
    builder.add_street((0, 300), (-12, 230), (-150, 150), oneway="yes")
    repairer = make_repairer(builder)
    repairer.add_turning_circles()
    repairer.run(ignore_progress)
    assert not repairer.add_turning_circles()
    assert not repairer.graph.find_disconnected_links()


def test_isolated_two_way_ring_gets_one_turning_circle(make_repairer):
    builder = MapBuilder().add_street((0, 0), (200, 0), (200, 150))
    builder.add_street((200, 150), (0, 150), (0, 0), name="Back")
    repairer = make_repairer(builder)
    assert repairer.add_turning_circles()  # otherwise its two directions would be disconnected
    assert sum(bool(node.roundabout) for node in repairer.graph.nodes.values()) == 1


def test_overlapping_streets_are_moved_apart(make_repairer):
    builder = MapBuilder().add_grid()
    builder.add_street((-150, 0), (-140, 50), (-120, 40), (-95, 5), (-55, 5), (-30, 40), (-10, 50), (0, 0), name="Bow")
    repairer = make_repairer(builder)
    repairer.run(ignore_progress)
    moved_street = shapely.union_all([link.shape for link in repairer.graph.links if link.road.name == "Bow"])
    assert repairer.graph.repair_counts["moved"]
    assert moved_street.length > 150


@pytest.mark.parametrize(("tags", "flyover_count"), [({}, 0), ({"bridge": "yes"}, 1), ({"tunnel": "yes"}, 1)])
def test_crossing_without_a_node_becomes_a_junction_or_flyover(tmp_path, tags, flyover_count):
    builder = MapBuilder().add_grid()
    builder.add_street((-150, -150), (-230, -150), (-230, -75), (-190, -75))
    builder.add_street((-190, -75), (-110, -75), **tags)
    builder.add_street((-110, -75), (-60, -75))
    town = import_town(builder.save(tmp_path), None, FRANCE, ignore_progress)
    assert len(town.geometry.flyovers) == flyover_count
    assert sum(math.dist(junction.position, (-150, -75)) < 10 for junction in town.junctions) == 1 - flyover_count
