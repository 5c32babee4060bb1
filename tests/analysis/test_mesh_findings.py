"""The detectors on navmeshes. Every scene is also played in centimetres, far from the origin, and on odd tiles."""

import json
import math
from itertools import pairwise

import numpy as np
import pytest
from meshes import BRIDGE, rectangle
from scripted_traces import at, findings, unit

from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.errors import InputError
from pathviz.formats.files import read_file

pytestmark = pytest.mark.usefixtures("kernels")

ISLAND = rectangle(22, 0, 30, 8, 2)
THIN_WALL = [rectangle(0, 0, 4.9, 20), rectangle(5.1, 0, 10, 20), rectangle(4.9, 18, 5.1, 20)]
JUMP = {"from": [19.5, 4, 0], "to": [22.5, 4, 2]}
UP_THE_RAMP = (2, 10, 0), (0, 3, 0), (-10, 3, 3), (-11, 10, 3), (2, 10, 3)
LENGTHS = ("at", "goal", "waypoints", "polygons", "from", "to")


def walk(*points, speed=3.0):
    def place(time):
        left = time * speed
        for a, b in pairwise(np.array(points, float)):
            if left <= (leg := math.dist(a, b)):
                return a + (b - a) * left / leg
            left -= leg
        return points[-1]

    return place


def switch(first, time, second):
    return lambda now: first(now) if now < time else second(now - time)


def ring(turns, rise=3):
    """Returns a square ramp that climbs round a hole, and the points along its middle."""
    corners, outlines, points = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]), [], []
    for side in range(4 * turns):
        (a, b), (low, high) = corners[[side % 4, (side + 1) % 4]], (side * rise / 4, (side + 1) * rise / 4)
        outlines.append([[*a * 2, low], [*a * 5, low], [*b * 5, high], [*b * 2, high]])
        points.append((*a * 3, low))
    return outlines, points


def scaled(line, scale, shift):
    changed = {key: (np.array(line[key], float) * scale + shift).tolist() for key in LENGTHS if line.get(key)}
    changed |= {key: line[key] * scale for key in ("radius", "speed", "range", "height", "seam_gap") if key in line}
    changed |= {"links": [scaled(link, scale, shift) for link in line["links"]]} if "links" in line else {}
    if "rect" in line:
        changed["rect"] = (np.multiply(line["rect"], scale) + np.array([shift, shift, 0, 0])).tolist()
    if "units" in line:
        changed["units"] = [[row[0], *(np.multiply(row[1:], scale) + shift).tolist()] for row in line["units"]]
    return line | changed


def write_scene(
    write, units, polygons=(*BRIDGE, ISLAND), links=(), events=(), header=None, seconds=24, scale=1, shift=0
):
    header = {"pathviz_trace": 1, "columns": ["id", "x", "y", "z"]} | (header or {})
    lines = [at(0, "navmesh", polygons=list(polygons), links=list(links))]
    for number, one in enumerate(units):
        facts = {"radius": 0.4, "speed": 3} | {key: one[key] for key in one.keys() - {"place", "goal"}}
        lines.append(at(0, "spawn", id=number, at=list(one["place"](0)), **facts))
        if one["goal"]:
            lines.append(at(0, "order", id=number, goal=list(one["goal"])))
    for time in np.arange(5 * seconds) / 5:
        rows = [[number, *one["place"](time)][: len(header["columns"])] for number, one in enumerate(units)]
        lines.append(at(float(time), "frame", units=rows))
    lines = [scaled(line, scale, shift) for line in sorted([*lines, *events], key=lambda line: line["t"])]
    return write("scene.jsonl", "\n".join(map(json.dumps, [scaled(header, scale, shift), *lines])))


def to(*points, goal=None, **facts):
    """Returns a unit that walks through these points, and whose goal is the last unless another is given."""
    return unit(walk(*points), goal or points[-1], **facts)


OVER_AND_UNDER = [to((-5, 10, 3), (14, 10, 3)), to((5, 0, 0), (5, 19, 0))]
JUMPER = unit(switch(walk((12, 4, 0), (19, 4, 0)), 2.3, walk((19, 4, 0), (21, 4, 3), (23, 4, 2), speed=9)), (23, 4, 2))
SPIRAL, CLIMB = ring(5)
SOFT = {"collision": "soft"}
HEALTHY = {
    "over and under a bridge": ([*OVER_AND_UNDER, to((5, 8.5, 3))], {}),
    "tanks, over and under a bridge": ([to((5, 10, 3), radius=2.5), to((5, 0, 0), (5, 19, 0), radius=2.5)], {}),
    "over and under, with no heights logged": (OVER_AND_UNDER, {"header": {"columns": ["id", "x", "y"]}}),
    "placed by their middles": ([to(*np.add(UP_THE_RAMP, (0, 0, 0.9)), goal=(2, 10, 3))], {}),
    "the long way to the floor above": ([to(*UP_THE_RAMP)], {}),
    "a goal with no height, on either floor": (
        [to((5, 2, 0), (5, 10, 0), goal=(5, 10)), to((0, 9, 3), (9, 9, 3), goal=(9, 9))],
        {},
    ),
    "up a spiral": ([to(*CLIMB)], {"polygons": SPIRAL, "seconds": 42}),
    "a jump": ([JUMPER], {"links": [JUMP | {"two_way": False}]}),
    "a slow lift": (
        [unit(walk((19.9, 4, 0), (19.9, 4, 30), speed=1.5), (19.9, 4, 30))],
        {"polygons": [BRIDGE[0], rectangle(18, 0, 24, 8, 30)], "links": [{"from": [19.9, 4, 0], "to": [19.9, 4, 30]}]},
    ),
    "round a thin wall": ([to((4, 1, 0), (4.9, 18, 0), (5.1, 18, 0), (6, 1, 0))], {"polygons": THIN_WALL}),
    "across a gap that the engine joins": (
        [to((2, 1, 0), (8, 1, 0))],
        {"polygons": THIN_WALL[:2], "header": {"seam_gap": 0.25}},
    ),
    "a goal just off the edge": ([to((15, 15, 0), (20, 15, 0), goal=(20.5, 15, 0))], {}),
    "over a building on a bridge": (OVER_AND_UNDER[:1], {"events": [at(0, "build", id="b", rect=[8, 7, 3, 6])]}),
    "the long way round a building": (
        [to((8, 2, 0), (8, 18.5, 0), (11, 18.5, 0), (11, 2, 0))],
        {"events": [at(0, "build", id="b", rect=[9, -1, 1, 19])]},
    ),
    "a partial path that is replaced": (
        [to((2, 2, 0), (18, 2, 0))],
        {
            "events": [
                at(0, "path", id=0, partial=True, waypoints=[[2, 2, 0], [5, 2, 0]]),
                at(1.5, "path", id=0, waypoints=[[5, 2, 0], [18, 2, 0]]),
            ]
        },
    ),
    "a partial path that ends within range": (
        [unit(walk((15, 4, 0), (20, 4, 0)))],
        {
            "events": [
                at(0, "order", id=0, goal=[23, 4, 2], range=4),
                at(0, "path", id=0, partial=True, waypoints=[[15, 4, 0], [20, 4, 0]]),
                at(5, "order", id=0, goal=None),
            ]
        },
    ),
    "a door that opens": (
        [unit(switch(walk((15, 4, 0), (20, 4, 0)), 6, walk((20, 4, 0), (22, 4, 2), (25, 4, 2))), (25, 4, 2))],
        {"events": [at(5, "navmesh", part="door", polygons=[rectangle(20, 3, 22, 5, 0, 2)])]},
    ),
    "passing through each other softly": ([to((2, 2, 0), (18, 2, 0)), to((18, 2, 0), (2, 2, 0))], {"header": SOFT}),
    "short units, one above the other": (
        [to((5, 5, 0), height=0.5), to((5, 5, 0.8), height=0.5)],
        {"polygons": [BRIDGE[0], rectangle(4, 4, 6, 6, 0.8)]},
    ),
}
FAULTY = {
    "a goal on an island": ([to((15, 4, 0), (20, 4, 0), goal=(22.1, 4, 2))], {}, "unreachable", "no route"),
    "a goal just behind a closed wall": (
        [to((2, 5, 0), (4.9, 5, 0), goal=(5.2, 5, 0))],
        {"polygons": THIN_WALL[:2]},
        *("unreachable", "no route"),
    ),
    "the order ends at the island": (
        [to((15, 4, 0), (20, 4, 0), goal=(22.1, 4, 2))],
        {"events": [at(2, "order", id=0, goal=None)]},
        *("unreachable", "no route"),
    ),
    "a drop that cannot be climbed": (
        [to((15, 4, 0), (20, 4, 0), goal=(25, 4, 2))],
        {"links": [{"from": JUMP["to"], "to": JUMP["from"], "two_way": False}]},
        *("unreachable", "no route"),
    ),
    "a goal far off the mesh": ([to((15, 15, 0), (20, 15, 0), goal=(25, 15, 0))], {}, "unreachable", "off the mesh"),
    "a partial path": (
        [to((2, 2, 0), (17, 2, 0), goal=(18, 2, 0))],
        {"events": [at(0, "path", id=0, partial=True, waypoints=[[2, 2, 0], [17, 2, 0]])]},
        *("unreachable", "partial path"),
    ),
    "a partial path, and no orders logged": (
        [unit(walk((2, 2, 0), (17, 2, 0)))],
        {"events": [at(0, "path", id=0, partial=True, waypoints=[[2, 2, 0], [17, 2, 0]])]},
        *("unreachable", "partial path"),
    ),
    "failed beside its goal": (
        [to((2, 2, 0), (5, 2, 0), goal=(6, 2, 0))],
        {"events": [at(2, "state", id=0, state="failed")]},
        *("gave_up", "failed"),
    ),
    "under its goal": ([to((5, 2, 0), (5, 10, 0), goal=(5, 10, 3))], {}, "stuck", "wrong floor"),
    "a tank under its goal": ([to((5, 2, 0), (5, 10, 0), goal=(5, 10, 3), radius=1.5)], {}, "stuck", "wrong floor"),
    "idle under its goal": (
        [to((5, 2, 0), (5, 10, 0), goal=(5, 10, 3))],
        {"events": [at(0, "state", id=0, state="moving"), at(4, "state", id=0, state="idle")]},
        *("gave_up", ""),
    ),
    "against a thin wall": ([to((2, 1, 0), (4.9, 1, 0), goal=(5.5, 1, 0))], {"polygons": THIN_WALL}, "stuck", "ground"),
    "through a thin wall": ([to((2, 1, 0), (8, 1, 0))], {"polygons": THIN_WALL}, "in_wall", ""),
    "off the side of the bridge": ([to((5, 10, 3), (5, 12.5, 3), (6, 10, 3))], {}, "in_wall", ""),
    "falling through the bridge": ([unit(switch(walk((5, 10, 3)), 2, walk((5, 10, 0))))], {}, "teleport", ""),
    "a jump up a one-way link": (
        [JUMPER | {"goal": None}],
        {"links": [{"from": JUMP["to"], "to": JUMP["from"], "two_way": False}]},
        *("teleport", ""),
    ),
    "a walk up a one-way link": (
        [to((15, 4, 0), (19.5, 4, 0), (22.5, 4, 2)) | {"goal": None}],
        {"links": [{"from": JUMP["to"], "to": JUMP["from"], "two_way": False}]},
        *("teleport", ""),
    ),
    "a needless detour": ([to((2, 2, 0), (2, 19, 0), (19, 19, 0), (6, 2, 0))], {}, "detour", ""),
    "overlapping on the bridge": ([to((5, 10, 3)), to((5.3, 10, 3))], {}, "overlap", ""),
    "stacked softly": ([to((5, 10, 3)), to((5.05, 10, 3))], {"header": SOFT}, "overlap", ""),
    "head on, on the bridge": (
        [to((0, 10, 3), (4.6, 10, 3), goal=(14, 10, 3)), to((10, 10, 3), (5.4, 10, 3), goal=(0, 10, 3))],
        {},
        *("deadlock", "head on"),
    ),
}


def kinds_in_every_unit(write, units, options):
    ways = [
        ({}, {}),
        ({"scale": 100, "shift": 700_000}, {}),
        ({}, {"tile_size": 0.1}),
        ({}, {"tile_size": 40, "flip": True}),
    ]
    for sizes, header in ways:
        path = write_scene(write, units, **(options | sizes | {"header": options.get("header", {}) | header}))
        yield [(one.kind, one.cause) for one in findings(path)]


@pytest.mark.parametrize("name", HEALTHY)
def test_these_are_no_faults(write, name):
    assert [*kinds_in_every_unit(write, *HEALTHY[name])] == [[]] * 4


@pytest.mark.parametrize("name", FAULTY)
def test_these_are_one_fault(write, name):
    units, options, *expected = FAULTY[name]
    assert [*kinds_in_every_unit(write, units, options)] == [[tuple(expected)]] * 4


def test_an_unreachable_goal_lasts_as_long_as_the_order(write):
    units, end = FAULTY["a goal on an island"][0], at(20, "order", id=0, goal=None)
    [found] = findings(write_scene(write, units, events=[end]))
    assert (found.time, found.noticed, found.end) == pytest.approx((0, 10, 20), abs=1)


def test_a_mesh_on_its_side_is_refused_with_the_plane_to_give(write):
    with pytest.raises(InputError, match=r'scene.jsonl:2: .* Give "plane": "xy"'):
        read_file(write_scene(write, [], header={"plane": "xz"}, polygons=BRIDGE))


def test_a_finding_of_a_wrong_floor_is_not_extracted(write, pathviz):
    status, text = pathviz("extract", write_scene(write, FAULTY["under its goal"][0]), "--finding", "1")
    assert (status, "only one floor" in text) == (2, True)


def sentences(path):
    timeline = read_file(path).timeline
    waits = waits_in(timeline, timeline.last)
    return [explain(timeline, waits, row).sentence for row in range(len(timeline.last.units))]


def test_the_why_sentence_knows_floors_and_uses_the_games_unit(write):
    units = [to((5, 10, 0), goal=(5, 10, 3)), to((5.5, 10, 3)), to((20, 4, 0), goal=(22, 4, 2))]
    assert sentences(
        write_scene(write, units, header={"length_unit": "cm", "tile_size": 50}, seconds=2, scale=100)
    ) == [
        "Standing; it is on the wrong floor: its goal is 300 cm above it.",
        "At its goal.",
        "Standing; it cannot reach its goal, which is 200 cm away and 200 cm above it: no route leads there.",
    ]


def test_a_unit_waits_only_for_those_on_its_floor(write):
    units = [to((5, 10, 3), goal=(14, 10, 3)), to((5.8, 10, 0)), to((3, 10, 0), goal=(14, 10, 0)), to((3.8, 10, 0))]
    first, _, third, _ = sentences(write_scene(write, units, seconds=2))
    assert (first, third) == ("Held up; it has nothing in its way.", "Held up, behind #3; #3 stands still.")


def test_a_floor_is_not_judged_until_a_height_is_logged(write):
    lines = [{"pathviz_trace": 1, "columns": ["id", "x", "y", "z"]}, at(0, "navmesh", polygons=BRIDGE)]
    lines += [at(0, "spawn", id=number, at=[5, 10], speed=3) for number in (1, 2)]
    lines.append(at(0.1, "frame", units=[[1, 5, 10, 0], [2, 5, 10, 3]]))
    assert findings(write("late.jsonl", "\n".join(map(json.dumps, lines)))) == []


def test_a_map_that_is_already_narrowed_bounds_only_centres(write):
    def kinds(**keys):
        lines = [{"pathviz_trace": 1}, at(0, "map", rows=["###", "#.#", "###"], **keys)]
        lines.append(at(0, "spawn", id=1, at=[1.1, 1.5], radius=0.8))
        return [one.kind for one in findings(write("map.jsonl", "\n".join(map(json.dumps, lines))))]

    assert (kinds(), kinds(agent_radius=0.8)) == (["in_wall"], [])
