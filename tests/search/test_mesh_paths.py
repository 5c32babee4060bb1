import math

import numpy as np
import pytest
from meshes import BRIDGE, mesh_of, rectangle, squares
from visibility import all_lengths, holds

from pathviz.records import NONE
from pathviz.search.mesh import shortest, state
from pathviz.search.mesh.shortest import MeshSearch, shortest_lengths, shortest_path
from pathviz.search.mesh.state import ConeState, MeshSearchStatus
from pathviz.search.mesh.steps import STILL_OPEN, interval_points
from pathviz.world.mesh.navmesh import points_of
from pathviz.world.mesh.polygons import SEAM, SHARED

SIDE = 12  # of a square of the random meshes, so that its middle and its thirds are whole numbers
WALL = [rectangle(0, 0, 4, 20), rectangle(6, 0, 10, 20), rectangle(4, 18, 6, 20)]  # open at its south end


def path_on(mesh, start, goal):
    return shortest_path(mesh, *mesh.locate([start, goal]))


def random_squares(rng, size=6):
    is_open = rng.random((size, size)) > rng.uniform(0.1, 0.35)
    return [[[x * SIDE, y * SIDE, 0] for x, y, _ in square] for square in squares(is_open)]


def random_triangles(rng, size=5):
    grid = np.dstack([*np.mgrid[: size + 1, : size + 1] * SIDE, np.zeros((size + 1, size + 1), int)])
    grid[..., :2] += rng.choice([-2, 0, 0, 2], (size + 1, size + 1, 2))
    triangles = []
    for x, y in np.ndindex(size, size):
        a, b, c, d = np.roll(
            [grid[x, y], grid[x + 1, y], grid[x + 1, y + 1], grid[x, y + 1]], rng.integers(2), 0
        ).tolist()
        triangles += [triangle for triangle in ([a, b, c], [a, c, d]) if rng.random() > 0.2]
    return triangles


def random_floors(rng, size=5):
    """Squares on two floors, and ramps between those."""
    outlines = []
    for x, y in np.ndindex(size, size):
        heights = [rng.permutation([0, SIDE]).tolist()] if rng.random() < 0.2 else [(0, 0), (SIDE, SIDE)]
        box = np.multiply((x, y, x + 1, y + 1), SIDE).tolist()
        outlines += [rectangle(*box, *ends) for ends in heights if rng.random() > 0.15]
    return outlines


def joined_in_rows(rng, outlines):
    """Joins squares into longer rectangles, which then meet in T-junctions. Also returns each square's rectangle."""
    joined, owners = [], []
    for square in outlines:
        if joined and joined[-1][1] == square[0] and rng.random() < 0.7:
            joined[-1][1:3] = square[1:3]
        else:
            joined.append(list(square))
        owners.append(len(joined) - 1)
    return joined, owners


def random_points(rng, outlines, count):
    """Returns corners, middles of edges and middles of diagonals: the points with the most ties."""
    chosen = [np.array(outlines[number]) for number in rng.integers(len(outlines), size=count)]
    return np.array([outline[rng.integers(len(outline), size=2)].sum(axis=0) // 2 for outline in chosen])


def check_against_brute_force(kind, seed):
    """Moves a mesh of whole numbers to another place, angle and scale, where its ties are subject to rounding."""
    rng = np.random.default_rng(seed)
    outlines = {"triangles": random_triangles, "floors": random_floors}.get(kind, random_squares)(rng)
    given, owners = joined_in_rows(rng, outlines) if kind == "rows" else (outlines, range(len(outlines)))
    scale, angle = (1, 0) if seed % 3 == 0 else (10 ** rng.uniform(-4, 4), rng.uniform(0, 7))
    turn = scale * np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    shift = scale * rng.choice([0, -50, 30_000]) * np.array([1, -1, 0])
    points = random_points(rng, outlines, 20)
    moved = points @ turn + shift
    ways = [(2 * link, 2 * link + 1, rng.integers(2)) for link in range(seed % 4)]
    links = [(*moved[start], *moved[end], is_two_way) for start, end, is_two_way in ways]
    joins = SEAM if kind == "rows" else SHARED
    mesh = mesh_of(*((one @ turn + shift).tolist() for one in given), joins=joins, links=links, metre=scale)
    places = mesh.locate(moved)
    assert points_of(places) == pytest.approx(moved, abs=1e-6 * scale)
    nodes = [
        (*point[:2], next(i for i, owner in enumerate(owners) if owner == polygon and holds(outlines[i], point)))
        for point, polygon in zip(points, mesh.cells.cells["polygon"][places["cell"]], strict=True)
    ]
    steps = [way[:2] for way in ways] + [way[1::-1] for way in ways if way[2]]
    expected = all_lengths(outlines, nodes, [(a, b, math.dist(points[a], points[b])) for a, b in steps])
    starts, goals = np.indices(expected.shape).reshape(2, -1)
    found = shortest_lengths(mesh, places[starts], places[goals]).lengths
    np.testing.assert_allclose(found / scale, expected.ravel(), atol=1e-6, err_msg=f"{kind} {seed}")
    for query in rng.choice(np.flatnonzero(np.isfinite(found)), 10):
        check_path(mesh, places[starts[query]], places[goals[query]], found[query])


def check_path(mesh, start, goal, length):
    """Checks that a path's points have its length, and that its corridor is unbroken and holds those points."""
    path, edges, slack = shortest_path(mesh, start, goal), mesh.cells.edges, 1e-6 * mesh.metre
    legs = np.diff(path.points, axis=0)
    legs[~path.is_link, 2] = 0
    assert (path.length, np.linalg.norm(legs, axis=1).sum()) == pytest.approx((length, length), abs=slack)
    ends = np.array([(place.x, place.y, place.z) for place in (start, goal)])
    assert path.points[[0, -1]] == pytest.approx(ends, abs=slack)
    assert path.cells[[0, -1]].tolist() == [start.cell, goal.cell]
    walked = np.flatnonzero(path.portals != NONE)
    assert len(path.cells) - len(walked) == 1 + path.is_link.sum()
    assert (edges["cell"][path.portals[walked]] == path.cells[walked]).all()
    assert (edges["cell"][edges["twin"][path.portals[walked]]] == path.cells[walked - 1]).all()
    samples = np.linspace(path.points[:-1], path.points[1:], 7)[:, ~path.is_link].reshape(-1, 3)
    which, near = mesh.places_near(samples, slack)
    is_in_corridor = np.isin(near["cell"], path.cells) & (np.abs(near["z"] - samples[which, 2]) < 10 * slack)
    assert len(np.unique(which[is_in_corridor])) == len(samples)


@pytest.mark.parametrize("kind", ["squares", "rows", "triangles", "floors"])
@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 100), marks=pytest.mark.slow)], ids=["few", "many"])
def test_lengths_are_those_of_a_visibility_graph(kind, seeds):
    for seed in seeds:
        check_against_brute_force(kind, seed)


def test_a_path_turns_only_at_corners_and_lists_its_corridor():
    path = path_on(mesh_of(*WALL), (1, 14), (9, 14))
    assert path.points.tolist() == [[1, 14, 0], [4, 18, 0], [6, 18, 0], [9, 14, 0]]
    assert (path.length, path.polygons.tolist(), path.is_link.any()) == (12, [0, 2, 1], False)


def test_the_way_to_the_floor_above_is_by_the_ramp_and_follows_its_slope():
    path = path_on(mesh_of(*BRIDGE), (8, 10, 0), (8, 10, 3))
    assert path.points.tolist() == [[8, 10, 0], [0, 4, 0], [-10, 4, 3], [-10, 8, 3], [8, 10, 3]]
    straight = path_on(mesh_of(*BRIDGE), (8, 2, 0), (-12, 2, 3))
    assert (straight.length, straight.points.tolist()) == (20, [[8, 2, 0], [0, 2, 0], [-10, 2, 3], [-12, 2, 3]])


def test_a_one_way_link_is_taken_one_way_at_its_length_in_three_axes():
    mesh = mesh_of(*BRIDGE, links=[(8, 11, 3, 8, 15, 0, False)])
    down, up = path_on(mesh, (8, 10, 3), (8, 17, 0)), path_on(mesh, (8, 17, 0), (8, 10, 3))
    assert (down.length, down.is_link.tolist(), down.polygons.tolist()) == (1 + 5 + 2, [False, True, False], [3, 0])
    assert not up.is_link.any()


def test_a_spiral_is_climbed_by_going_round_its_pole():
    rim = [(4, 0), (0, 4), (-4, 0), (0, -4)]
    steps = [[(0, 0, i), (*rim[i % 4], i), (*rim[(i + 1) % 4], i + 1), (0, 0, i + 1)] for i in range(12)]
    mesh = mesh_of(*steps, climb=1.5)
    assert path_on(mesh, (1, 1, 0.5), (1, 1, 8.5)).length == pytest.approx(2 * math.sqrt(2))


def test_a_goal_that_cannot_be_reached_takes_no_search():
    mesh = mesh_of(*WALL, rectangle(20, 0, 24, 4), links=[(21, 1, 0, 9, 1, 0, False)])
    places = mesh.locate([(1, 1), (22, 2), (np.nan, 0)])
    answers = shortest_lengths(mesh, places[[0, 1, 2]], places[[1, 0, 0]])
    assert np.isinf(answers.lengths).tolist() == (answers.expansions == 0).tolist() == [True, False, True]
    assert path_on(mesh_of(), (0, 0), (1, 1)) is None


def test_polygons_that_touch_only_at_a_corner_are_not_a_way_through():
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 0]], bool)
    assert path_on(mesh_of(*squares(ring)), (1.5, 2), (2, 1.5)).length == pytest.approx(4 - 1)


def test_stepping_gives_the_same_search_in_order_of_f(monkeypatch):
    mesh = mesh_of(*random_squares(np.random.default_rng(4), 12))
    ends = mesh.locate([(0, 0), (140, 135)])
    whole = MeshSearch(mesh, *ends)
    monkeypatch.setattr(state, "_FIRST_NODES", 1)  # so that its tables grow on the way
    stepped, open_lists = MeshSearch(mesh, *ends), []
    whole.advance()
    while stepped.status is MeshSearchStatus.SEARCHING:
        assert (stepped.expansions, stepped.path()) == (len(open_lists), None)
        open_lists.append(np.flatnonzero(stepped.nodes()["closed_at"] == STILL_OPEN).tolist())
        stepped.advance(1)
    nodes = whole.nodes()
    assert stepped.nodes().tobytes() == nodes.tobytes()
    for step, listed in enumerate(open_lists):
        assert np.flatnonzero((nodes["opened_at"] <= step) & (step < nodes["closed_at"])).tolist() == listed
    expanded = nodes[nodes["state"] == ConeState.EXPANDED]
    expanded = expanded[np.argsort(expanded["closed_at"])]
    assert expanded["closed_at"].tolist() == list(range(1, whole.expansions + 1))
    assert len(expanded) > 30
    assert (np.diff(expanded["f"]) > -1e-9).all()
    assert expanded[-1].f == whole.path().length
    assert (nodes["closed_at"][nodes["parent"][1:]] == nodes["opened_at"][1:]).all()


def test_a_node_shows_its_root_and_the_interval_that_the_root_sees():
    mesh = mesh_of(*BRIDGE)
    search = MeshSearch(mesh, *mesh.locate([(10, 6, 0), (-12, 1, 3)]))
    search.advance(2)
    nodes = search.nodes()
    seen = nodes[(nodes["closed_at"] == STILL_OPEN) & (nodes["g"] == 0)]
    points = np.vstack([interval_points(seen, which) for which in ("root", "right", "left")])
    assert points == pytest.approx(np.array([[10, 6, 0], [-10, 2, 3], [-10, 0, 3]]))
    assert seen[0].f == pytest.approx(math.hypot(22, 5))


@pytest.mark.parametrize(("has_pillars", "most_for_each_cell"), [(False, 4), (True, 10)])
def test_flooding_a_grid_takes_a_few_expansions_for_each_cell(has_pillars, most_for_each_cell):
    is_open = np.ones((96, 96), bool)
    is_open[2::4, 2::4] = not has_pillars
    is_open[1:, -2] = False
    mesh = mesh_of(*squares(is_open))
    start, goal = mesh.locate([(0, 96), (96, 96)]).reshape(2, 1)
    assert shortest_lengths(mesh, start, goal).expansions[0] < most_for_each_cell * is_open.sum()


def test_a_search_that_outgrows_its_limit_says_so_and_the_next_is_answered(monkeypatch):
    monkeypatch.setattr(shortest, "MOST_NODES", 1000)
    monkeypatch.setattr(state, "_FIRST_NODES", 16)
    is_open = np.ones((40, 40), bool)
    is_open[1:, -2] = False
    mesh = mesh_of(*squares(is_open))
    answers = shortest_lengths(mesh, mesh.locate([(0, 40), (0, 0)]), mesh.locate([(40, 40), (3, 4)]))
    assert (answers.is_too_large.tolist(), answers.lengths.tolist()) == ([True, False], [math.inf, 5])
