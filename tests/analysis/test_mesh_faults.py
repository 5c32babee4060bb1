"""Plants each fault of a navmesh in a small file, and runs `pathviz analyze` on it."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from meshes import BRIDGE, mesh_of, rectangle, squares
from tracing import event, jsonl

from pathviz.analysis.mesh_faults.finder import find_mesh_faults
from pathviz.formats.meshes.mesh_file import as_mesh_file
from pathviz.formats.rules import Rules
from pathviz.timeline.findings import MESH_KINDS
from pathviz.world.mesh.polygons import SHARED


def floor(*rows):
    """Returns a square for each "." of a picture."""
    return squares(np.array([[letter == "." for letter in row] for row in rows]))


def moved(outline, *offset):
    return (np.array(outline) + [*offset, 0][:3]).tolist()


def flat(*corners):
    return [[x, y, 0] for x, y in corners]


def obj(outlines, scale=1, turn=0):
    """Returns an OBJ file with y up, in which faces share their vertices."""
    numbers, faces, (cos, sin) = {}, [], (math.cos(turn), math.sin(turn))
    for outline in outlines:
        faces.append(" ".join(str(numbers.setdefault(tuple(corner), len(numbers) + 1)) for corner in outline))
    points = scale * np.array([(x * cos - y * sin, z, x * sin + y * cos) for x, y, z in numbers])
    return "".join([*("v {:.6f} {:.6f} {:.6f}\n".format(*point) for point in points), *(f"f {one}\n" for one in faces)])


@pytest.fixture
def analyze(pathviz, write):
    def analyze(text, *flags, name="level.obj"):
        status, result = pathviz("analyze", write(name, text), "--json", *flags)
        assert status == bool(result["findings"])
        return result["findings"]

    return analyze


ROOM = floor("...", "...", "...")  # polygon 4 is in the middle, and polygon 5 east of it
ANNEX = rectangle(3, 1, 4, 2)
STAR = [(5 + math.cos(0.8 * math.pi * i), 1 + math.sin(0.8 * math.pi * i)) for i in range(5)]
RAMP = [rectangle(3, 0, 6, 1, 0, 2), rectangle(6, 0, 7, 1, 2), rectangle(6, 1, 7, 2, 2)]

# What is added to the room; then the finding's kind, cause, place and polygons.
PLANTED = {
    "detached square": ([rectangle(5, 0, 6, 1)], "island", "", (5.5, 0.5, 0), [9]),
    "touches at a corner": ([rectangle(3, 3, 4, 4)], "island", "", (3.5, 3.5, 0), [9]),
    "ledge": ([moved(ANNEX, 0, 0, 0.5)], "island", "", (3.5, 1.5, 0.5), [9]),
    "roof": ([moved(ROOM[4], 0, 0, 1)], "island", "", (1.5, 1.5, 1), [9]),
    **{
        f"gap of {gap}": ([moved(ANNEX, gap, 0)], "near_miss", "apart", (3 + gap / 2, 1.5, 0), [5, 9])
        for gap in (0.0001, 0.001, 0.01, 0.05, -0.001, -0.05)
    },
    "raised a little": ([moved(ANNEX, 0, 0, 0.02)], "near_miss", "apart", (3, 1.5, 0.01), [5, 9]),
    "one corner is off": ([flat((3, 1), (4, 1), (4, 2), (3.02, 2))], "near_miss", "apart", (3, 1.5, 0), [5, 9]),
    "t-junction": ([rectangle(3, 0, 4, 2)], "t_junction", "", (3, 1, 0), [2, 5, 9]),
    "half an edge": ([rectangle(3, 1, 4, 1.5)], "t_junction", "", (3, 1.5, 0), [5, 9]),
    "fin": ([[[1, 1, 0], [2, 1, 0], [2, 1, 1], [1, 1, 1]]], "shared_edge", "", (1.5, 1, 0), [1, 4, 9]),
    "fin of two triangles": (
        [[[1, 1, 0], [2, 1, 0], [2, 1, 1]], [[1, 1, 0], [2, 1, 1], [1, 1, 1]]],
        *("shared_edge", "", (1.5, 1, 0), [1, 4, 9]),
    ),
    "nearly collinear": ([flat((1, 0), (1.5, -0.0001), (2, 0))], "degenerate", "no area", (1.5, 0, 0), [9]),
    "slanted fin": ([[[1, 1, 0], [2, 1, 0], [1.5, 1.5, 0.6]]], "shared_edge", "", (1.5, 1, 0), [1, 4, 9]),
    "flat third": ([flat((1, 1), (2, 1), (1.5, 1.5))], "shared_edge", "", (1.5, 1, 0), [1, 4, 9]),
    "fin on the rim": ([[[3, 1, 0], [3, 2, 0], [3, 1.5, 0.9]]], "degenerate", "upright", (3, 1.5, 0.3), [9]),
    "duplicate": ([ROOM[4]], "overlapping_polygons", "duplicate", (1.5, 1.5, 0), [4, 9]),
    "reversed duplicate": ([ROOM[4][::-1]], "overlapping_polygons", "duplicate", (1.5, 1.5, 0), [4, 9]),
    "patch": ([rectangle(1.2, 1.2, 1.8, 1.8, 0.05)], "overlapping_polygons", "partly", (1.5, 1.5, 0), [4, 9]),
    "half over": ([moved(ANNEX, -0.5, 0)], "overlapping_polygons", "partly", (2.75, 1.5, 0), [5, 9]),
    "collinear": ([flat((1, 1), (1.5, 1), (2, 1))], "degenerate", "no area", (1.5, 1, 0), [9]),
    "repeated index": ([flat((1, 1), (2, 1), (2, 1))], "degenerate", "no area", (5 / 3, 1, 0), [9]),
    "one point": ([flat((1, 1), (1, 1), (1, 1))], "degenerate", "no area", (1, 1, 0), [9]),
    "repeated corner": ([flat((3, 1), (4, 1), (4, 1), (3, 2))], "degenerate", "repeated corner", (4, 1, 0), [9]),
    "dart": ([flat((3, 1), (4, 1), (3.6, 1.5), (4, 2), (3, 2))], "concave", "", (3.6, 1.5, 0), [9]),
    "clockwise dart": ([flat((3, 2), (4, 2), (3.1, 1.5), (4, 1), (3, 1))], "concave", "", (3.1, 1.5, 0), [9]),
    "bow tie": ([flat((3, 1), (4, 2), (4, 1), (3, 2))], "self_crossing", "", (3.5, 1.5, 0), [9]),
}


@pytest.mark.parametrize(("scale", "turn"), [(1, 0), (100, 0), (1, 0.7)])
@pytest.mark.parametrize("name", PLANTED)
def test_one_mistake_is_one_finding(analyze, name, scale, turn):
    added, kind, cause, (x, y, height), polygons = PLANTED[name]
    [found] = analyze(obj(ROOM + added, scale, turn), "--plane", "xz")
    assert (found["kind"], found["cause"], found["polygons"], found["count"]) == (kind, cause, polygons, 1)
    place = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn), height
    assert [*found["world"], found["height"]] == pytest.approx(np.multiply(place, scale), abs=0.06 * scale)
    assert found["at"] == pytest.approx(found["world"], abs=1e-3)


CLEAN = {
    "room": ROOM,
    "annex": [*ROOM, ANNEX],
    "one triangle": [flat((0, 0), (1, 0), (0, 1))],
    "mixed winding": [*ROOM, ANNEX[::-1]],
    "corner on a straight edge": [*ROOM, flat((3, 0), (4, 0), (4, 2), (3, 2), (3, 1))],
    "pillar": floor("...", ".#.", "..."),
    "sliver": [*ROOM, flat((3, 1), (3.02, 1), (3.02, 2), (3, 2)), rectangle(3.02, 1, 4, 2)],
    "thin spur": [*ROOM, flat((3, 1), (3.5, 1.5), (3, 2)), flat((3, 1), (9, 1.49), (3.5, 1.5))],
    "ramp beside the ground": [*ROOM, RAMP[0], rectangle(3, 1, 6, 2)],
    "bridge": [*ROOM, *RAMP, rectangle(0, 1, 6, 2, 2)],
}


@pytest.mark.parametrize(("scale", "turn"), [(1, 0), (10, 0.3), (100, 2)])
@pytest.mark.parametrize("name", CLEAN)
def test_a_sound_mesh_has_no_findings(analyze, name, scale, turn):
    assert analyze(obj(CLEAN[name], scale, turn)) == []


def test_a_crack_also_cuts_off_what_lies_beyond_another(analyze):
    hall, door = rectangle(0, 0, 10, 10), rectangle(10, 4, 11, 5)
    office = [rectangle(11, 2, 14, 7), rectangle(14, 2, 17, 7)]
    counts = [found["text"].split("cuts off ")[1] for found in analyze(obj([hall, door, *office], 1))]
    assert counts == ["3 polygons from the rest", "2 polygons from the rest"]


@pytest.mark.parametrize("gap", [0.001, 0.05])
@pytest.mark.parametrize("scale", [1, 100])
def test_a_crack_says_what_it_cuts_off(analyze, gap, scale):
    west, east = ([rectangle(x, y, x + 10, y + 10) for y in (0, 10, 20)] for x in (0, 10 + gap))
    [found] = analyze(obj([*west, *east, rectangle(-10, 0, 0, 10)], scale))
    assert found["text"] == (
        f"polygons 0, 1, 2 and 3 more miss each other by {gap * scale:g} world units along {30 * scale} world units, "
        "so units cannot cross there. It cuts off 3 polygons from the rest"
    )


def test_a_polygon_that_was_nudged_is_one_fault(analyze):
    [found] = analyze(obj([*ROOM[:4], moved(ROOM[4], 0.02, 0.01), *ROOM[5:]]))
    assert (found["kind"], found["polygons"]) == ("near_miss", [1, 3, 4, 5, 7])


def test_a_star_crosses_itself(analyze):
    assert "self_crossing" in [one["kind"] for one in analyze(obj([flat(*STAR)]))]


def test_a_polyanya_mesh_that_names_no_neighbour_is_not_joined(analyze):
    def mesh(east, west):
        return f"mesh 3 6 2  0 0 1 0 2 0 0 1 1 1 2 1  1 4 1 2 5 4 0 0 {east} 0  1 4 2 3 6 5 {west} 0 0 0"

    assert analyze(mesh(2, 1), name="a.mesh") == []
    [found] = analyze(mesh(0, 0), name="a.mesh")
    assert (found["cause"], found["at"], found["polygons"]) == ("not joined", [1, 0.5], [1, 2])


def test_like_faults_are_one_finding_and_the_harmful_come_first(analyze, write):
    islands = [rectangle(10 + 3 * i, 0, 11 + 3 * i + i / 10, 1) for i in range(8)]
    text = obj([*ROOM, *islands, flat((1, 1), (1.5, 1), (2, 1)), moved(ANNEX, 0.01, 0)])
    findings = analyze(text)
    assert [(one["kind"], one["count"]) for one in findings] == [("near_miss", 1), ("island", 8), ("degenerate", 1)]
    assert [place["polygons"] for place in findings[1]["places"]] == [[i] for i in range(16, 8, -1)]
    write("pathviz-rules.yaml", "thresholds: {alike: 9, near_miss: 0.005}")
    assert [one["kind"] for one in analyze(text)] == ["island"] * 9 + ["degenerate"]


def test_rules_suppress_single_places_and_reports_say_so(pathviz, write, tmp_path):
    path = write("level.obj", obj([*ROOM, rectangle(5, 0, 6, 1), rectangle(8, 0, 9, 1), ROOM[4]]))
    write("pathviz-rules.yaml", "suppress: [{kind: island, area: [4, 0, 3, 3]}, {kind: overlapping_polygons}]")
    status, text = pathviz("analyze", path, "--junit", tmp_path / "a.xml")
    assert (status, text.splitlines()[0]) == (1, "island at x 8.5, z 0.5")
    assert "1 finding besides" in text
    assert "The rules suppressed island in 1 place." in text
    tests = ElementTree.parse(tmp_path / "a.xml").getroot()
    assert [test.get("name") for test in tests] == [f"no {kind}" for kind in MESH_KINDS]
    marked = {test.get("name"): test[0].tag for test in tests if len(test)}
    assert marked == {"no island": "failure", "no overlapping_polygons": "skipped", "no narrow_gap": "skipped"}


DOORS = floor(
    "....#....###....",
    "....#...........",
    ".........###....",
    "....#....###....",
)


@pytest.mark.parametrize(("scale", "turn"), [(1, 0), (100, 1)])
def test_a_door_and_a_corridor_are_each_one_narrow_gap(analyze, scale, turn):
    assert analyze(obj(DOORS, scale, turn), "--radius", 0.5 * scale) == []
    findings = analyze(obj(DOORS, scale, turn), "--radius", 0.6 * scale)
    places = np.array(sorted((complex(*one["world"]) / scale / np.exp(1j * turn) for one in findings), key=abs))
    assert places.imag == pytest.approx([2.5, 1.5], abs=1e-4)
    assert (np.abs(places.real - [4.5, 10.5]) <= [0.501, 1.501]).all()
    assert all(f"is {scale} world units wide" in one["text"] for one in findings)


@pytest.mark.parametrize(
    "outlines",
    [
        floor("....", "....", "....", "...."),
        floor("#.##", "....", "....", "...."),
        [flat((0, 0), (20, 0), (20, 3))],
        [rectangle(0, 0, 9, 9), rectangle(0.5, -5, 9.5, 14, 3)],
    ],
    ids=["corners", "dent", "sharp corner", "walls of two floors"],
)
def test_what_is_no_gap(analyze, outlines):
    assert "narrow_gap" not in [one["kind"] for one in analyze(obj(outlines), "--radius", 0.7)]


def navmesh(outlines, scale=1, **keys):
    return event("navmesh", polygons=[(np.array(outline) * scale).tolist() for outline in outlines], **keys)


def test_a_mesh_that_is_already_narrowed_has_wider_gaps(analyze):
    trace = jsonl(navmesh(DOORS, agent_radius=0.4), length_unit="m", tile_size=0.25)
    assert analyze(trace, "--radius", 0.9, name="a.jsonl") == []
    findings = analyze(trace, "--radius", 0.95, name="a.jsonl")
    assert ["is 1.8 m wide, so a unit of radius 0.95 m" in one["text"] for one in findings] == [True, True]


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize(("end", "is_loose"), [((5, 10, 3), False), ((5, 30, 0), True), ((5, 16, 3), True)])
def test_a_link_must_land_on_a_floor(analyze, scale, end, is_loose):
    link = {"from": [5 * scale, 5 * scale, 0], "to": [part * scale for part in end]}
    findings = analyze(jsonl(navmesh(BRIDGE, scale, links=[link], agent_radius=0.4 * scale)), name="a.jsonl")
    found = [(one["kind"], [*one["world"], one["height"]]) for one in findings]
    assert found == ([("dangling_link", link["to"])] if is_loose else [])


def test_a_link_joins_an_island(analyze):
    outlines, link = [*ROOM, rectangle(5, 0, 6, 1)], {"from": [2, 1, 0], "to": [5.5, 0.5, 0], "two_way": False}
    assert analyze(jsonl(navmesh(outlines, links=[link])), name="a.jsonl") == []


def test_a_run_has_the_faults_of_its_mesh_only_when_they_are_asked_for(analyze, write):
    shifted = [moved(outline, -50, -20, 7) for outline in (*ROOM, rectangle(5, 0, 6, 1))]
    trace = jsonl(
        navmesh(shifted[:-1], part="room"),
        event("spawn", id=1, at=[-49, -19, 7], radius=0.4),
        navmesh(shifted[-1:], part="crate", t=1),
        event("frame", t=2, units=[[1, -49, -19]]),
        tile_size=0.5,
    )
    assert analyze(trace, name="a.jsonl") == analyze(trace, "--mesh-time", 0.5, name="a.jsonl") == []
    [found] = analyze(trace, "--mesh-faults", name="a.jsonl")
    assert (found["at"], found["world"], found["height"]) == ([11, 1], [-44.5, -19.5], 7)
    assert found["place"] == "x -44.5, y -19.5, z 7"
    write("pathviz-rules.yaml", "suppress: [{world_area: [-45, -20, 1, 1]}]")
    assert analyze(trace, "--mesh-faults", name="a.jsonl") == []


def test_a_finding_of_a_run_is_placed_in_the_games_coordinates(pathviz, write):
    lines = [navmesh([moved(outline, -50, 0, 7) for outline in BRIDGE])]
    lines += [event("spawn", id=unit, at=[-45, 10, 10], radius=0.4) for unit in (1, 2)]
    lines += [event("frame", t=time, units=[]) for time in (1, 2)]
    path = write("a.jsonl", jsonl(*lines, tile_size=0.5, collision="hard"))
    [found] = pathviz("analyze", path, "--json")[1]["findings"]
    assert (found["at"], found["world"], found["height"]) == ([38, 20], [-45, 10], 10)
    assert pathviz("analyze", path)[1].startswith("overlap at x -45, y 10, z 10, 0 ")
    write("pathviz-rules.yaml", "suppress: [{world_area: [-46, 9, 2, 2]}]")
    assert pathviz("analyze", path)[0] == 0


def test_the_options_need_a_mesh(pathviz, write):
    status, text = pathviz("analyze", write("a.jsonl", jsonl(event("spawn", id=1, at=[1, 1]))), "--radius", 1)
    assert (status, "this has no navmesh" in text) == (2, True)


def findings_of(outlines, tmp_path, radius=None):
    opened = as_mesh_file(tmp_path / "a", mesh_of(*outlines, joins=SHARED), "test")
    return find_mesh_faults(opened.timeline, 0, Rules(), radius).findings


def test_a_mesh_with_no_ground_at_all(tmp_path):
    assert [one.kind for one in findings_of([flat((0, 0), (1, 0), (2, 0))], tmp_path, 1)] == ["degenerate"]


def test_thousands_of_stacked_polygons_are_one_finding(tmp_path):
    [copies] = findings_of([ANNEX] * 2000, tmp_path)
    assert (copies.cause, len(copies.spots[0].polygons)) == ("duplicate", 2000)
    [floors] = findings_of([moved(ANNEX, 0, 0, 3 * i) for i in range(2000)], tmp_path)
    assert (floors.kind, floors.count) == ("island", 1999)


@pytest.mark.parametrize(
    ("name", "islands"),
    [
        *((name, []) for name in ("arena.mesh", "arena-merged.mesh", "navmesh.res", "navigation_polygon.res")),
        *((name, []) for name in ("godot3-navmesh.tscn", "godot4-level.tscn")),
        ("scene_mp_2p_01.mesh", [23]),
        ("all_tiles_navmesh.bin", [32]),
        ("dungeon_all_tiles_navmesh_32bit.bin", [1, 1, 1, 1]),
    ],
)
def test_the_sample_meshes_have_only_their_islands(pathviz, data, name, islands):
    findings = pathviz("analyze", data / "navmesh" / name, "--json")[1]["findings"]
    assert [(one["kind"], one["count"]) for one in findings] == [("island", count) for count in islands]
