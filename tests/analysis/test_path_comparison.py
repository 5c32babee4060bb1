import math

import numpy as np
import pytest
from meshes import BRIDGE, mesh_of, rectangle, squares

from pathviz.analysis.searches.path_comparison import PathVerdict, compare_all_paths, compare_path
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.rect import Rect

#   +---+---2---+---+      Polygon 2 is the near way round the block, and polygon 3 the far way.
#   | 0 |#######| 1 |
#   +---+---3---+---+
RING = [rectangle(0, 0, 4, 20), rectangle(10, 0, 14, 20), rectangle(4, 0, 10, 2), rectangle(4, 18, 10, 20)]
NEAR_WAY, FAR_WAY = [(1, 6), (4, 2), (10, 2), (13, 6)], [(1, 6), (4, 18), (10, 18), (13, 6)]
FAR_LENGTH = 6 + 2 * math.hypot(3, 12)
METRES = Space(unit="m")


def timeline_of(mesh, waypoints, at=None, goal=(np.nan, np.nan), buildings=None, **keys):
    points, timeline, units = np.array(waypoints, float), Timeline("test"), unknown_rows(1)
    heights = points[:, 2] if points.shape[1] == 3 else None
    timeline.paths.append(PathRecord(0, points[:, :2], points[:, :2], heights=heights, **keys))
    units["id"], units["path"], (units["goal_x"], units["goal_y"]) = 0, 0, goal
    units["x"], units["y"], units["z"] = [*(at or waypoints[0]), np.nan][:3]
    timeline.append(Frame(0, units, mesh=mesh, buildings=buildings or {}))
    return timeline


def compared(*arguments, **keys):
    return compare_path(timeline_of(*arguments, **keys), 0, 0)


@pytest.mark.parametrize("scale", [0.001, 1, 100])
def test_the_far_way_round_is_longer_from_the_portal_that_starts_it(scale):
    mesh = mesh_of(*np.multiply(RING, scale).tolist(), metre=scale)
    far = compared(mesh, np.multiply(FAR_WAY, scale).tolist())
    assert (far.verdict, far.excess / scale) == (PathVerdict.LONGER, pytest.approx(FAR_LENGTH - 16))
    assert far.parting.portal / scale == pytest.approx(np.array([[4, 18, 0], [4, 20, 0]]))
    assert far.sentence(Space(tile_size=1 / scale, unit="m")) == (
        "Its path is 14.74 m (92%) longer than the shortest (16.00 m); they part at x 4, y 19, where it goes from "
        "polygon 0 to 3 and not to 2."
    )


def test_rounded_corners_of_the_shortest_path_are_no_fault():
    near = compared(mesh_of(*RING), [(1, 6), (4.004, 2.004), (9.996, 2.004), (13, 6)])
    assert (near.sentence(METRES), near.parting) == ("Its path is the shortest: 16.00 m.", None)


def test_a_turn_inside_the_right_corridor_is_named():
    slack = compared(mesh_of(*RING), [(1, 6), (3.9, 1.9), (7, 0.2), (10, 2), (13, 6)])
    assert slack.parting is None
    assert slack.sentence(METRES).endswith("; it turns at x 7, y 0.2 with no need.")


def test_a_turn_at_a_vertex_in_open_ground_comes_from_a_corridor_on_its_wrong_side():
    mesh, bent = mesh_of(*squares(np.ones((2, 2), bool))), [(0.1, 0.9), (1, 1), (1.1, 1.9)]
    assert compared(mesh, bent, corridor=np.array([0, 1, 77, 3])).parting[1:] == (0, 1, 2)
    assert compared(mesh, bent).parting[1:] == (0, 1, 2)
    assert compared(mesh, bent, corridor=np.array([0, 2, 3])).parting is None


def test_of_two_partings_the_one_that_costs_is_given():
    is_open = np.ones((7, 9), bool)
    is_open[1, 1] = is_open[1:6, 6] = False
    way = [(0.5, 1.5), (1, 2), (2, 2), (4, 1), (6, 6), (7, 6), (8.5, 1.5)]
    comparison = compared(mesh_of(*squares(is_open)), way)
    assert comparison.parting.portal[:, 0].min() >= 3


def test_only_the_next_corners_are_judged_by_the_best_way_on_to_the_goal():
    mesh = mesh_of(*RING)
    for waypoints in (FAR_WAY[:3], FAR_WAY[1:3]):
        far = compared(mesh, waypoints, at=(1, 6), goal=(13, 6))
        assert far.route.length == pytest.approx(FAR_LENGTH)
        assert "at least 14.74 m (92%) longer" in far.sentence(METRES)
    near = compared(mesh, NEAR_WAY[1:2], at=(1, 6), goal=(13, 6))
    assert near.sentence(METRES) == "The corners that were logged are on the shortest path, of 16.00 m."


@pytest.mark.parametrize(
    ("waypoints", "keys"),
    [
        ([(1, 6), (4, 18)], {"goal": (13, 6), "is_partial": True}),
        ([(1, 6), (1, 15)], {"goal": (1, 10)}),  # a place in a formation
        ([(1, 6), (1, 15)], {"at": (3, 12)}),  # the path of the group's leader
        ([(4, 2), (10, 2), (13, 6)], {"at": (7, 2)}),  # it is already on its way
    ],
)
def test_a_path_is_judged_between_its_own_ends(waypoints, keys):
    assert compared(mesh_of(*RING), waypoints, **keys).verdict is PathVerdict.SHORTEST


def test_a_way_round_a_costly_area_is_cheaper_even_along_its_border():
    outlines = [rectangle(0, 0, 4, 20), rectangle(4, 0, 10, 18), rectangle(4, 18, 10, 20), rectangle(10, 0, 14, 20)]
    for order in (1, -1):
        mud, damp, unknown = (
            compared(mesh_of(*outlines[::order], areas=[0, 1, 0, 0][::order], area_costs=costs), FAR_WAY)
            for costs in ({1: 10}, {1: 2}, {})
        )
        assert mud.sentence(METRES).endswith("but is cheaper: its cost is 53% less.")
        assert damp.verdict is unknown.verdict is PathVerdict.LONGER
        assert unknown.sentence(METRES).endswith("perhaps to avoid area 1, whose cost was not logged.")


def test_a_building_on_the_shortest_path_is_named():
    text = compared(mesh_of(*RING), FAR_WAY, buildings={"hut": Rect(0, 19, 1, 1), "gate": Rect(6, 0, 1, 3)})
    assert 'through the building "gate"' in text.sentence(METRES)


def test_a_path_through_a_wall_is_not_called_the_shortest():
    assert compared(mesh_of(*RING), [(1, 6), (13, 6)]).verdict is PathVerdict.OFF_MESH
    apart = compared(mesh_of(*RING[:2]), [(1, 6), (13, 6)])
    assert apart.sentence(METRES) == "Its path leaves the mesh, on which no way joins its ends."


def test_a_ramp_adds_no_length_and_waypoints_need_no_heights():
    way = [(-12, 11, 3), (-10, 4, 3), (0, 4, 0), (8, 10, 0)]
    for waypoints in (way, [point[:2] for point in way]):
        assert compared(mesh_of(*BRIDGE), waypoints, at=way[0]).verdict is PathVerdict.SHORTEST
    along = compared(mesh_of(*BRIDGE), [(2, 10), (12, 10)], at=(2, 10, 3))
    assert along.shortest.points[:, 2].tolist() == [3, 3]


def test_links_count_on_both_paths():
    mesh = mesh_of(*BRIDGE, links=[(8, 11, 3, 8, 15, 0, True)])
    drop = compared(mesh, [(8, 10, 3), (8, 11, 3), (8, 15, 0), (8, 17, 0)])
    assert (drop.verdict, drop.route.length) == (PathVerdict.SHORTEST, 8)
    by_ramp = compared(mesh, [(8, 10, 3), (-10, 8, 3), (-10, 4, 3), (0, 4, 0), (8, 17, 0)])
    assert by_ramp.parting[1:] == (3, 2, 0)
    by_link = compared(mesh, [(-9, 9, 3), (8, 11, 3), (8, 15, 0), (0, 4, 0), (-5, 3, 1.5)])
    assert by_link.parting.portal.tolist() == [[8, 11, 3]] * 2


def test_each_path_is_compared_once_on_the_mesh_of_its_time():
    timeline = timeline_of(mesh_of(*RING[:2], RING[3]), FAR_WAY)
    timeline.append(Frame(1, timeline.first.units, mesh=mesh_of(*RING)))
    assert (
        [one.verdict for one in compare_all_paths(timeline)] == [compare_path(timeline, 0, 0).verdict] == ["shortest"]
    )


def test_a_path_on_no_mesh_or_of_one_point_has_no_comparison():
    assert compared(None, FAR_WAY) is compared(mesh_of(), FAR_WAY) is compared(mesh_of(*RING), [(1, 6)]) is None
