import math

import pytest
from meshes import BRIDGE, rectangle
from tracing import event, jsonl

WALL = [rectangle(-5, -9, -1, 11), rectangle(1, -9, 5, 11), rectangle(-1, 9, 1, 11), rectangle(20, 0, 24, 4)]
BY_RAMP = 10 + 10 + 4 + math.hypot(18, 2)


def y_up(outlines):
    return [[[x, height, y] for x, y, height in outline] for outline in outlines]


@pytest.fixture
def level(write):
    return write("wall.jsonl", jsonl(event("navmesh", t=0, polygons=WALL), event("frame", units=[])))


def test_one_query_gives_its_length_and_waypoints(pathviz, level):
    status, facts = pathviz("path", level, "--from", "-4,5", "--to", "4,5,0", "--json")
    assert (status, facts["lengths"], facts["corridor"], facts["links"]) == (0, [12], [0, 2, 1], [])
    assert facts["waypoints"] == [[-4, 5, 0], [-1, 9, 0], [1, 9, 0], [4, 5, 0]]
    text = pathviz("path", level, "--from", "-4,5", "--to", "-4,-.5")[1]
    assert text.startswith("length 5.50000, found in ")
    assert text.endswith("\n  -4,5,0\n  -4,-0.5,0\n")


@pytest.mark.parametrize("header", [{}, {"tile_size": 0.25, "origin": [-40, -7]}, {"flip": True}])
def test_points_and_lengths_are_in_the_files_own_space(pathviz, write, header):
    lines = event("navmesh", t=0, polygons=y_up(BRIDGE)), event("frame", units=[])
    level = write("bridge.jsonl", jsonl(*lines, plane="xz", **header))
    facts = pathviz("path", level, "--from", "8,10", "--to", "8,3,10", "--json")[1]
    assert facts["lengths"] == [pytest.approx(BY_RAMP)]
    assert [facts["waypoints"][end] for end in (0, -1)] == [[8, 0, 10], [8, 3, 10]]


@pytest.mark.parametrize(
    ("start", "goal", "text"),
    [
        ("-4,5", "22,2", "no path; the nearest point that can be reached is 5,2,0\n"),
        ("-4,5", "0.2,0", "no path; the goal is off the mesh, and the nearest point that can be reached is 1,0,0\n"),
        ("0.2,0", "4,5", "no path; the start is off the mesh, whose nearest point is 1,0,0\n"),
    ],
)
def test_no_path_is_an_answer(pathviz, level, start, goal, text):
    assert pathviz("path", level, "--from", start, "--to", goal) == (0, text)
    assert pathviz("path", level, "--from", start, "--to", goal, "--json")[1]["lengths"] == [None]


def test_queries_are_compared_with_their_published_lengths(pathviz, level, write):
    rows = ["-4 5 4 5 12.000", "-4 5 4 5 12.002", "-4 5 22 2 30", "-4 5 22 2 0", "-4,5 5 -4,5 6,25 1,25"]
    scen = write("a.scen", "version 1\n" + "".join(f"0 wall.mesh 9 9 {row}\n".replace(" ", "\t") for row in rows))
    for jobs in (1, 3):
        status, facts = pathviz("path", level, "--scen", scen, "--jobs", jobs, "--json")
        assert (status, facts["lengths"], facts["wrong"]) == (1, [12, 12, None, None, 1.25], [1, 2])
    assert "2 have the published length, 1 differ, 2 have no path" in pathviz("path", level, "--scen", scen)[1]
    assert pathviz("path", level, "--scen", write("none.scen", "version 1\n"), "--json")[1]["lengths"] == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("-4 5 90 5 1", "the goal has x 90, but the mesh's x is from -5 to 24"),
        ("-4 nan 4 5 1", 'the start y is a number, not "nan"'),
        ("-4 5 4", "a query has 9 fields"),
    ],
)
def test_a_bad_query_is_refused_with_its_line(pathviz, level, write, row, cause):
    status, text = pathviz("path", level, "--scen", write("a.scen", f"version 1\n0 wall.mesh 9 9 {row}\n"))
    assert status == 2
    assert f"a.scen:2: {cause}" in text


def test_options_that_do_not_fit_the_ground_are_refused(pathviz, level, write):
    ends, plane = ("--from", "1,1", "--to", "2,2"), write("a.obj", "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n")
    for words, cause in [
        ((level, *ends, "--algorithm", "jps"), "--algorithm is for tiles"),
        ((level, "--from", "1,-70", "--to", "2,2"), "--from has y -70, but the mesh's y is from -9 to 11"),
        ((plane,), "takes either --scen, or both --from and --to"),
        (("maze", "--from", "1,1,1", "--to", "2,2"), "--from takes X,Y and no third number"),
    ]:
        status, text = pathviz("path", *words)
        assert (status, cause in text) == (2, True), text


def test_a_traces_paths_are_listed_worst_first(pathviz, write):
    ways = {"a": [[-4, 0], [-4, 8]], "b": [[-4, 0], [-2, 4], [-4, 8]], "c": [[-4, 0], [-1, 4], [-4, 8]]}
    lines = [event("navmesh", t=0, polygons=WALL), *(event("spawn", id=name, at=[-4, 0]) for name in ways)]
    lines += [event("path", id=name, waypoints=way) for name, way in ways.items()]
    trace = write("run.jsonl", jsonl(*lines, event("frame", units=[]), length_unit="m"))
    status, facts = pathviz("path", trace, "--json")
    assert (status, facts["lengths"]) == (0, [8, 8, 8])
    assert [(one["unit"], round(one["excess"], 2)) for one in facts["paths"]] == [("c", 2), ("b", 0.94), ("a", 0)]
    first, _, totals = pathviz("path", trace)[1].splitlines()
    assert first.startswith("#c at 0.00 s: Its path is 2.00 m (25%) longer than the shortest (8.00 m)")
    assert totals == "3 paths: 1 the shortest, 2 longer"


def test_the_iron_harvest_level_gives_every_published_length(pathviz, data):
    scen = data / "navmesh" / "scene_mp_2p_01.mesh.scen"
    status, facts = pathviz("path", scen.with_suffix(""), "--scen", scen, "--json")
    published = [float(line.split()[-1]) for line in scen.read_text().splitlines()[1:]]
    assert (status, facts["lengths"]) == (0, pytest.approx(published, abs=1e-9))


@pytest.mark.parametrize(("name", "paths"), [("detour-floors", 10), ("detour-faults-cm", 4), ("godot-bridge", 6)])
def test_sound_paths_of_real_engines_are_the_shortest(pathviz, data, name, paths):
    facts = pathviz("path", data / "verdicts" / "navmesh" / f"{name}.jsonl.gz", "--json")[1]
    assert [one["verdict"] for one in facts["paths"]] == ["shortest"] * paths
