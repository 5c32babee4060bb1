"""Recordings of traces that have a navmesh."""

import random

import numpy as np
import pytest
from meshes import rectangle
from recorded import STORED
from tracing import event, jsonl

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.recording.archive import TOPICS
from pathviz.formats.recording.bundles import pack, unpack
from pathviz.formats.recording.chunk_writer import create_file, save_recording
from pathviz.formats.recording.container import BatchWriter, Payload
from pathviz.world.buildings import gates_among
from pathviz.world.mesh.polygons import link_ends

FLOORS = STORED / "trace-1-floors.jsonl"


def saved_again(archive, folder):
    save_recording(archive, folder / "again.mcap")
    return read_file(folder / "again.mcap")


def mesh_content(mesh):
    facts = {name: getattr(mesh, name) for name in mesh.__dataclass_fields__}
    return facts | {"parts": [[array.tolist() for array in part.arrays] for part in mesh.parts]}


def grounds_of(timeline):
    return [(frame.mesh and mesh_content(frame.mesh), frame.ground and frame.ground.digest) for frame in timeline]


def in_the_game(space, points):
    """Returns rows of x, y and height as the x, y and z of a game whose plane is xz."""
    x, y, height = np.asarray(points).reshape(-1, 3).T
    return np.column_stack([space.to_world(x, y)[0], space.up_of(height), space.to_world(x, y)[1]]).tolist()


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", [FLOORS.name, "recording-3-floors.mcap"])
def test_each_format_keeps_floors_links_parts_and_searches(name, is_saved_again, tmp_path):
    trace = read_file(STORED / name)
    timeline = (saved_again(trace, tmp_path) if is_saved_again else trace).timeline
    space, meshes = timeline.space, [frame.mesh for frame in timeline]
    assert (space.unit, timeline.collision, timeline.roster[0].extras) == ("cm", "soft", {"height": 180})
    ids = [mesh.polygons.ids.tolist() for mesh in meshes]
    assert ids == [[11, 12, -1], [11, 12, -1, 21], [11, 12, 21, -1], [11, 12, -1]]
    assert [mesh.polygons.links["is_two_way"].tolist() for mesh in meshes] == [[0], [0], [1], [1]]
    assert [(mesh.agent_radius, mesh.area_costs[1]) for mesh in meshes] == [(40, 10)] * 3 + [(40, 2)]
    assert in_the_game(space, link_ends(meshes[0].polygons.links)) == [[190, 400, 400], [300, 100, 400]]
    assert in_the_game(space, meshes[1].polygons.outline(3)[:2]) == [[-600, 100, 200], [-200, 400, 200]]
    assert (meshes[0].polygons.areas.tolist(), gates_among(timeline.last.buildings)) == ([0, 1, 0], {"gate": {"2"}})

    assert in_the_game(space, timeline.last.points) == [[-10, 400, 400], [-10, 100, 400]]
    assert space.up_of(timeline.last.units["goal_z"]).tolist() == [100, 400]
    (whole, partial), [search] = timeline.paths, timeline.searches
    assert (space.up_of(whole.heights).tolist(), whole.corridor.tolist()) == ([400, 400, 100, 100], [-1, 12])
    assert (whole.is_partial, partial.is_partial, partial.heights, partial.corridor) == (False, True, None, None)
    assert (search.graph.ids, search.graph.events["parent"][-1]) == ((str(2**64 - 1), "12", "goal"), 1)
    assert in_the_game(space, search.graph.places) == [[-100, 400, 400], [300, 100, 400], [500, 100, 400]]


def changing_ground(seed):
    """Parts are added, replaced and removed at random, and now and then there is a whole new mesh or map."""
    dice = random.Random(seed)
    for tick in range(120):
        for _ in range(dice.randrange(4)):
            polygons = [rectangle(x, 0, x + 1, 1, dice.random()) for x in range(dice.randrange(3))]
            links = [{"from": [0, 0, tick], "to": [1, 1, 0], "two_way": dice.random() < 0.5}] * dice.randrange(2)
            part = event("navmesh", part=dice.randrange(6), polygons=polygons, links=links, area_costs={1: tick + 1})
            whole = event("navmesh", polygons=[rectangle(0, 0, 1 + tick, 9)], agent_radius=dice.random())
            yield dice.choice([part] * 20 + [whole, event("map", rows=["." * (1 + tick)], agent_radius=0.5)])
        yield event("frame", tick=tick, units=[])


@pytest.mark.parametrize("seed", range(3))
def test_any_changes_of_the_ground_read_back_exactly(write, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("pathviz.formats.trace.assembly.MOST_ROWS", 7000)
    trace = read_file(write("t.jsonl", jsonl(*changing_ground(seed), tick_rate=10)))
    again = saved_again(trace, tmp_path)
    assert (len(again.chunks) > 9, len(again.meshes) > 50, len(again.grounds) > 1) == (True, True, True)
    assert grounds_of(again.timeline) == grounds_of(trace.timeline)
    assert (again.timeline.agent_radius, again.first_mesh is None) == (0.5, trace.first_mesh is None)


def test_a_part_that_did_not_change_is_stored_and_loaded_once(write, tmp_path):
    dice = random.Random(1)
    level = event("navmesh", polygons=[rectangle(x, 0, x + 1, 1, dice.random()) for x in range(2000)])
    doors = [event("navmesh", part="door", polygons=[rectangle(0, 1, 1, 2 + tick)], tick=tick) for tick in range(50)]
    lines = [line for door in doors for line in (door, event("frame", units=[]))]
    again = saved_again(read_file(write("t.jsonl", jsonl(level, *lines, tick_rate=10))), tmp_path)
    sizes = [payload.length for chunk in again.chunks for payload in chunk.payloads if payload.topic == "mesh"]
    assert (len(sizes), max(sizes[1:]) < sizes[0] / 20) == (50, True)
    assert len({frame.mesh.parts[0] for frame in again.timeline}) == 1


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_format_2_has_polygons_on_tiles_and_opens_as_a_mesh(tmp_path, is_saved_again):
    old = read_file(STORED / "recording-2-navmesh.mcap")
    old = saved_again(old, tmp_path) if is_saved_again else old
    today = read_file(STORED / "trace-1-navmesh.jsonl")
    assert (old.header["pathviz_recording"], old.first_ground) == (2, None)
    assert [(frame.ground, frame.mesh) for frame in old.timeline] == [(None, old.first_mesh)] * len(today.timeline)
    stored, logged = (
        np.array(in_the_game(one.timeline.space, one.first_mesh.polygons.corners)) for one in (old, today)
    )
    assert stored[:, [0, 2]].tolist() == logged[:, [0, 2]].tolist()
    assert stored[:, 1] == pytest.approx(logged[:, 1], abs=0.6)  # it has a height for each tile, not each corner


def with_damage(path, topic, change):
    """Writes the stored recording with some of the arrays or facts of its first such bundle replaced."""
    stored = read_file(STORED / "recording-3-floors.mcap")
    [payloads] = (list(chunk.payloads) for chunk in stored.chunks)
    place = [payload.topic for payload in payloads].index(topic)
    arrays, facts = unpack(payloads[place].read())
    for name, value in change(arrays).items():
        (arrays if name in arrays else facts)[name] = value
    arrays = {name: np.asarray(array) for name, array in arrays.items() if array is not None}
    payloads[place] = Payload.of(topic, pack(arrays, **facts))
    writer = BatchWriter(create_file(path), TOPICS)
    for batch in (stored.opening(), payloads, stored.closing()):
        writer.add(0, batch)
    writer.finish()
    writer.file.close()
    return path


def everything_in(path):
    timeline = read_file(path).timeline
    return grounds_of(timeline), len([*timeline.paths])


def test_the_undamaged_copy_opens(tmp_path):
    copy = with_damage(tmp_path / "good.mcap", "mesh", lambda _: {})
    assert everything_in(copy) == everything_in(STORED / "recording-3-floors.mcap")


@pytest.mark.parametrize(
    ("topic", "change"),
    [
        ("mesh", lambda arrays: {"corners": arrays["corners"][:-1]}),
        ("mesh", lambda arrays: {"corners": arrays["corners"] * np.nan}),
        ("mesh", lambda arrays: {"corners": arrays["corners"] + 1e12}),
        ("mesh", lambda arrays: {"corners": np.full(arrays["corners"].shape, -(2**63))}),
        ("mesh", lambda _: {"corners": None}),
        ("mesh", lambda _: {"counts": [2, 6, 4]}),
        ("mesh", lambda _: {"counts": [4, 4, np.nan]}),
        ("mesh", lambda _: {"counts": [2**63 - 1, 2**63 - 1, 14]}),
        ("mesh", lambda _: {"joins": [-4] * 12}),
        ("mesh", lambda _: {"joins": [1] * 12}),  # the second part has only polygon 0
        ("mesh", lambda _: {"joins": [-1] * 11}),
        ("mesh", lambda _: {"areas": [0]}),
        ("mesh", lambda _: {"ids": [1, 2, 3, 4]}),
        ("mesh", lambda arrays: {"links": arrays["links"] + np.inf}),
        ("mesh", lambda arrays: {"links": arrays["links"][:, :6]}),
        ("mesh", lambda _: {"removed": [0]}),
        ("mesh", lambda _: {"parts": [[0, 2, 0], [1, 2, 1]]}),
        ("mesh", lambda _: {"parts": [[0, 2, 0], [1, 1, 2]]}),
        ("mesh", lambda _: {"parts": [[0, 2, 0], [1, -1, 1]]}),
        ("mesh", lambda _: {"parts": [[0, 2, 0], [5, 1, 1]]}),
        ("mesh", lambda _: {"parts": [[0, 2, 0], [1, 1, 0]]}),
        ("mesh", lambda _: {"metre": 0}),
        ("mesh", lambda _: {"metre": float("nan")}),
        ("mesh", lambda _: {"agent_radius": -1}),
        ("mesh", lambda _: {"area_costs": [[1, 0]]}),
        ("frames", lambda _: {"frame.mesh": [0, 1, 2, 4]}),
        ("frames", lambda _: {"frame.mesh": [0, 1]}),
        ("paths", lambda _: {"heights.counts": [2, 2]}),
        ("paths", lambda _: {"heights": [np.inf] * 4}),
        ("paths", lambda _: {"corridor.counts": [3, 0]}),
        ("paths", lambda _: {"partial": [1]}),
    ],
)
def test_a_payload_that_makes_no_sense_is_refused(tmp_path, topic, change):
    with pytest.raises(InputError, match=r"bad\.mcap: the recording is damaged"):
        everything_in(with_damage(tmp_path / "bad.mcap", topic, change))
