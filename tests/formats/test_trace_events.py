import json
import re
import tracemalloc

import jsonschema
import numpy as np
import pytest
from cachetools import LRUCache
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import STORED
from tracing import event, jsonl

from pathviz import resources
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.draw.batches import Shape
from pathviz.errors import InputError
from pathviz.formats import progress
from pathviz.formats.files import read_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.rows import TILES, format_rows
from pathviz.formats.trace.assembly import Assembler
from pathviz.formats.trace.drawings import SHAPES
from pathviz.formats.trace.lines import TraceLine

GAME = STORED / "trace-1-game.jsonl"
TEXT = GAME.read_text()
SCHEMA = json.loads((resources.shipped("schemas") / "trace.json").read_text())
RING = [[[0, 0], [9, 0], [6, 3], [3, 3]], [[9, 0], [9, 9], [6, 6], [6, 3]], [[9, 9], [0, 9], [3, 6], [6, 6]]]


@pytest.fixture(params=["the trace", "converted now", "converted by version 1"])
def game(request, pathviz, tmp_path):
    if request.param == "converted now":
        assert pathviz("convert", GAME, tmp_path / "game.mcap")[0] == 0
        return read_file(tmp_path / "game.mcap")
    return read_file(GAME if request.param == "the trace" else STORED / "recording-1-game.mcap")


def test_an_engines_own_units_and_axes_become_tiles(game):
    timeline = game.timeline
    first, second = timeline.first, timeline.at(10.1)
    assert format_rows(first.terrain.tiles, TILES) == ["......~~", "........", "...#....", "........"]
    assert first.terrain.heights[:, 4] == pytest.approx([1, 1, 0, 0], abs=0.02)
    assert (first.buildings, first.ground.gates) == ({"gate": (1, 0, 1, 2)}, {"gate": {"red"}})
    assert first.positions.tolist() == [[0.5, 3.5], [6.5, 3.5]]
    assert second.positions.tolist() == [[0.625, 3.5], [6.5, 3.375]]
    row, info = second.units[0], timeline.roster[0]
    assert (row.goal_x, row.goal_y, row.goal_range, row.facing, row.z) == (3.5, 3.5, 0.5, -0.5, 0)
    assert (info.name, info.radius, info.speed, info.origin) == (str(2**64 - 1), 0.4, 1.5, "army.cpp:12")
    assert info.extras == {"data": {"rank": 2}}
    assert timeline.paths[row.path].waypoints.tolist() == [[0.5, 3.5], [2.5, 3.5]]
    assert timeline.space.to_world(0.625, 3.5) == (-8.75, 101)
    assert [row[0] for row in format_rows(timeline.at(10.2).terrain.tiles, TILES)] == [".", "#", "T", "."]


def test_values_hashes_and_parameters(game):
    frames = list(game.timeline)
    assert [frame.values["health"][0] for frame in frames[1:4]] == [90, 80, 80]
    assert [(one.name, one.value) for one in frames[0].readings if one.is_hash] == [("state", "9f3a")]
    held = {one.name: one.value for one in frames[3].readings}
    assert held == {"rng": 2**64 - 59, "parameter speed": 4.5, "parameter avoid": True}
    assert game.parameters["speed"] == (4.5, 0, 10, False, "Metres a second.")
    assert frames[1].timings == {"steer": 0.25}


def test_a_sliced_search_is_whole_when_it_ends(game):
    [search] = game.timeline.searches
    assert (search.time, search.start, search.goal, search.outcome) == (10.1, (0.5, 3.5), (2.5, 3.5), "found")
    assert (search.expansions, search.nodes.events["f"].tolist()[:4]) == (2, [20, 20, 20, 34])


def test_every_primitive_is_drawn_and_stays_as_long_as_it_asks(game):
    frames = list(game.timeline)
    assert {json.loads(line).get("shape") for line in TEXT.splitlines()} == {None, *SHAPES}
    assert {batch.shape for batch in frames[1].drawings} == set(Shape) - {Shape.PRISM, Shape.PLATE}  # not in traces
    assert [[batch.layer for batch in frame.drawings] for frame in frames[2:]] == [["stays"], ["stays"], []]
    assert frames[2].drawings[0].instances[0, [0, 1, 4]].tolist() == [6.5, 2.5, 0.5]
    [grid] = (batch for batch in frames[1].drawings if batch.shape is Shape.GRID)
    assert (np.nan_to_num(grid.values, nan=-1).tolist(), grid.instances[0, :4].tolist()) == (
        [[-1, 3], [0, 1]],
        [0, 2, 2, 2],
    )
    assert any(text.startswith('draw {"shape": "circle", "at": [null') for text in game.timeline.texts)


def test_a_reset_keeps_only_what_is_given_again(game):
    last = game.timeline.last
    assert (last.time, last.follows_gap, last.buildings, last.readings) == (20, True, {}, ())
    assert (last.units["id"].tolist(), last.positions.tolist(), len(game.timeline.roster)) == ([0], [[2.5, 3.5]], 2)


def test_the_schema_has_every_event_and_refuses_slips(pathviz, tmp_path):
    validator = jsonschema.Draft202012Validator(SCHEMA)
    pathviz("run", "head-on", "--trace", tmp_path / "own.jsonl")
    lines = TEXT.splitlines() + (STORED / "trace-1.jsonl").read_text().splitlines()
    for line in lines + (tmp_path / "own.jsonl").read_text().splitlines()[:60]:
        validator.validate(json.loads(line))
    handlers = Assembler(TraceLine(GAME, 1, {"pathviz_trace": 1})).state.handlers
    assert {name.removeprefix("on_") for name in SCHEMA["$defs"] if name.startswith("on_")} == {*handlers, "gap"}
    slips = [event("spawn", id=1), event("state", id=1, state="asleep"), event("frame", units=[1]), {"engine": "x"}]
    assert not any(map(validator.is_valid, slips))


def walker(*places, **scene):
    frames = (event("frame", t=1 + i, units=[[1, *place]]) for i, place in enumerate(places))
    return event("spawn", t=0, id=1, at=places[0], radius=0.45, speed=9), *frames


def findings_in(path):
    detector = DetectorRunner(timeline := read_file(path).timeline)
    for frame in timeline:
        detector.observe(frame)
    return [(one.kind, one.time) for one in detector.finish()]


def test_a_navmesh_bounds_centres(write, kernels):
    mesh = event("navmesh", polygons=[[[x - 20, y] for x, y in polygon] for polygon in RING])
    on_its_edges = write("a.jsonl", jsonl(mesh, *walker([-19, 0], [-14, 3], [-11, 5], [-17, 6])))
    assert findings_in(on_its_edges) == []
    assert findings_in(write("b.jsonl", jsonl(mesh, *walker([-19, 0], [-18.8, 1.7])))) == [("in_wall", 2)]


def test_a_scenario_that_names_a_navmesh_trace_as_its_map_gets_it_on_tiles(write):
    write("a.jsonl", jsonl(event("navmesh", polygons=[[[x - 20, y] for x, y in polygon] for polygon in RING])))
    rows = format_rows(read_file(write("s.yaml", "map: {file: a.jsonl}")).ground.terrain.tiles, TILES)
    assert (rows[1], rows[4]) == ("#........", "######...")


def test_a_navmesh_takes_ids_that_are_written_with_a_point(write):
    trace = read_file(write("a.jsonl", jsonl(event("navmesh", polygons=RING[:1], ids=[4096.0]))))
    assert trace.first_mesh.polygons.ids.tolist() == [4096]


def test_a_navmesh_with_a_null_is_left_out_with_a_notice(write):
    trace = read_file(write("a.jsonl", jsonl(event("navmesh", polygons=[[[0, 0], [1, None], [1, 1]]]))))
    assert (trace.first_mesh, trace.notice.endswith("may be wrong. The first is on line 2.")) == (None, True)


def test_events_between_slow_frames_are_no_teleports(write, kernels):
    lines = [event("spawn", t=0, id=1, at=[0, 0], speed=1)]
    for time in range(1, 9):
        lines += [event("note", t=time - 0.9, text="hello"), event("frame", t=time, units=[[1, time, 0]])]
    assert findings_in(write("slow.jsonl", jsonl(*lines))) == []


def test_a_late_start_and_a_second_run(write):
    first = jsonl(
        event("spawn", id=1, at=[0, 0]),
        event("frame", t=1.7e9, units=[[1, 1, 0]]),
        event("frame", t=1.7e9 + 1, units=[]),
    )
    trace = read_file(write("two.jsonl", first + first))
    assert (trace.timeline.start, trace.timeline.before(1.7e9 + 1).time) == (1.7e9, 1.7e9)
    assert trace.notice == "Another run starts at line 5. Only the first is shown."


def test_a_long_trace_is_read_with_progress_in_bounded_memory(write, monkeypatch):
    monkeypatch.setattr("pathviz.formats.recording.archive._unpacked", LRUCache(10**6, lambda entry: entry[1]))
    monkeypatch.setattr("pathviz.limits.UNPACKED_BYTES", 10**6)
    monkeypatch.setattr("pathviz.formats.trace.assembly.MOST_ROWS", 20_000)
    peaks, shares = [], []
    for count in (40, 200):
        frames = (event("frame", t=t, units=[[i, i, t] for i in range(300)]) for t in range(count))
        path = write("long.jsonl", jsonl(*(event("spawn", id=i, at=[i, 0]) for i in range(300)), *frames))
        tracemalloc.start()
        with progress.listening(lambda text, share: shares.append(share)):
            timeline = read_file(path).timeline
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    assert (timeline.at(77).positions[5].tolist(), len(set(shares)) > 8, shares[-1]) == ([5, 77], True, 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"xz"', '"zx"', ':1: the plane is "zx"'),
        ('"shape": "box"', '"shape": "cube"', ':28: the shape is "cube"'),
        ('"color": "red"', '"color": [255, 0, 0]', ':21: the color "[255, 0, 0]" should be'),
        ('"at": [0, 1], "rows"', '"at": [0, 3], "rows"', ":36: these 1×2 tiles reach off the 8×4 map"),
        ("-8.75", "-nan", ":16: this is not valid JSON: Expecting value at column 62. Write null"),
        ('"act": "end"', '"act": "finish"', ':19: the act is "finish"'),
    ],
)
def test_a_bad_line_is_reported_by_its_number(write, old, new, message):
    with pytest.raises(InputError, match=re.escape(f"bad.jsonl{message}")):
        read_file(write("bad.jsonl", TEXT.replace(old, new)))


WITH_A_MESH = TEXT + json.dumps(event("navmesh", polygons=[[[-9, 1, 101], [0, 2, 101], [0, 3, 107]]])) + "\n"


@settings(max_examples=250)
@given(
    st.sampled_from(list(re.finditer(r'(?<=: )("[^"]*"|[-\d.]+|true|\[[^\[\]]*\]|\[\[.*?\]\])|[-\d.]+', WITH_A_MESH))),
    st.sampled_from(["null", "[]", "{}", "-1", "0", "1e999", "1e12", "NaN", '"x"', "[[]]", "[[1]]", "true", "9" * 400]),
)
def test_what_is_read_can_be_saved_and_read_again(tmp_path_factory, word, slip):
    path = tmp_path_factory.getbasetemp() / "slip.jsonl"
    path.write_text(WITH_A_MESH[: word.start()] + slip + WITH_A_MESH[word.end() :])
    try:
        trace = read_file(path)
    except InputError as error:
        trace, refusal = None, str(error)
    if trace is None:
        assert re.search(r"slip.jsonl:\d+: ", refusal)
        return
    save_recording(trace, path.with_suffix(".mcap"))
    again = read_file(path.with_suffix(".mcap")).timeline
    assert [frame.units.tobytes() for frame in again] == [frame.units.tobytes() for frame in trace.timeline]
    assert [len([*table]) for table in (again.searches, again.paths)] == [
        len(trace.timeline.searches),
        len(trace.timeline.paths),
    ]
