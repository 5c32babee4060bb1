"""Best routes on tiles, and among buildings where there is no map."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely

from pathviz.analysis.ground import best_routes
from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.routing import shortest
from pathviz.analysis.ground.surface import Destination, Surface
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile
from pathviz.world.outlines.outline import BuildingOutline, rotated
from tests.disc_routes import DiscRoutes, cheapest_cost, outlines_of, walls_of
from tests.playing import ground_of

WALL_WITH_DOOR = """
    ....#....
    ....#....
    .........
    ....#....
    ....#....
    ....#....
    ....#....
"""


def route(ground, start, goal, radius=0.3, reach=0, walls=Domain.LAND, finder=None, **more):
    ground = ground_of(ground) if isinstance(ground, str) else ground
    surface = ground if isinstance(ground, Surface) else TileSurface(ground)
    to = Destination(*goal, reach, radius, walls, **more)
    return (finder or RouteFinder()).route(surface, np.array([*start, np.nan]), to)


def end_of(found):
    return pytest.approx(found.points[-1, :2].tolist(), abs=0.01)


def open_ground(width, height, costs=None):
    return Ground(Terrain(np.zeros((height, width), np.uint8), costs=costs))


def random_ground(random, side, share, buildings):
    is_rock = random.random((side, side)) < share
    for step in ((1, 0), (1, 1), (1, -1)):
        is_rock[tuple(((random.integers(0, side, 2) + np.outer(np.arange(side // 2), step)) % side).T)] = True
    ground = Ground(Terrain(is_rock.astype(np.uint8) * np.uint8(Tile.ROCK)))
    for number in range(buildings):
        rect = Rect(*random.uniform(0, side - 3, 2), random.uniform(0.1, 3), random.uniform(1, 6))
        ground = ground.with_building(str(number), rotated(rect, random.uniform(0, 3)))
    return ground


@pytest.mark.parametrize(
    ("radius", "whole_radius", "share", "buildings"),
    [(0, 0, 0.15, 0), (0.3, 0, 0.12, 0), (0.7, 0, 0.03, 0), (1.1, 0, 0, 0), (0.4, 0.4, 0.03, 5), (-0.1, 0.5, 0.04, 3)],
)
def test_routes_are_as_short_as_a_visibility_graph_allows(radius, whole_radius, share, buildings):
    random, finder = np.random.default_rng(buildings + 1), RouteFinder()
    ground = random_ground(random, 20, share, buildings)
    (tiles, outlines), margin = walls_of(ground), max(radius, 1e-3)
    oracle = DiscRoutes((tiles, margin), (outlines, whole_radius))
    points, bent = oracle.free_points(random, 20, 24), 0
    for number, start in enumerate(points[:-1]):
        goal = points[number + 1 if number < 12 else -1]  # the rest go on with one search
        found = route(ground, start, goal, radius, finder=finder, whole_radius=whole_radius)
        assert (math.inf if found is None else found.cost) == pytest.approx(oracle.length(start, goal), rel=0.01)
        if found is not None:
            line, bent = shapely.LineString(found.points[:, :2]), bent + (len(found.points) > 2)
            assert line.length == pytest.approx(found.cost)
            assert line.distance(tiles) > 0.95 * margin
            assert not line.distance(outlines) < 0.95 * whole_radius
    assert bent >= 8


def test_a_route_to_a_reach_is_the_shortest_to_any_place_on_its_rim():
    random = np.random.default_rng(3)
    ground = random_ground(random, 16, 0.1, 0)
    oracle, rim = DiscRoutes((walls_of(ground)[0], 0.3)), np.exp(1j * np.linspace(0, math.tau, 120))
    for start, goal in zip(oracle.free_points(random, 4, 4), random.uniform(9, 13, (4, 2)), strict=True):
        found = route(ground, start, goal, reach=3)
        needless = 3 - math.dist(found.points[-1, :2], goal)
        ends = goal + 3 * np.column_stack([rim.real, rim.imag])
        assert needless > -1e-9
        assert found.cost - needless == pytest.approx(oracle.length(start, ends), abs=0.1)


def test_with_no_map_a_route_goes_round_the_buildings_at_any_scale():
    random = np.random.default_rng(1)
    rects = [rotated(Rect(*random.uniform(0, 1500, 2), 500, 100), random.uniform(0, 3)) for _ in range(8)]
    rects.append(BuildingOutline([(0, 0), (600, 0), (600, 600), (500, 600), (500, 100), (0, 100)]))
    oracle, surface = DiscRoutes((outlines_of(rects), 35)), Surface({str(i): one for i, one in enumerate(rects)})
    points = np.vstack([oracle.free_points(random, 2000, 15), [(-9000, -300), (9000, 2000)]])
    for start, goal in pairwise(points):
        assert route(surface, start, goal, 35).cost == pytest.approx(oracle.length(start, goal), rel=0.005)


@pytest.mark.parametrize(("radius", "fits"), [(0.49, True), (0.5, True), (0.51, False)])
def test_a_unit_goes_through_a_door_only_if_it_fits(radius, fits):
    assert (route(WALL_WITH_DOOR, (1.5, 5.5), (7.5, 5.5), radius) is not None) == fits


@pytest.mark.parametrize(("radius", "fits"), [(1.58, True), (1.59, False)])
def test_a_gap_between_corners_is_as_wide_as_they_are_apart(radius, fits):
    tiles = np.zeros((20, 20), np.uint8)
    tiles[9, :8] = tiles[11, 11:] = Tile.ROCK  # the square root of 10 apart
    assert (route(Ground(Terrain(tiles)), (3, 3), (3, 16), radius) is not None) == fits


def test_a_route_may_end_just_behind_a_gap_that_is_too_narrow():
    tiles = np.zeros((12, 12), np.uint8)
    tiles[5, 5] = tiles[7, 7:] = Tile.ROCK
    ground = Ground(Terrain(tiles))
    wanted = DiscRoutes((walls_of(ground)[0], 0.72)).length(np.array([6.7, 6.3]), (6.3, 6.7))
    assert route(ground, (6.7, 6.3), (6.3, 6.7), 0.72).cost == pytest.approx(wanted, rel=0.03)
    assert wanted > 6


def test_not_even_a_point_passes_a_diagonal_wall():
    assert route(Ground(Terrain(np.eye(8, dtype=np.uint8) * 3)), (5.5, 1.5), (1.5, 5.5), 0) is None


def test_gates_water_and_flying_decide_the_way():
    gated = ground_of(WALL_WITH_DOOR).with_building("gate", Rect(4, 2, 1, 1), frozenset({"red"}))
    ends = (1.5, 2.5), (7.5, 2.5)
    assert route(gated, *ends, walls=gated.walls_for(Domain.LAND, "red")).cost == 6
    assert route(gated, *ends, walls=gated.walls_for(Domain.LAND, "blue")) is None
    assert route(gated, *ends, walls=0).cost == 6
    bay = "~~.~~\n~~.~~\n~~~~~"
    assert route(bay, (0.5, 0.5), (4.5, 0.5), 0, walls=Domain.WATER).cost == pytest.approx(1 + 3 * 2**0.5, abs=0.01)


def test_a_ranged_unit_stops_at_the_bank_if_that_is_within_reach():
    river = "....~~~..\n" * 5
    assert end_of(route(river, (0.5, 0.5), (8, 4.5), reach=4.3 + 1e-6)) == [3.7, 4.5]
    assert route(river, (0.5, 0.5), (7.5, 4.5), reach=3) is None
    assert route(river, (3.5, 4.5), (7.5, 4.5), reach=5).cost == 0


def test_a_goal_in_a_building_is_reached_on_the_best_side():
    ground = open_ground(14, 14).with_building("hall", Rect(5, 5, 4, 4))
    assert end_of(route(ground, (1, 7), (7, 7))) == [4.7, 7]
    assert end_of(route(ground, (7, 13), (7, 7))) == [7, 9.3]
    assert end_of(route(ground, (1, 7), (8.8, 7))) == [9.3, 7]
    walled = open_ground(14, 4).with_building("hall", Rect(5, 0, 4, 4))
    assert end_of(route(walled, (1, 2), (8.8, 2))) == [4.7, 2]


@pytest.mark.parametrize("start", [(3.9, 5.5), (4, 5.5), (4.2, 5.5), (-2, 5.5), (3.9, 7.1)])
def test_a_start_in_a_wall_or_off_the_map_has_a_route_from_the_nearest_side(start):
    found = route(WALL_WITH_DOOR, start, (7.5, 5.5))
    assert found.points[0, :2].tolist() == list(start)
    assert end_of(found) == [7.5, 5.5]
    assert found.points[:, 1].min() == pytest.approx(2.7, abs=0.03)


def test_a_unit_that_is_in_a_gap_narrower_than_itself_has_a_route_out():
    assert route("##.##\n" * 6 + ".....\n" * 3, (2.5, 0.5), (2.5, 7.5), 0.6).cost == pytest.approx(7)


def test_a_route_follows_the_ground_as_it_changes():
    finder, ground, ends = RouteFinder(), ground_of(WALL_WITH_DOOR), ((1.5, 5.5), (7.5, 5.5))
    shut = ground.with_building("wall", Rect(4, 2, 1, 1))
    assert [route(one, *ends, finder=finder) is None for one in (ground, shut, ground)] == [False, True, False]


@pytest.mark.parametrize("wall", [Rect(100, 0, 1, 200), BuildingOutline([(99, -1), (99.2, -1), (101, 201)])])
def test_regions_spare_the_search_of_a_whole_map_for_a_goal_that_has_no_route(wall, monkeypatch):
    ground = random_ground(np.random.default_rng(1), 200, 0.05, 0)
    finder, ends, budgets, search = RouteFinder(), ((3.5, 90.5), (190.5, 3.5)), [], shortest.ShortestRoutes.route
    assert route(ground, *ends, finder=finder).cost > 200
    monkeypatch.setattr(shortest.ShortestRoutes, "route", lambda *given: budgets.append(given[5]) or search(*given))
    assert route(ground.with_building("wall", wall), *ends, finder=finder) is None
    assert 0 < sum(budgets) < 5000


def test_a_search_that_fills_its_tables_leaves_the_route_to_the_grid(monkeypatch):
    ground, ends = random_ground(np.random.default_rng(1), 40, 0.1, 0), ((0.5, 0.5), (38.5, 30.5))
    exact = route(ground, *ends).cost
    monkeypatch.setattr(shortest, "_FIRST_ROWS", 64)
    assert route(ground, *ends).cost == exact
    monkeypatch.setattr(shortest, "_ROWS_TO_AN_ARRIVAL", 512)
    monkeypatch.setattr(shortest, "_FIRST_ROWS", 4096)
    monkeypatch.setattr(shortest, "_MOST_ROWS", 4096)
    assert exact != route(ground, *ends).cost == pytest.approx(exact, rel=0.02)


def test_a_route_bends_where_the_cost_changes_as_light_does():
    costs = np.full((20, 20), 2, np.uint8)
    costs[:, 10:] = 6
    ys = np.linspace(0, 20, 20_001)
    totals = np.hypot(8, ys - 2) + 3 * np.hypot(8, ys - 18)
    found = route(open_ground(20, 20, costs), (2, 2), (18, 18))
    assert found.cost == pytest.approx(totals.min(), rel=0.001)
    assert found.points[1:-1, :2].tolist() == [pytest.approx([10, ys[totals.argmin()]], abs=0.3)]


@pytest.mark.parametrize("seed", [2, 3])
def test_routes_with_costs_are_within_one_tile_of_the_cheapest_on_a_dense_graph(seed):
    random, finder = np.random.default_rng(seed), RouteFinder()
    costs = random.choice([1, 2, 2, 5, 9], (4, 4)).repeat(3, axis=0).repeat(3, axis=1).astype(np.uint8)
    ground = Ground(Terrain(random_ground(random, 12, 0, 0).terrain.tiles, costs=costs))
    goal, *starts = np.argwhere(ground.open_to(1))[random.choice(100, 25, replace=False), ::-1] + 0.5
    routes = [route(ground, start, goal, 0, finder=finder) for start in starts]
    found = [math.inf if one is None else one.cost for one in routes]
    assert found == pytest.approx(cheapest_cost(ground, starts, goal), abs=1)


def test_a_cheap_route_keeps_its_radius_from_walls_and_ends_at_the_reach():
    costs, tiles = np.full((12, 30), 6, np.uint8), np.zeros((12, 30), np.uint8)
    costs[8:], tiles[6:10, 14:16] = 1, Tile.ROCK
    ground = Ground(Terrain(tiles, costs=costs))
    found = route(ground, (2, 4), (28, 3), 0.7, reach=5.5)
    assert shapely.LineString(found.points[:, :2]).distance(walls_of(ground)[0]) == pytest.approx(0.7, abs=0.001)
    assert found.points[:, 1].max() > 10  # by the road, round the far end of the rock
    assert math.dist(found.points[-1, :2], (28, 3)) == pytest.approx(5.5, abs=0.01)


@pytest.mark.parametrize(("radius", "buildings"), [(0.5, 6), (0.7, 0), (1.55, 0)])
def test_regions_deny_no_route_that_the_search_finds(radius, buildings, monkeypatch):
    random = np.random.default_rng(1)
    ground = random_ground(random, 12, 0.05, buildings)
    pairs = random.uniform(-1, 13, (40, 2, 2))  # many are in walls, or in gaps that are too narrow
    searched = [route(ground, *ends, radius) is None for ends in pairs]
    monkeypatch.setattr(best_routes, "_FIRST_BUDGET", 1)
    assert [route(ground, *ends, radius) is None for ends in pairs] == searched
    assert not all(searched)
