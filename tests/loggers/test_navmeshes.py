"""Every logger gives heights, links, parts and corridors alike, and repeats the navmesh as it now is.

The call ("part", name, x, triangles, links, radius, cost) gives that many triangles and links. The links are at `x`.
The cost is that of area `cost % 3`. A radius or a cost of 0 is left out, and the name "" is the whole mesh.
"""

import json
import math
import random
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

from pathviz import resources
from pathviz.formats.trace.reader import read_trace
from pathviz.scenario.commands import GiveOrder, Move
from pathviz.sources.controllable import CommandSender
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener
from pathviz.world.mesh.polygons import link_ends

VALIDATOR = Draft202012Validator(json.loads((resources.shipped("schemas") / "trace.json").read_bytes()))
DECK, LARGEST_ID = [[0, 0, 3], [4, 0, 3], [4, 2, 3.5]], 2**64 - 1
POLYGONS = {"polygons": [DECK], "areas": [2], "ids": [LARGEST_ID]}
LINKS = [{"from": [1, 0, 3], "to": [1, 1, 0], "two_way": False}, {"from": [1, 2, 3], "to": [1, 3, 0], "two_way": True}]
EVERY_CALL = [
    *[("narrowed",), ("part", "", 1, 1, 2, 0.5, 4), ("part", "door", 1, 0, 1, 0.0, 5), ("unpart", "door")],
    *[("spawn3", 7, 1.0, 0.25, 3.0), ("order3", 7, 4.0, 2.0, 6.0), ("path3", 7, 1), ("search",)],
    *[("move3", 7, 2.0, 0.5, 3.125), ("frame", 0.0)],
]


def test_every_call_writes_its_event(start):
    game = start(has_floors=True)
    game.many(EVERY_CALL)
    header, *events = game.lines()
    settings = {"agent_radius": 0.5, "area_costs": {"1": 4, "2": 5}}
    assert (header["collision"], header["length_unit"]) == ("soft", "m")
    assert events == [
        {"tick": 0, "e": "map", "rows": [".."], "agent_radius": 0.25},
        {"e": "navmesh", **POLYGONS, "links": LINKS, "agent_radius": 0.5, "area_costs": {"1": 4}},
        {"e": "navmesh", "part": "door", "links": LINKS[:1], **settings},
        {"e": "navmesh", "part": "door", **settings},
        {"e": "spawn", "id": 7, "at": [1, 0.25, 3], "radius": 0.25, "height": 1.75},
        {"e": "order", "id": 7, "goal": [4, 2, 6], "range": 0.5},
        {"e": "path", "id": 7, "waypoints": DECK, "partial": True, "corridor": [LARGEST_ID, 0]},
        {"e": "search", "graph": True, "from": [0.5, 1, 3], "to": [4, 1, 3]},
        {"e": "node", "act": "expand", "node": LARGEST_ID, "at": [0.5, 1, 3], "g": 0},
        {"e": "node", "act": "reach", "node": "gate", "parent": LARGEST_ID, "at": [2, 1, 3], "g": 1.5},
        {"e": "node", "act": "end", "node": 0, "parent": [2, 1, 3], "at": [4, 1, 3], "g": 3.5},
        {"e": "frame", "units": [[7, 2, 0.5, 3.125]]},
    ]
    assert [error.message for line in game.lines() for error in VALIDATOR.iter_errors(line)] == []


def test_pathviz_reads_what_the_calls_say(start):
    game = start(has_floors=True)
    game.many(EVERY_CALL[1:])
    timeline = read_trace(game.folder / "run.jsonl").timeline
    [unit], [path], mesh, up_of = timeline.last.units, timeline.paths, timeline.last.mesh, timeline.space.up_of
    assert (up_of(unit.z), up_of(unit.goal_z), up_of(path.heights).tolist()) == (3.125, 6, [3, 3, 3.5])
    assert (path.is_partial, path.corridor[0], timeline.roster[0].extras) == (
        True,
        *mesh.polygons.ids,
        {"height": 1.75},
    )
    assert (mesh.polygons.links["is_two_way"].tolist(), mesh.polygons.areas.tolist()) == ([0, 1], [2])
    assert (mesh.agent_radius, mesh.area_costs, timeline.collision) == (0.5, {1: 4, 2: 5}, "soft")
    [graph] = (search.graph for search in timeline.searches)
    assert (graph.ids, graph.events["parent"].tolist()) == ((str(LARGEST_ID), "gate", "0"), [-1, 0, 1])


@pytest.mark.parametrize(
    "line",
    [
        {"pathviz_trace": 1, "collision": "gentle"},
        {"e": "navmesh"},
        {"e": "navmesh", "polygons": []},
        {"e": "navmesh", "part": 1, "links": [{"from": [0, 0]}]},
        {"e": "navmesh", "part": 1, "agent_radius": -1},
        {"e": "navmesh", "part": 1, "area_costs": {"mud": 2}},
        {"e": "navmesh", "part": 1, "area_costs": {"1": 0}},
        {"e": "navmesh", "polygons": [DECK], "ids": [2**64]},
        {"e": "path", "id": 1, "corridor": [0.5]},
        {"e": "path", "id": 1, "partial": "yes"},
    ],
)
def test_the_schema_refuses(line):
    assert not VALIDATOR.is_valid(line)


def test_only_a_change_to_the_mesh_is_written(start):
    game, whole, door = start(), ("part", "", 1, 1, 0, 0.5, 0), ("part", "door", 1, 1, 0, 0.0, 0)
    game.many([("map", 2, "...."), ("unpart", "door"), ("part", "", 1, 0, 0, 0.0, 0), ("frame", 0.0)])
    game.many([whole, whole, door, door, ("part", "costs", 1, 0, 0, 0.5, 0), ("frame", 1.0)])
    game.many([*[("part", "costs", 1, 0, 0, 0.0, 4)] * 2, whole, whole, ("unpart", "door"), ("frame", 2.0)])
    events = [line.get("part", line["e"]) for line in game.lines()[1:]]
    assert events == ["map", "frame", "navmesh", "door", "frame", "costs", "navmesh", "frame"]


def rebuilding(ticks, seed):
    """Parts come, change and go at random. Now and then the ground is replaced as a whole."""
    dice = random.Random(seed)

    def any_call():
        name = dice.choice(["a", "b", "c", "d"] * 6 + [""])
        settings = dice.choice([0.0] * 9 + [dice.choice([0.25, 0.5])]), dice.choice([0] * 9 + [dice.randint(1, 9)])
        part = "part", name, dice.randrange(3), dice.randrange(2), dice.randrange(3), *settings
        return dice.choice([part] * 40 + [("unpart", name or "a")] * 10 + [("map", 2, "....")])

    ground = "part", "ground", 0, 1, 0, 0.0, 0
    return [call for tick in ticks for call in (any_call(), any_call(), ground, ("frame", float(tick)))]


def grounds_of(timeline):
    """Each tick's navmesh, with the game's own heights."""
    lift = 0, 0, timeline.space.floor

    def content(part):
        places = part.corners + lift, link_ends(part.links) + lift
        return [array.tolist() for array in (*places, part.areas, part.ids, part.links["is_two_way"])]

    meshes = {round(frame.time * 10): frame.mesh for frame in timeline if frame.mesh}
    return {tick: (mesh.agent_radius, mesh.area_costs, [*map(content, mesh.parts)]) for tick, mesh in meshes.items()}


def grounds_in(path):
    return grounds_of(read_trace(path).timeline)


def test_a_dump_starts_with_the_mesh_as_it_then_was(start):
    game = start(ring_seconds=0.8)
    for last in range(19, 160, 20):
        game.many([*rebuilding(range(last - 19, last + 1), seed=last), ("dump", f"{last}.jsonl")])
    whole = grounds_in(game.folder / "run.jsonl")
    for last in range(19, 160, 20):
        assert grounds_in(game.folder / f"{last}.jsonl") == {tick: whole[tick] for tick in range(last - 9, last + 1)}


def test_the_radius_and_the_costs_outlast_the_part_that_gave_them(start):
    game = start(ring_seconds=0.4)
    game.many([("part", "a", 0, 1, 0, 0.5, 4), ("unpart", "a"), *(("frame", float(tick)) for tick in range(9))])
    game.many([("part", "b", 0, 1, 0, 0.0, 0), ("frame", 9.0), ("dump", "last.jsonl")])
    assert grounds_in(game.folder / "last.jsonl")[9][:2] == (0.5, {1: 4})
    game.many([("restart",), ("part", "b", 0, 1, 0, 0.0, 0), ("frame", 0.0)])
    assert game.lines()[1:] == [{"tick": 0, "e": "navmesh", "part": "b", **POLYGONS}, {"e": "frame", "units": []}]


@pytest.mark.slow
def test_a_late_viewer_gets_the_current_parts(start, viewer, write):
    game = start(port=viewer.port)
    game.many(rebuilding(range(50), seed=3))
    viewer.open()
    game.until(lambda _: viewer.has(b'"frame"'))
    assert grounds_in(write("seen.jsonl", bytes(viewer.received))) == {49: grounds_in(game.folder / "run.jsonl")[49]}


@pytest.mark.slow
def test_a_part_that_went_during_a_gap_is_gone(start, viewer, write):
    viewer.open()
    game = start(port=viewer.port)
    game.many([*(("part", name, x, 1, 1, 0.0, 0) for x, name in enumerate("abc")), ("frame", 0.0)])
    game.until(lambda _: viewer.has(b'"frame"'))
    for tick in range(1, 60):
        game.many([("note", "x" * 250_000), ("frame", float(tick))])
    game.many([("unpart", "a"), ("part", "b", 3, 1, 2, 0.5, 0), ("frame", 60.0)])
    game.until(lambda _: viewer.has(b'"gap"') and viewer.has(b'"tick":60'))
    assert grounds_in(write("seen.jsonl", bytes(viewer.received)))[60] == grounds_in(game.folder / "run.jsonl")[60]


def test_parts_arrive_over_a_live_link_and_an_order_comes_back_with_its_floor(start):
    with closing(Listener(link := GameLink(port=0))) as listener:
        game = start(port=link.port, has_floors=True)
        game.many([("part", "ground", 0, 1, 0, 0.0, 0), ("spawn3", 7, 1.0, 0.25, 3.0), ("frame", 0.0)])
        game.until(lambda _: listener.arrivals)
        with closing(listener.arrivals.popleft()) as source:
            game.many(rebuilding(range(1, 30), seed=5))
            game.until(lambda _: source.timeline.end == 2.9)
            assert (grounds_of(source.timeline), source.bad_lines) == (grounds_in(game.folder / "run.jsonl"), 0)
            for pointed_at, height in [(math.nan, 3.25), (6.0, 9.0)]:  # the mesh's lowest point is at 3
                source.controls.give([GiveOrder((0,), Move((3, 1)))], CommandSender(2.9, True, height=pointed_at))
                assert game.until(bool) == ["order", "7", *map(game.word, (3.0, 1.0, height))]
