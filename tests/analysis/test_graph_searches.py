"""Searches on navmeshes and other graphs: read, stored, stepped and audited."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from graph_searching import DETOUR, GOAL, PLACES, detour_lines, distance, neighbours, searched, without_ids
from meshes import BRIDGE, rectangle
from tracing import event, jsonl

from pathviz.analysis.searches.graph_audit import audit_graph
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.recording.bundles import unpack
from pathviz.formats.recording.searches import pack_searches, read_searches
from pathviz.sources.opening import open_file

RECAST = Path("/usr/include/recastnavigation")
FLOOR = event("navmesh", polygons=[rectangle(0, 0, 21, 21)])


@pytest.fixture
def read(write):
    def read(lines, **header):
        if "pathviz_trace" in lines[0]:
            header, lines = lines[0] | header, lines[1:]
        return read_file(write("t.jsonl", jsonl(*lines, **header))).timeline

    return read


def faults_in(timeline):
    assert all(search.graph for search in timeline.searches)
    audits = (audit_graph(one, timeline.space, timeline.at(one.time).mesh) for one in timeline.searches)
    return [fault for faults in audits for fault in faults]


def kinds_in(timeline):
    return {fault.kind for fault in faults_in(timeline)}


def without_mesh(lines):
    return [line for line in lines if line.get("e") != "navmesh"]


def briefly(lines):
    """Leaves out the heights, and gives nothing but the id when a node is expanded."""

    def brief(line):
        if line["act"] == "reach":
            return line | {"at": line["at"][::2]}
        return {key: line[key] for key in ("e", "act", "node") if key in line}

    return [brief(line) if "act" in line else line for line in lines]


WAYS_TO_LOG = [list, without_ids, without_mesh, briefly, lambda lines: without_mesh(without_ids(lines))]


@pytest.mark.parametrize("logged", WAYS_TO_LOG)
def test_detour_is_accused_of_nothing(read, logged):
    assert faults_in(read(logged(detour_lines()))) == []


@pytest.fixture(scope="module")
def detour(tmp_path_factory):
    if not (RECAST.is_dir() and shutil.which("g++")):
        pytest.skip("needs librecast-dev")
    program, source = tmp_path_factory.mktemp("detour") / "searches", DETOUR.with_name("detour_searches.cpp")
    subprocess.run(["g++", f"-I{RECAST}", source, "-o", program, "-lRecast", "-lDetour"], check=True)

    def lines(options):
        output = subprocess.run([program, "30", *options.split()], check=True, capture_output=True).stdout
        return [*map(json.loads, output.splitlines())]

    return lines


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    ["flat sliced", "cm sliced mud link", "tiled mud link", "tiled cm", "tiled rounded mud", "tiled any-angle mud"],
)
def test_no_kind_of_detour_search_is_accused(read, detour, options):
    lines = detour(options)
    for logged in WAYS_TO_LOG:
        assert faults_in(read(logged(lines))) == []


@pytest.mark.slow
def test_detour_overestimates_where_an_area_costs_less_than_1(read, detour):
    assert kinds_in(read(detour("tiled road"))) == {"inadmissible"}


@pytest.mark.parametrize("header", [{}, {"tile_size": 7, "flip": True}, {"tile_size": 0.01}])
@pytest.mark.parametrize("logged", [list, without_ids, without_mesh])
def test_a_step_that_is_too_cheap_is_found_in_a_detour_search(read, logged, header):
    lines = detour_lines()
    second = [number for number, line in enumerate(lines) if line.get("e") == "search"][1]
    step = next(number for number in range(second + 20, len(lines)) if lines[number]["act"] == "reach")
    parent = next(line for line in lines[step::-1] if line["act"] == "expand")
    saved = 0.6 * math.dist(parent["at"], lines[step]["at"])
    lines[step] |= {"g": parent["g"] + saved / 2, "f": lines[step]["f"] - lines[step]["g"] + parent["g"] + saved / 2}
    [fault] = faults_in(read(logged(lines), **header))
    assert (fault.kind, fault.event, "too little for a step of" in fault.text) == (
        "wrong_cost",
        step - second - 1,
        True,
    )


def uneven(node):
    """A heuristic that never overestimates, but is not consistent."""
    return distance(node, GOAL) if node % 3 == 1 else 0


def with_teleporter(node):
    return [*neighbours(node), *([40] if node == 8 else [])]


CORRECT = {
    "plain": searched(),
    "dijkstra": searched(h=lambda node: 0, algorithm="dijkstra"),
    "weighted": searched(h=lambda node: 2 * distance(node, GOAL), algorithm="weighted", weight=2),
    "in seconds": searched(lambda *ends: distance(*ends) / 3.5, lambda node: distance(node, GOAL) / 3.5),
    "counting steps": searched(lambda *ends: 1, lambda node: 0),
    "one costly edge": searched(lambda *ends: distance(*ends) + 9 * (ends == (1, 2))),
    "a road": searched(lambda a, b: distance(a, b) * (0.5 if b == 2 else 1), lambda node: distance(node, GOAL) / 2),
    "reopening": searched(h=uneven),
}


@pytest.mark.parametrize("name", CORRECT)
@pytest.mark.parametrize("ground", [[], [FLOOR]])
def test_a_correct_search_is_accused_of_nothing(read, name, ground):
    assert faults_in(read([*ground, *CORRECT[name]])) == faults_in(read([*ground, *without_ids(CORRECT[name])])) == []


@pytest.mark.parametrize("digits", [1, 2, 4])
def test_rounded_numbers_are_no_fault(read, digits):
    lines = json.loads(json.dumps(searched()), parse_float=lambda text: round(float(text), digits))
    assert faults_in(read([FLOOR, *lines])) == []


def test_a_teleporter_is_no_fault_on_a_graph_but_on_a_mesh_it_must_be_a_link(read):
    lines = searched(lambda *ends: 1 if ends == (8, 40) else distance(*ends), lambda node: 0, edges=with_teleporter)
    linked = FLOOR | {"links": [{"from": PLACES[8], "to": PLACES[40]}]}
    assert [kinds_in(read([*ground, *lines])) for ground in ([], [linked], [FLOOR])] == [set(), set(), {"wrong_cost"}]


def changed(lines, number, **keys):
    return [line | keys if index == number else line for index, line in enumerate(lines)]


FAULTY = {
    "while node": ("not_cheapest", searched(fault="takes the worst")),
    "a second time": ("reopened", searched(fault="expands twice")),
    "but g": ("wrong_cost", changed(searched(), 9, f=99.5)),
    "less than its parent's": ("wrong_cost", searched(lambda *ends: -1 if ends == (1, 2) else distance(*ends))),
    "too little": ("wrong_cost", searched(lambda *ends: distance(*ends) / (3 if ends == (1, 2) else 1))),
    "a route to the goal costs": ("inadmissible", searched(h=lambda node: 2 * distance(node, GOAL))),
}


@pytest.mark.parametrize("words", FAULTY)
@pytest.mark.parametrize("logged", [list, without_ids])
@pytest.mark.parametrize("ground", [[], [FLOOR]])
def test_each_fault_is_found_and_nothing_else(read, words, logged, ground):
    kind, lines = FAULTY[words]
    assert [(fault.kind, words in fault.text) for fault in faults_in(read([*ground, *logged(lines)]))] == [(kind, True)]


def test_a_better_route_that_is_ignored_is_found(read):
    fault = faults_in(read(searched(fault="keeps the worse route")))[-1]
    assert (fault.kind, "but was reached with" in fault.text) == ("wrong_cost", True)


def test_a_path_is_too_long_if_the_search_has_seen_a_shorter_one(read):
    """Node 2 is closed before the better route to it is found, because node 1 has a high h."""
    costs = {(0, 1): 1, (0, 2): 4, (1, 2): 1, (2, GOAL): 5}
    graph = {"cost": lambda *ends: costs[ends], "edges": lambda one: [end for start, end in costs if start == one]}
    assert faults_in(read(searched(**graph, h=lambda one: 5 * (one == 1)))) == []
    [fault] = faults_in(read(searched(**graph, h=lambda one: 5 * (one == 1), fault="never reopens")))
    assert fault[1:3] == ("suboptimal", "node 47 is reached by a path of 9, but the search has seen one of 7")


def test_a_cost_may_fall_only_by_a_new_route(read):
    lines = [event("search"), node("expand", "a", [0, 0], g=0), node("reach", "c", [2, 2], parent="a", g=9)]
    lines += [node("expand", "b", [1, 0], parent="a", g=1)]
    kinds = [kinds_in(read([*lines, node("expand", "c", g=5, parent=parent)])) for parent in ("b", "a", None)]
    assert kinds == [set(), {"wrong_cost"}, {"wrong_cost"}]


def test_a_node_that_is_lost_from_the_open_list_is_found(read):
    lines = searched(edges=lambda node: [other for other in neighbours(node) if other != 7])
    lost = event("node", act="reach", node=7, at=PLACES[7], parent=0, g=distance(0, 7), h=distance(7, GOAL))
    [fault] = faults_in(read([*lines[:3], lost, *lines[3:]]))
    assert (fault.kind, "while node 7 is open" in fault.text) == ("not_cheapest", True)


def node(act, name, at=None, **keys):
    return event("node", act=act, node=name, **({"at": at} if at else {}), **keys)


# As in Godot: polygon c is entered from a, and then its one node moves to the better way in from b.
MOVING = [
    event("navmesh", polygons=[rectangle(*box) for box in ((0, 0, 4, 4), (0, 4, 4, 8), (4, 0, 8, 8), (8, 0, 30, 8))]),
    event("search"),
    node("expand", "a", [1, 3.5], g=0, h=5),
    node("reach", "c", [4, 1.5], parent="a", g=9, h=1),
    node("reach", "b", [1.5, 4], parent="a", g=1, h=4),
    node("expand", "b", [1.5, 4]),
    node("reach", "c", [4, 5.5], parent="b", g=4, h=3),
    node("expand", "c", [4, 5.5]),
    node("reach", "d", [8, 5.5], parent="c", g=12, h=0),
    node("expand", "d", [8, 5.5]),
]


def test_a_node_may_move_to_a_better_portal(read):
    timeline = read(MOVING)
    assert faults_in(timeline) == faults_in(read(without_ids(MOVING))) == []
    player = GraphPlayer(log := timeline.searches[0].graph)
    open_lists = []
    for position in range(5):
        player.seek(position)
        open_lists.append([(log.ids[one], player.state.g[one]) for one in player.state.open_list])
    assert open_lists == [[("a", 0)], [("b", 1), ("c", 9)], [("c", 4)], [("d", 12)], []]
    assert [log.ids[one] for one in player.state.best_path] == [*"abcd"]


@pytest.mark.parametrize("lines", [detour_lines(), searched(h=uneven)], ids=["twins", "reopening"])
def test_the_next_node_is_always_the_cheapest_of_the_open_list(read, lines):
    logs = [search.graph for search in read(lines).searches]
    assert any(log.namesakes or len({*log.expanded_nodes}) < len(log.expansions) for log in logs)
    for log in logs:
        player = GraphPlayer(log)
        for position, upcoming in enumerate(log.expanded_nodes):
            player.seek(position)
            state = player.state
            assert (state.open_list[0], state.f[upcoming]) == (upcoming, state.f[state.is_open].min())
            assert state.g[upcoming] == log.events["g"][log.expansions[position]]
            assert state.chain(upcoming)[-1] == 0


def test_playing_stops_before_a_breakpoint(read):
    player = GraphPlayer(log := read(searched()).searches[0].graph)
    player.seek(0)
    assert player.play_on(99, lambda one: log.ids[one] == "15")
    assert log.ids[player.state.upcoming] == "15"
    assert (player.play_on(99, lambda one: log.ids[one] == "15"), player.is_at_end) == (False, True)


def test_nodes_are_in_the_world_with_their_heights_and_polygons(read):
    lines = detour_lines()
    timeline, given = read(lines, tile_size=0.5), [line for line in lines if "at" in line]
    space, mesh, log = timeline.space, timeline.last.mesh, timeline.searches[0].graph
    places = log.places[log.events["node"]]
    (x, z), y = space.to_world(*places[:, :2].T), space.up_of(places[:, 2])
    assert np.column_stack([x, y, z]) == pytest.approx(np.array([line["at"] for line in given[: len(places)]]))
    assert space.to_world(*timeline.searches[0].goal) == pytest.approx(lines[2]["to"][::2])
    polygons = log.polygons_of(mesh.polygons.ids)
    assert [str(mesh.polygons.ids[one]) for one in polygons if one >= 0] == [
        name for name in log.ids if int(name) in lines[1]["ids"]
    ]


@pytest.mark.parametrize("logged", [list, without_ids])
def test_nodes_with_no_height_stay_on_their_floor(read, logged):
    lines = [
        event("navmesh", polygons=BRIDGE),
        event("search", **{"from": [-12, 6, 3]}),
        node("expand", 2, [-12, 6]),
        node("reach", 3, [5, 10], parent=2),
        node("expand", 1, [-5, 2], parent=2),
        node("expand", 0, [0.5, 2], parent=1),
        node("reach", 0, [6, 10], parent=0),
    ]
    assert read(logged(lines)).searches[0].graph.places[:, 2].tolist() == pytest.approx([3, 3, 1.5, 0, 0])


@pytest.mark.parametrize(
    ("places", "keys", "is_graph"),
    [
        ([[1, 1], [2, 1], [3, 3]], {}, False),
        ([[1.5, 1.5], [2.5, 1.5]], {}, False),
        ([[1, 1, 0.25], [2, 1, 0.5]], {}, False),
        ([[1, 1], [9, 1], [12, 4]], {}, False),
        ([[1, 1], [1.5, 1], [2, 1.5]], {}, False),
        ([[1, 1], [2, 1]], {"graph": True}, True),
        ([[1, 1], [2.5, 1]], {"graph": False}, False),
        ([[1, 1], [2.5, 1]], {}, True),
        ([[100, 100], [350, 120]], {}, True),
        ([[1, 0, 1], [1, 0, 2], [2, 0, 2]], {}, True),
    ],
)
def test_a_search_is_on_a_grid_if_its_nodes_can_be_tiles(read, places, keys, is_graph):
    nodes = [event("node", act="expand", at=at, parent=parent) for at, parent in zip(places, [None, *places])]  # noqa: B905
    [search] = read([event("search", **keys), *nodes]).searches
    assert (search.graph is not None, search.nodes is None) == (is_graph, is_graph)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (node("expand", 5), '"node" needs "at"'),
        (node("expand", [5], [1, 1]), '"node" should be an integer or a string'),
        (node("expand", "x" * 101, [1, 1]), "from 1 to 100 letters"),
        (node("expand", 5, [1, 1], parent=True), '"parent" should be an integer or a string'),
        (event("node", act="expand", at=[1, 1], parent=4), r'"parent" should be \[x, y\]'),
    ],
)
def test_a_bad_node_is_refused_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=f"t.jsonl:3: .*{cause}"):
        read([event("search"), line])


def test_a_recording_keeps_the_searches(pathviz, write, tmp_path):
    header, *lines = detour_lines()
    named = [*MOVING[1:], event("node", act="fail")]
    path = write("t.jsonl", jsonl(*lines, event("search", t=4, to=[1, 2, 3]), *named, **header))
    assert pathviz("convert", path, tmp_path / "t.mcap")[0] == 0
    before, after = (list(open_file(one).timeline.searches) for one in (path, tmp_path / "t.mcap"))
    assert [search.graph is None for search in after] == [False] * 4 + [True, False]
    for old, new in zip(before, after, strict=True):
        np.testing.assert_equal((old.start, old.goal, old.heights), (new.start, new.goal, new.heights))
        if old.graph:
            assert (old.graph.ids, old.graph.events.tobytes()) == (new.graph.ids, new.graph.events.tobytes())
            np.testing.assert_equal(old.graph.places, new.graph.places)


@pytest.mark.parametrize(
    ("array", "value"),
    [("node", 999), ("node", -1), ("parent", 999), ("parent", -2), ("act", 9), ("g", math.inf), ("places", math.nan)],
)
def test_a_stored_search_with_a_wrong_number_is_refused(read, array, value):
    timeline = read(searched())
    bundle = unpack(pack_searches([*timeline.searches], None))
    assert read_searches(bundle, [], timeline)[0].graph.ids == timeline.searches[0].graph.ids
    bundle.arrays[f"graph.{array}"][3] = value
    with pytest.raises(ValueError, match="out of range"):
        read_searches(bundle, [], timeline)


@pytest.mark.parametrize("suffix", ["json", "yaml"])
def test_a_fault_is_a_finding_and_goes_to_posthoc_and_back(pathviz, write, tmp_path, kernels, suffix):
    path, out = write("t.jsonl", jsonl(*searched(fault="takes the worst"))), tmp_path / f"out.trace.{suffix}"
    assert pathviz("convert", path, out)[0] == 0
    (status, ours), (_, theirs) = (pathviz("analyze", one, "--json") for one in (path, out))
    [finding], [again] = ours["findings"], theirs["findings"]
    assert (status, finding["kind"], finding["search"]) == (1, "not_cheapest", 0)
    assert (again["text"], again["at"], again["event"]) == (finding["text"], finding["at"], finding["event"] + 2)


def test_the_report_tells_of_a_search_that_served_no_unit(pathviz, write, tmp_path, kernels):
    path = write("t.jsonl", jsonl(FLOOR, *searched(fault="takes the worst")))
    assert pathviz("analyze", path, "--html", tmp_path / "report.html")[0] == 1
    assert "<h2>Not cheapest" in (tmp_path / "report.html").read_text()
