"""Best routes on navmeshes."""

import math

import numpy as np
import pytest
import shapely

from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.surface import SQUEEZE, Destination
from pathviz.world.ground import Rect
from pathviz.world.outlines.outline import BuildingOutline, corners_of, rotated
from tests.disc_routes import DiscRoutes, outlines_of
from tests.meshes import BRIDGE, mesh_of, rectangle, squares

TWO_BANKS = rectangle(0, 0, 10, 10), rectangle(14, 0, 24, 10)


def route(mesh, start, goal, reach=0, buildings=None, finder=None):
    surface = mesh if isinstance(mesh, MeshSurface) else MeshSurface(mesh, buildings or {})
    to = Destination(*goal[:2], reach, 0.4, 1, *goal[2:])
    return (finder or RouteFinder()).route(surface, np.array([*start, np.nan][:3]), to)


def rows(*points):
    return [pytest.approx(point, abs=1e-6) for point in points]


@pytest.mark.parametrize("count", [0, 4])
def test_routes_are_as_short_as_a_visibility_graph_allows(count):
    random, finder = np.random.default_rng(2), RouteFinder()
    is_open = random.random((8, 8)) > 0.15
    mesh = mesh_of(*(np.array(square) * 3 for square in squares(is_open)))
    rects = [rotated(Rect(*random.uniform(2, 18, 2), 5, 1), random.uniform(0, 3)) for _ in range(count)]
    ys, xs = 3 * np.argwhere(~np.pad(is_open, 1)).T
    holes = shapely.union_all(shapely.box(xs - 3, ys - 3, xs, ys))
    oracle = DiscRoutes((holes, 1e-4), (outlines_of(rects), SQUEEZE * 0.4))
    surface, points = MeshSurface(mesh, dict(zip("abcd", rects, strict=False))), oracle.free_points(random, 24, 50)
    for number, start in enumerate(points[:-1]):
        goal = points[number + 1 if number < 12 else -1]  # the rest come to share a field
        found = route(surface, start, goal, finder=finder)
        assert (math.inf if found is None else found.cost) == pytest.approx(oracle.length(start, goal), rel=0.01)
        assert found is None or shapely.LineString(found.points[:, :2]).length == pytest.approx(found.cost)


def test_a_route_to_another_floor_has_heights_and_only_its_corners():
    mesh = mesh_of(*BRIDGE)
    found = route(mesh, (10, 10, 0), (10, 10, 3))
    assert found.points.tolist() == rows((10, 10, 0), (0, 4, 0), (-10, 4, 3), (-10, 8, 3), (10, 10, 3))
    assert route(mesh, (5, 2, 0), (-12, 2, 3)).points.tolist() == rows((5, 2, 0), (-12, 2, 3))


def test_a_goal_with_no_height_is_on_whichever_floor_is_nearest():
    mesh = mesh_of(*BRIDGE)
    assert route(mesh, (-12, 6, 3), (10, 10)).points[-1].tolist() == [10, 10, 3]
    assert route(mesh, (-3, 1, 1), (10, 19)).points[-1].tolist() == [10, 19, 0]


@pytest.mark.parametrize("costs", [{}, {0: 2}])
def test_the_ends_of_a_link_stay_even_on_a_straight_line(costs):
    mesh = mesh_of(*TWO_BANKS, links=[(9, 5, 0, 15, 5, 0, False)], area_costs=costs)
    found = route(mesh, (1, 5, 0), (20, 5, 0))
    assert found.points[:, 0].tolist() == [1, 9, 15, 20]
    assert found.cost == pytest.approx(6 + 13 * costs.get(0, 1))
    assert route(mesh, (20, 5, 0), (1, 5, 0)) is None


def test_a_route_goes_round_a_dear_area():
    strips = rectangle(0, 0, 4, 6), rectangle(4, 0, 8, 4), rectangle(4, 4, 8, 6), rectangle(8, 0, 12, 6)
    found = route(mesh_of(*strips, areas=[0, 1, 0, 0], area_costs={1: 5}), (0, 1, 0), (12, 1, 0))
    assert found.points[:, :2].tolist() == rows((0, 1), (4, 4), (8, 4), (12, 1))
    assert found.cost == pytest.approx(14)


def test_a_ranged_unit_stops_at_the_bank_if_that_is_within_reach():
    mesh = mesh_of(*TWO_BANKS)
    assert route(mesh, (1, 5, 0), (15, 5, 0), reach=6).points[-1].tolist() == [10, 5, 0]
    assert route(mesh, (1, 5, 0), (15, 5, 0), reach=4) is None


def test_ends_that_are_off_the_mesh_count_from_its_edge():
    found = route(mesh_of(*TWO_BANKS), (-0.2, 5, 0), (11, 5, 0))
    assert found.points.tolist() == rows((-0.2, 5, 0), (10, 5, 0))


def test_a_goal_in_a_building_is_reached_on_the_best_side():
    mesh, hall = mesh_of(rectangle(0, 0, 20, 20)), {"hall": Rect(8, 8, 4, 4)}
    assert route(mesh, (1, 10, 0), (10, 10, 0), buildings=hall).points[-1, :2].tolist() == rows(7.64, 10)
    assert route(mesh, (10, 19, 0), (10, 10, 0), buildings=hall).points[-1, :2].tolist() == rows(10, 12.36)


def test_a_building_on_another_floor_is_not_in_the_way():
    mesh, corners = mesh_of(*BRIDGE), corners_of(Rect(6, 9, 2, 2))
    for floor, is_in_the_way in ((0, True), (3, False)):
        found = route(mesh, (2, 10, 0), (14, 10, 0), buildings={"tower": BuildingOutline(corners, floor)})
        assert (found.cost > 12.1) == is_in_the_way


def test_the_mesh_is_carved_only_for_a_route_that_touches_a_building_that_is_not_cut_out_yet(monkeypatch):
    mesh, finder, carved, carve = mesh_of(rectangle(0, 0, 20, 20)), RouteFinder(), [], MeshSurface.carved_for
    monkeypatch.setattr(MeshSurface, "carved_for", lambda *given: carved.append(given) or carve(*given))
    rects = {"far": Rect(9, 16, 2, 2), "low": Rect(9, 8, 2, 5), "aside": Rect(1, 1, 2, 2), "high": Rect(9, 2, 2, 6)}
    steps = [  # the buildings that stand, a y that the route gets to, and how often the mesh has been carved by then
        (["far"], 10, 0),
        (["far", "low"], 8, 1),
        (["far", "low", "aside"], 8, 1),
        (["far", "low", "aside", "high"], 13, 2),
        (["far", "aside", "high"], 10, 2),
    ]
    for names, y, times in steps:
        found = route(mesh, (1, 10, 0), (19, 10, 0), buildings={name: rects[name] for name in names}, finder=finder)
        assert (found.points[1, 1], len(carved)) == (pytest.approx(y, abs=0.4), times)
