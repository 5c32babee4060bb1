"""Chokepoints and heat maps give the same answers on tiles of any size and on a mesh, and keep floors apart."""

import json
from itertools import pairwise, product

import numpy as np
import pytest
from meshes import mesh_of, rectangle

from pathviz.analysis.chokepoints.finder import find_chokepoints
from pathviz.analysis.statistics.heat import heat_of
from pathviz.analysis.statistics.totals import FIGURES, RunTotals
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.source import played

pytestmark = pytest.mark.usefixtures("kernels")

RADIUS = 0.4
# A level 60 m by 24 m, as the left, top, right and bottom of its walls: a door, a corridor, and a pillar in a gateway.
WALLS = [(14, 0, 15, 11), (14, 12, 15, 24), (28, 0, 34, 10), (28, 13, 34, 24), (46, 0, 47, 10), (46, 12, 47, 13)]
WALLS += [(46, 15, 47, 24)]
GAPS = [(14.5, 11.5, 1, 1), (31, 11.5, 3, 6), (46.5, 11, 2, 1), (46.5, 14, 2, 1)]  # x, y, width and length


def is_clear(x, y, inset=0):
    return not any(a - inset < x < c + inset and b - inset < y < d + inset for a, b, c, d in WALLS)


def tiles(size):
    xs, ys = (np.arange(size / 2, side, size) for side in (60, 24))
    return {"e": "map", "rows": ["".join(".#"[not is_clear(x, y)] for x in xs) for y in ys]}


def navmesh(scale=1, inset=RADIUS):
    edges = np.array([*WALLS, (0, 0, 60, 24)]) + inset * np.array([-1, -1, 1, 1])
    xs, ys = (np.unique(edges[:, axis::2].clip(inset, side - inset).round(6)) for axis, side in enumerate((60, 24)))
    boxes = [(a, b, c, d) for (a, c), (b, d) in product(pairwise(xs), pairwise(ys))]
    kept = [rectangle(a, b, c, d) for a, b, c, d in boxes if is_clear((a + c) / 2, (b + d) / 2, inset)]
    return {"e": "navmesh", "polygons": (np.array(kept) * scale).tolist()}


def trace(write, ground, routes, scale=1, seconds=30, **header):
    """Writes a trace. Each route is rows of a time and a point, and its unit's goal is its last point."""
    routes = [np.array(route, float) * (1, *[scale] * (len(route[0]) - 1)) for route in routes]
    lines = [{"pathviz_trace": 1, "columns": ["id", *"xyz"[: len(routes[0][0]) - 1]], **header}, ground]
    for unit, route in enumerate(routes):
        lines.append({"e": "spawn", "id": unit, "at": [*route[0, 1:]], "radius": RADIUS * scale, "speed": 2 * scale})
        lines.append({"e": "order", "id": unit, "goal": [*route[-1, 1:]]})
    for time in np.arange(0, seconds, 0.25).tolist():
        units = [[n, *(np.interp(time, one[:, 0], axis) for axis in one.T[1:])] for n, one in enumerate(routes)]
        lines.append({"e": "frame", "t": time, "units": units})
    return write("run.jsonl", "\n".join(map(json.dumps, lines)))


# One waits 3 s at the door and walks the whole level. One comes back by the other side of the pillar.
WALKS = [[(0, 12, 11.5), (3, 12, 11.5), (23, 52, 11.5)], [(0, 52.2, 14), (6, 40.2, 14)]]
LEVELS = {
    **{f"tiles of {size}": (tiles, (size,), {"tile_size": size}) for size in (0.1, 0.25, 0.5, 1)},
    "tiles in cm": (tiles, (0.5,), {"tile_size": 50, "scale": 100}),
    "mesh": (navmesh, (), {}),
    "mesh in cm": (navmesh, (100,), {"scale": 100}),
    "mesh with a tile size": (navmesh, (), {"tile_size": 0.07}),
    "mesh for larger agents": (lambda: navmesh(inset=0.45) | {"agent_radius": 0.45}, (), {}),
    "mesh that is not narrowed": (lambda: navmesh(inset=0) | {"agent_radius": 0}, (), {}),
}


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_the_same_chokepoints_and_traffic_however_it_is_given(level, pathviz, write):
    make, arguments, header = LEVELS[level]
    report = pathviz("chokepoints", trace(write, make(*arguments), WALKS, **header), "--json")[1]
    rows, scale = sorted(report["chokepoints"], key=lambda row: row["name"]), header.get("scale", 1)
    shapes = [[row[f"world_{key}"] / scale for key in ("x", "y", "width", "length")] for row in rows]
    assert np.allclose(shapes, [GAPS[number] for number in (1, 2, 0, 3)], atol=0.002)
    assert [(row["forwards"], row["back"], row["worst_wait"]) for row in rows] == [
        *((1, 0, 0), (1, 0, 0), (1, 0, 3), (0, 1, 0))
    ]
    assert report["radius"] == pytest.approx(RADIUS * scale)


def test_narrowed_tiles_give_the_true_width(pathviz, write):
    path = trace(write, tiles(0.5) | {"agent_radius": 0.25}, WALKS, tile_size=0.5, length_unit="m")
    assert "C3 at x 14.5, y 11.5: 1.50 m wide" in pathviz("chokepoints", path)[1]


@pytest.mark.parametrize("degrees", [17, 45, 90, 200])
def test_a_mesh_may_be_turned_and_far_away(degrees):
    cosine, sine, far = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), (-70_000, 9_000, 300)
    turn = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)])
    found = find_chokepoints(mesh_of(*np.array(navmesh()["polygons"]) @ turn + far), RADIUS, RADIUS)
    shapes = [(*((line.points(3)[1] - far) @ turn.T)[:2], line.width, line.length) for line in found]
    assert sorted(np.round(shapes, 4).tolist()) == [list(gap) for gap in GAPS]


def test_a_door_in_a_wall_with_no_thickness():
    rooms = [rectangle(x, top, x + 10, bottom) for x in (0, 10) for top, bottom in pairwise((0, 4, 5, 10))]
    joins = np.full((6, 4), -3)
    joins[[0, 2], 1] = -1
    assert [(line.centre, line.width) for line in find_chokepoints(mesh_of(*rooms, joins=joins.ravel()))] == [
        ((10, 4.5), 1)
    ]


# Ground from y = 0 to 30. A bridge 3 wide and 3 high crosses it from west to east, with a ramp to a field at each end.
BRIDGE = [rectangle(0, 0, 20, 30), rectangle(-2, 14, 22, 17, 3), rectangle(-8, 14, -2, 17, 0, 3)]
BRIDGE += [rectangle(22, 14, 28, 17, 3, 0), rectangle(-28, 0, -8, 30), rectangle(28, 0, 48, 30)]
OVER = [(0, -1, 15.5, 3), (2, -1, 15.5, 3), (13, 21, 15.5, 3)]
UNDER = [(0, 4, 15.5, 0), (5, 4, 15.5, 0), (11, 16, 15.5, 0)]
STUCK_UNDER = [(0, 8, 15.5, 0), (99, 8, 15.5, 0), (104, 18, 15.5, 0)]


def counts(row):
    return row["forwards"], row["worst_wait"], row["never_crossed"]


def test_only_units_on_a_bridge_count_for_it_and_a_line_is_on_one_floor(pathviz, write):
    path = trace(write, {"e": "navmesh", "polygons": BRIDGE}, [OVER, UNDER, UNDER, STUCK_UNDER])
    report = pathviz("chokepoints", path, "--line", "9,10,9,20,3", "--line", "9,10,9,20", "--json")[1]
    bridge, upper, lower = sorted(report["chokepoints"], key=lambda row: row["name"])
    assert [bridge[f"world_{key}"] for key in ("x", "y", "height", "width")] == [10, 15.5, 3, 3.8]
    assert (counts(bridge), counts(upper), counts(lower)) == ((1, 2, 0), (1, 2, 0), (2, 29.75, 1))


def test_walls_of_different_floors_make_no_gap():
    """Seen from above, the end of a wall on the ground is 1 from the end of one on the floor over it."""

    def floor(height, top, bottom):
        beside = [rectangle(20, a, 21, b, height) for a, b in ((0, top), (bottom, 60)) if a < b]
        return [rectangle(0, 0, 20, 60, height), rectangle(21, 0, 40, 60, height), *beside]

    assert find_chokepoints(mesh_of(*floor(0, 0, 30), *floor(3, 31, 60))) == []
    assert [line.height for line in find_chokepoints(mesh_of(*floor(0, 0, 30), *floor(3, 0, 59)))] == [3]


def test_a_bridge_is_found_where_its_ramps_stand_on_the_ground_that_it_crosses():
    ground = [rectangle(0, 0, 60, 14), rectangle(0, 17, 60, 30)]
    ground += [rectangle(left, 14, right, 17) for left, right in ((0, 15), (18, 42), (45, 60))]
    bridge = [rectangle(15, 14, 21, 17, 0, 3), rectangle(21, 14, 39, 17, 3), rectangle(39, 14, 45, 17, 3, 0)]
    joins = np.full((8, 4), -3)
    joins[5:, ::2] = -1
    found = find_chokepoints(mesh_of(*ground, *bridge, joins=joins.ravel()))
    assert [(line.centre, line.height, line.width, line.length) for line in found] == [((30, 15.5), 3, 3, 30)]


def test_a_link_is_listed_once_it_carries_traffic(pathviz, write):
    links = [{"from": [9, y, 0], "to": [13, y, 0]} for y in (3, 8)]
    ground = {"e": "navmesh", "polygons": [rectangle(0, 0, 10, 10), rectangle(12, 0, 22, 10)], "links": links}
    path = trace(write, ground, [[(0, 8, 3), (4, 8, 3), (8, 16, 3)]])
    [row] = pathviz("chokepoints", path, "--json")[1]["chokepoints"]
    assert (row["kind"], row["world_y"], row["width"], row["length"], counts(row)) == ("link", 3, None, 4, (1, 4, 0))


def test_a_door_that_a_new_part_opens_is_found(pathviz, write):
    path = trace(write, {"e": "navmesh", "polygons": [rectangle(0, 0, 10, 10), rectangle(11, 0, 21, 10)]}, [UNDER])
    with path.open("a") as file:
        print("\n" + json.dumps({"e": "navmesh", "t": 31, "part": 1, "polygons": [rectangle(10, 4, 11, 5)]}), file=file)
        print(json.dumps({"e": "frame", "t": 31, "units": []}), file=file)
    [row] = pathviz("chokepoints", path, "--json")[1]["chokepoints"]
    assert (row["world_x"], row["width"], row["from"], row["until"]) == (10.5, 1.8, 31, None)


def test_a_line_that_cannot_be_placed_is_refused(pathviz, write):
    path = trace(write, navmesh(), WALKS)
    assert "is off the navmesh, which reaches from x 0.4, y 0.4" in pathviz("chokepoints", path, "--line=-9,0,-9,5")[1]
    assert "only a navmesh has floors" in pathviz("chokepoints", "river-town", "--line", "1,1,1,5,2")[1]


@pytest.mark.parametrize(("name", "least", "most"), [("navmesh/detour-door", 44, 60), ("games/jupedsim-door", 21, 27)])
def test_the_door_of_a_real_engine_is_the_busiest(name, least, most, pathviz, data):
    row = pathviz("chokepoints", data / f"verdicts/{name}.jsonl.gz", "--json")[1]["chokepoints"][0]
    assert least <= row["forwards"] + row["back"] <= most


@pytest.mark.parametrize("scale", [1, 100])
def test_heat_stays_on_its_floor_in_squares_of_a_units_size(scale, write):
    ground = {"e": "navmesh", "polygons": (np.array(BRIDGE) * scale).tolist()}
    source = played(open_file(str(trace(write, ground, [OVER, UNDER], scale)), Settings()))
    for kind, over, under in (("traffic", 22 * scale, 12 * scale), ("waiting", 2, 5)):
        heat = heat_of(source.timeline, kind, 0, 30, source.bounds)
        heights = heat.squares[..., 2].round(3) / scale
        sums = [heat.values[(heights == height).all(axis=1)].sum() for height in (3, 0)]
        assert sums == pytest.approx([over, under], rel=0.03)
        assert np.ptp(heat.squares[..., :2], axis=1).max() == pytest.approx(2 * RADIUS * scale)


@pytest.mark.parametrize("size", [0.1, 1])
def test_distances_are_in_the_games_own_units(size, write):
    path = trace(write, tiles(size), WALKS, tile_size=size, length_unit="m")
    source = played(open_file(str(path), Settings()))
    totals, heat = RunTotals(source.timeline), heat_of(source.timeline, "traffic", 0, 30, source.bounds)
    for frame in source.timeline:
        totals.observe(frame)
    assert totals.figures(source.timeline.last)[FIGURES.index("distance walked")] == "52"
    assert (np.nansum(heat.values), heat.unit) == (pytest.approx(52), "m walked")
