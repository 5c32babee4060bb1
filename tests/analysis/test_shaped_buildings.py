"""Findings and distances among buildings that are rotated rectangles or polygons."""

import math

import numpy as np
import pytest
from polygons import distances, flooded, lattice, random_polygon, turned
from scripted_traces import along, at, findings, unit, write_trace

from pathviz.analysis.chokepoints.finder import find_chokepoints
from pathviz.analysis.ground.distance_fields import DistanceFields, surface_of
from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.surface import Destination
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.formats.files import read_file
from pathviz.world.buildings import Buildings
from pathviz.world.ground import Domain, Ground, Terrain
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons
from pathviz.world.outlines.outline import BuildingOutline

FLOOR = [[0, 0], [40, 0], [40, 20], [0, 20]]
GROUNDS = {"tiles": {}, "navmesh": {"rows": None}, "no map": {"rows": None}}
DIAMOND = at(0, "build", id="mill", rect=[16, 6, 8, 8], angle=math.pi / 4)


def wall(name, start, end, thickness=0.05, **keys):
    (x, y), length = np.add(start, end) / 2, math.dist(start, end)
    angle = math.atan2(end[1] - start[1], end[0] - start[0])
    return at(0, "build", id=name, rect=[x - length / 2, y - thickness / 2, length, thickness], angle=angle, **keys)


@pytest.fixture(params=GROUNDS)
def trace(request, write):
    mesh = [at(0, "navmesh", polygons=[FLOOR], agent_radius=0.3)] * (request.param == "navmesh")

    def written(one, *events, seconds=14):
        return write_trace(write, one, events=[*mesh, *events], seconds=seconds, rate=4, **GROUNDS[request.param])

    return written


def texts(path, *kinds):
    return [finding.text for finding in findings(path) if not kinds or finding.kind in kinds]


def test_a_unit_in_the_corner_of_the_bounding_box_is_innocent(trace):
    assert texts(trace(unit(along((14.5, 9.3), (19, 4.8))), DIAMOND)) == []
    assert texts(trace(unit(along((15, 9.3), (15.5, 9.6))), DIAMOND))[0].endswith('inside the building "mill"')


def test_a_unit_in_the_notch_of_a_concave_building_is_innocent(trace):
    yard = at(0, "build", id="yard", polygon=[[5, 5], [15, 5], [15, 15], [11, 15], [10, 8], [9, 15], [5, 15]])
    assert texts(trace(unit(along((10, 17), (10, 11))), yard)) == []
    assert len(texts(trace(unit(along((10, 17), (10, 8.5))), yard), "in_wall")) == 1


def test_going_through_a_thin_diagonal_wall_between_frames_is_found(trace):
    runner = unit(along((4.5, 10), (30, 10), speed=4), speed=4)
    [text] = texts(trace(runner, wall("fence", (4, 4), (16, 16))), "in_wall")
    assert 'went through the building "fence"' in text
    assert texts(trace(unit(along((3.6, 9.8), (30, 9.8), speed=8), speed=9), wall("stub", (4, 4), (10.6, 9.9)))) == []


def test_a_rotated_gate_stops_only_other_teams(write):
    gate = wall("gate", (4, 4), (16, 16), 0.6, passable_by=[1])
    for team, count in ((1, 0), (2, 1)):
        assert (
            len(texts(write_trace(write, unit(along((6, 10), (14, 10)), team=team), events=[gate], seconds=9))) == count
        )
    assert texts(write_trace(write, unit(along((6, 10), (14, 10)), team=1), events=[gate], seconds=9, rows=None)) == []


def test_a_unit_has_arrived_on_any_side_of_the_building_that_covers_its_goal(trace):
    hall = wall("hall", (14, 4), (26, 16), 3)
    assert texts(trace(unit(along((12, 2), (13.75, 3.75)), goal=(20, 10)), hall, seconds=30)) == []
    assert texts(trace(unit(along((10, 1), (11, 2)), goal=(20, 10)), hall, seconds=30)) != []


def test_the_building_in_the_way_is_named_however_thin(trace):
    surface = surface_of(read_file(trace(unit(along((1, 1))), DIAMOND, wall("fence", (3, 2), (9, 9)))).timeline.last)
    assert surface.obstacle_between((2, 7), (30, 7.1), Domain.LAND).name == 'the building "fence"'
    assert surface.obstacle_between((12, 7), (30, 7), Domain.LAND).name == 'the building "mill"'
    assert surface.obstacle_between((13, 10), (19, 4), Domain.LAND, 0.3) is None


def widened_map(polygon, radius):
    is_blocked = distances(polygon, lattice(40, 1)[:20]) < radius + 0.6
    is_blocked[:, 30:35] = True
    return ["".join(row) for row in np.where(is_blocked, "#", ".")]


def test_on_a_widened_map_a_unit_may_walk_right_up_to_a_building(write):
    rows = widened_map(turned(20, 10, 8, 8, math.pi / 4), 0.8)
    events = [at(0, "map", rows=rows, agent_radius=0.8), DIAMOND]

    def walking(*points, goal=None):
        return write_trace(write, unit(along(*points), goal, radius=0.8), rows=None, events=events, seconds=25, rate=4)

    assert texts(walking((11, 12.2), (20, 3.2), (24, 7.2), goal=(24, 7.2))) == []
    assert texts(walking((11, 12.8), (19, 4.8)), "in_wall")[0].endswith('inside the building "mill"')
    assert "the rock" in texts(walking((28, 2.5), (32.5, 2.5)), "in_wall")[0]
    surface = surface_of(read_file(walking((5, 5))).timeline.last)
    assert surface.obstacle_between((5, 9), (25, 9), Domain.LAND).name == 'the building "mill"'


def test_a_polygon_with_heights_stands_on_its_own_floor(write):
    floors = [[[x, y, z] for x, y in FLOOR] for z in (0, 6)]
    kiosk = at(0, "build", id="kiosk", polygon=[[x, y, 6] for x, y in turned(10, 10, 3, 3, 0.5)])
    for z, count in ((0, 0), (6, 1)):
        events = [at(0, "navmesh", polygons=floors, agent_radius=0.3), kiosk]
        events += [at(0, "spawn", id=1, at=[10, 10, z]), at(1, "frame", units=[])]
        assert len(texts(write_trace(write, rows=None, events=events, seconds=2), "in_wall")) == count


def test_a_level_in_centimetres_far_from_the_origin(write):
    def placed(points):
        return (np.multiply(points, 100) + 3e5).tolist()

    for gap, count in ((0.7, 0), (0.4, 1)):
        halves = [
            turned(20 + side * 0.8 * (20 + gap / 2), 10 + side * 0.6 * (20 + gap / 2), 40, 0.1, math.atan2(3, 4))
            for side in (1, -1)
        ]
        events = [at(0, "navmesh", polygons=[placed(FLOOR)], agent_radius=30)]
        events += [at(0, "build", id=number, polygon=placed(half)) for number, half in enumerate(halves)]
        surface = surface_of(read_file(write_trace(write, rows=None, events=events, seconds=1)).timeline.last)
        corner = surface.mesh.extremes[0, :2]
        assert np.isinf(ways(surface, np.add(corner, (3000, 500)), 30, [np.add(corner, (1000, 1500))])).sum() == count


def surfaces_with(polygons, size):
    buildings = Buildings.of({str(n): BuildingOutline(one) for n, one in enumerate(polygons)}, {})
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * size
    tiles = Ground(Terrain(np.zeros((size, size), np.uint8)), buildings, buildings.gates)
    return TileSurface(tiles), MeshSurface(Navmesh((Polygons.of(square, [4]),), 1, 0), buildings)


def ways(surface, goal, radius, points):
    return DistanceFields().field(surface, Destination(*goal, 0, radius, Domain.LAND)).distances(np.array(points))


@pytest.mark.parametrize("radius", [0.3, 0.7])
@pytest.mark.parametrize("thickness", [0.02, 4])
def test_a_gap_is_open_if_the_unit_fits_and_otherwise_shut(radius, thickness):
    rng = np.random.default_rng(2)
    for _ in range(12):
        angle, middle = rng.uniform(0, math.tau), rng.uniform(7.5, 8.5, 2)
        way = np.array([math.cos(angle), math.sin(angle)])
        across = way[::-1] * (-1, 1)
        for gap, is_open in ((2.02 * radius, True), (1.6 * radius, False), (0, False)):
            halves = [turned(*(middle + side * way * (10 + gap / 2)), 20, thickness, angle) for side in (1, -1)]
            start, goal = (middle + side * across * (thickness / 2 + radius) + 2 * way for side in (1, -1))
            for surface in surfaces_with(halves, 16):
                [length] = ways(surface, goal, radius, [start])
                shortest = thickness + 2 * (2 + (math.pi / 2 - 1) * radius)  # along one face, through, and back
                slack = 1.2 if isinstance(surface, TileSurface) else radius / 2
                assert length == (pytest.approx(shortest, abs=slack) if is_open else np.inf)


@pytest.mark.parametrize("seed", range(8))
def test_what_can_be_reached_among_random_buildings(seed):
    rng, size, step = np.random.default_rng(seed), 16, 0.08
    radius, points = rng.choice([0.25, 0.3, 0.45, 0.8]), lattice(size, step)
    polygons = [random_polygon(rng, *rng.uniform(0, size, 2), rng.uniform(1, 5)) for _ in range(14)]
    clearance = np.min([distances(polygon, points) for polygon in polygons], axis=0)
    from_edge = np.minimum(points, size - points).min(axis=2)
    is_roomy = (clearance > 1.05 * radius) & (from_edge > radius + 0.6)
    places = rng.permutation(np.argwhere(is_roomy))[:300]
    surely, perhaps = (flooded(is_open, *places[0]) for is_open in (is_roomy, clearance > 0.8 * radius - step))
    for surface in surfaces_with(polygons, size):
        is_reached = np.isfinite(ways(surface, points[*places[0]], radius, points[*places.T]))
        assert (is_reached[surely[*places.T]].all(), is_reached[~perhaps[*places.T]].any()) == (True, False)


def test_a_grid_that_follows_changes_is_the_grid_made_afresh():
    rng, points = np.random.default_rng(3), lattice(40, 0.7).reshape(-1, 2)
    grounds = [Ground(Terrain((rng.random((40, 40)) < 0.03).astype(np.uint8) * 3))]
    for _ in range(30):
        building = BuildingOutline(random_polygon(rng, *rng.uniform(0, 40, 2), 4))
        grounds.append(grounds[-1].with_building(str(rng.integers(12)), building))
        followed = ways(TileSurface(grounds[-1]), (1, 1), 0.3, points)
    ways(surfaces_with([turned(3, 3, 1, 1, 1)], 8)[0], (1, 1), 0.3, [(2, 2)])  # another map, so nothing is kept
    assert np.array_equal(followed, ways(TileSurface(grounds[-1]), (1, 1), 0.3, points))
    assert 0.5 < np.isfinite(followed).mean() < 1


@pytest.mark.parametrize("angle", [0.3, math.pi / 4, 2])
def test_the_chokepoint_between_two_rotated_buildings_has_its_true_width(angle):
    way = np.array([math.cos(angle), math.sin(angle)])
    halves = [turned(*(15 + side * way * 15.45), 30, 3, angle) for side in (1, -1)]
    [line] = find_chokepoints(surfaces_with(halves, 30)[0].ground)
    assert (line.width, math.dist(np.add(line.start, line.end) / 2, (15, 15)) < 1.6) == (
        pytest.approx(0.9, abs=0.01),
        True,
    )
