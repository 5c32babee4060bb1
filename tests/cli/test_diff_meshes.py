"""`pathviz diff` on runs that have a navmesh."""

import numpy as np
import pytest
from meshes import BRIDGE, rectangle
from tracing import event, jsonl

DOOR = rectangle(20, 0, 22, 2)
LINK = {"from": [1, 1, 0], "to": [5, 10, 3]}


def run(height=0, later=(), outlines=BRIDGE, scale=1, link=LINK, path=(), goal=(12, 10, 0), step=0.0, **header):
    """A unit walks under the bridge, with y up. At 2 s it rises by `height`, skips `step`, and `later` happens."""

    def point(x, y, z):
        return [x * scale, (z - 4) * scale, (y - 30.3) * scale]

    def mesh(part, polygons, **keys):
        return event("navmesh", part=part, polygons=[[point(*corner) for corner in one] for one in polygons], **keys)

    lines = [
        mesh("level", outlines, links=[link | {end: point(*link[end]) for end in LINK}], agent_radius=0.4 * scale),
        mesh("door", [DOOR]),
        event("build", id="hut", rect=[scale, -15.1 * scale, 2 * scale, 3 * scale]),
        event("spawn", id=1, at=point(5.1, 10, 0), radius=0.4 * scale, speed=1.3 * scale),
        event("order", id=1, goal=point(*goal), range=0.7 * scale),
        event("path", id=1, waypoints=[point(5.1, 10, 0), point(12, 10, 0)], corridor=[0]) | dict(path),
    ]
    for time in range(1, 4):
        x, y, z = point(5.1 + time + step * (time > 1), 10, height * (time > 1))
        lines.append(event("frame", t=time, units=[[1, x, y, z, 0.3]]))
        lines += [mesh(*change[:2], **dict(*change[2:])) for change in later if time == 2]
    return jsonl(*lines, plane="xz", columns=["id", "x", "y", "z", "facing"], length_unit="m", **header)


@pytest.fixture
def first(pathviz, write):
    def first(a, b, *flags):
        files, found = (write("a.jsonl", a), write("b.jsonl", b)), []
        for order in (files, files[::-1]):
            status, result = pathviz("diff", *order, "--json", *flags)
            assert status == (not result["same"])
            found.append(result.get("first") and tuple(map(result["first"].get, ("time", "unit", "field"))))
        assert found[0] == found[1]
        return found[0]

    return first


SPACES = [{}, {"tile_size": 0.3}, {"origin": [-1000.7, 55]}, {"tile_size": 7, "flip": True, "origin": [3, -90]}]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({}, None),
        ({"outlines": [outline[::-1] for outline in BRIDGE[::-1]]}, None),
        ({"later": [("door", []), ("same door", [DOOR])]}, None),
        ({"height": 3}, (2, 1, "z")),
        ({"step": 1e-7}, (2, 1, "x")),
        ({"goal": (12, 10, 3)}, (0, 1, "goal_z")),
        ({"later": [("door", [])]}, (2, None, "navmesh")),
        ({"later": [("another door", [DOOR])]}, (2, None, "navmesh")),
        ({"later": [("door", [rectangle(20, 0, 22, 2, 0, 0.01)])]}, (2, None, "navmesh")),
        ({"later": [("door", [DOOR], {"areas": [3]})]}, (2, None, "navmesh")),
        ({"later": [("door", [DOOR], {"area_costs": {"0": 2}})]}, (2, None, "navmesh.area_costs.0")),
        ({"link": LINK | {"two_way": False}}, (0, None, "navmesh.links")),
        ({"path": {"partial": True}}, (0, 1, "path.partial")),
        ({"path": {"corridor": [3]}}, (0, 1, "path.corridor")),
        ({"path": {"waypoints": [[5.1, -4, -20.3], [12, -1, -20.3]]}}, (0, 1, "path")),
    ],
)
def test_only_what_the_game_did_counts(first, space, other, expected):
    assert first(run(), run(**other, **space)) == expected


@pytest.mark.parametrize("space", SPACES)
def test_the_tolerance_is_in_the_games_units_and_counts_height(first, space):
    assert first(run(**space), run(height=3, engine="other"), "--tolerance", 2.9) == (2, 1, "z")
    assert first(run(**space), run(height=3, engine="other"), "--tolerance", 3.1) is None


def test_tile_sizes_may_stand_for_units_of_length(first):
    assert first(run(), run(scale=100, tile_size=100, engine="other"), "--tolerance", 1e-4) is None


def test_text_is_in_the_games_coordinates(pathviz, write):
    a = write("a.jsonl", run(tile_size=0.3))
    lines = pathviz("diff", a, write("b.jsonl", run(height=3)))[1].splitlines()
    assert (lines[0].endswith("height of #1"), lines[1].split()[1], lines[2].split()[1]) == (True, "-4", "-1")
    assert "first part" not in "".join(lines)
    lines = pathviz("diff", a, write("b.jsonl", run(later=[("door", [])])))[1].splitlines()
    assert lines[1].endswith("polygon 0, of area 0, at x 21, z -29.3, y -4")
    assert lines[2].endswith("no such polygon")
    assert "to within 0.5 m," in pathviz("diff", a, a, "--tolerance", 0.5)[1]


def test_each_run_has_the_place_in_its_own_coordinates(pathviz, write):
    files = write("a.jsonl", run(origin=[0, 0])), write("b.jsonl", run(origin=[1, 0], later=[("door", [])]))
    places = pathviz("diff", *files, "--json")[1]["first"]["places"]
    assert np.array(places) == pytest.approx(np.array([[21, -29.3], [20, -29.3]]))


def test_runs_with_no_ground_are_matched_by_where_they_start(first):
    def walk(scale, **header):
        return jsonl(event("spawn", id=1, at=[3 * scale, scale], radius=scale / 2), **header)

    assert first(walk(1), walk(1, tile_size=0.3)) is None
    assert first(walk(1), walk(32, tile_size=32)) is None
    assert first(walk(1), walk(2)) == (0, 1, "x")
