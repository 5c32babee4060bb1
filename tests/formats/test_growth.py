"""Traces that keep changing their ground or drawing on it: what they show, and that their cost grows in step."""

import cProfile
import json
import pickle
import pstats
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from recorded import STORED

from pathviz.analysis.diff.frames import FrameComparer
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.walls import Walls
from pathviz.formats.files import read_file
from pathviz.world.ground import Ground, Rect, Terrain, Tile

SIDE = 128


def trace_of(write, events, side=SIDE, name="t.jsonl"):
    """Each list of events is in a frame of its own, ten to a second. With no side, there is no map."""
    lines = [{"pathviz_trace": 1, "tick_rate": 10}, {"e": "spawn", "id": 0, "at": [0.5, 0.5]}]
    if side:
        lines.append({"e": "map", "rows": ["." * side] * side})
    for tick, own in enumerate(events):
        lines += [{"e": "frame", "tick": tick, "units": []}, *own]
    return write(name, "\n".join(map(json.dumps, lines)))


@pytest.fixture
def converted(pathviz):
    def converted(path):
        assert pathviz("convert", path, path.with_suffix(".mcap"))[0] == 0
        return path.with_suffix(".mcap")

    return converted


def place(number):
    return [number % 8 + number // 800 * 8, 4 + number % 800 // 8]


CASES = {  # the event of each frame, and the side of the map
    "builds": (lambda n: {"e": "build", "id": n, "rect": [*place(n), 1, 1]}, SIDE),
    "gates": (lambda n: {"e": "build", "id": n, "rect": [*place(n), 1, 1], "passable_by": [n % 2]}, SIDE),
    "builds off the grid": (lambda n: {"e": "build", "id": n, "rect": [*place(n), 0.5, 0.5]}, SIDE),
    "builds with no map": (lambda n: {"e": "build", "id": n, "rect": [*place(n), 1, 1]}, None),
    "drawings": (lambda n: {"e": "draw", "shape": "circle", "at": place(n), "radius": 1, "seconds": 1e6}, SIDE),
    "tile edits": (lambda n: {"e": "tiles", "at": place(n), "rows": ["#"]}, SIDE),
}


def analyse(path):
    detection = DetectorRunner(timeline := read_file(path).timeline)
    for frame in timeline:
        detection.observe(frame)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_ten_times_the_changes_take_ten_times_the_calls_and_bytes(write, converted, kernels, name):
    def costs(count):
        event, side = CASES[name]
        trace = trace_of(write, [[event(n)] for n in range(count)], side, f"{count}.jsonl")
        recording, profile = converted(trace), cProfile.Profile()
        for path in (trace, recording):
            profile.runcall(analyse, path)
        return np.array([pstats.Stats(profile).total_calls, recording.stat().st_size])

    costs(2)  # which loads the kernels
    assert (costs(1500) / costs(150)).max() < 12


def test_comparing_two_runs_reads_only_the_buildings_that_changed(write):
    def calls(count):
        events = [[CASES["builds"][0](n)] for n in range(count)]
        ours = read_file(trace_of(write, events)).timeline
        theirs = read_file(trace_of(write, [*events[:-1], [{"e": "demolish", "id": 3}]], name="b.jsonl")).timeline
        comparer, profile = FrameComparer(ours, theirs), cProfile.Profile()
        *earlier, last = (profile.runcall(comparer.compare, *pair) for pair in zip(ours, theirs, strict=True))
        assert (any(earlier), last.field) == (False, f"buildings.{min(str(count - 1), '3')}")
        return pstats.Stats(profile).total_calls

    assert calls(1000) / calls(100) < 12


@pytest.mark.slow
def test_small_edits_of_a_large_map_do_not_copy_it(write, converted, kernels):
    edits = [[CASES["tile edits"][0](n), CASES["builds"][0](n)] for n in range(500)]
    trace = trace_of(write, edits, side=512)
    analyse(recording := converted(trace))
    for path in (trace, recording):
        tracemalloc.start()
        analyse(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 50 * 512 * 512


def random_history(count, side):
    """Yields the events of each frame, with the tiles, costs, buildings and gates that it should then have."""
    random = np.random.default_rng(1)
    tiles, costs, buildings, gates = np.zeros((side, side), np.uint8), np.full((side, side), 2), {}, {}
    for _ in range(count):
        events = []
        for kind, name, x, y in random.integers((6, 12, side - 1, side - 1), size=(random.integers(4), 4)).tolist():
            if kind <= 2:
                buildings.pop(str(name), None)
                gates.pop(str(name), None)
            if kind == 0:
                events.append({"e": "demolish", "id": name})
            elif kind <= 2:
                teams = [name % 3] if kind == 2 and name < 6 else []
                buildings[str(name)] = rect = [x - 1, y - 1, 3 if name % 2 else 2.5, 2]
                gates |= {str(name): frozenset(map(str, teams))} if teams else {}
                events.append({"e": "build", "id": name, "rect": rect, "passable_by": teams})
            elif kind == 3:
                tiles[y, x : x + 2] = Tile.ROCK if name % 2 else Tile.LAND
                events.append({"e": "tiles", "at": [x, y], "rows": ["##" if name % 2 else ".."]})
            elif kind == 4:
                costs[y, x] = 1 + name % 3
                events.append({"e": "tiles", "at": [x, y], "costs": [str(costs[y, x])]})
            else:
                tiles[y, x] = Tile.ROCK
                rows = ["".join(row) for row in np.where(tiles, "#", ".")]
                events.append({"e": "map", "rows": rows, "costs": ["".join(map(str, row)) for row in costs]})
        rects = {name: Rect(*rect) for name, rect in buildings.items()}
        yield events, Ground(Terrain(tiles.copy(), costs=costs.astype(np.uint8)), rects, dict(gates))


@pytest.mark.parametrize("is_converted", [False, True])
def test_every_frame_has_its_own_ground_in_any_order(write, converted, is_converted):
    events, grounds = zip(*random_history(500, 70), strict=True)
    path = trace_of(write, events, 70)
    frames, walls = read_file(converted(path) if is_converted else path).timeline.frames, Walls()
    for number in [*range(500), *np.random.default_rng(2).permutation(500).tolist()]:
        frame, wanted, afresh = frames[number], grounds[number], Walls()
        ground = frame.ground
        assert (frame.buildings, ground.gates, ground.digest) == (wanted.buildings, wanted.gates, wanted.digest)
        walls.follow(frame)
        afresh.follow(replace(frame, ground=wanted, buildings=wanted.buildings))
        assert np.array_equal(ground.blocked, wanted.blocked_within(wanted.tiles_under(Rect(0, 0, 70, 70))))
        assert np.array_equal(walls.blocked, afresh.blocked)
        assert standing_boxes(walls) == standing_boxes(afresh)


def standing_boxes(walls):
    return sorted(box for box in walls.index.arrays.boxes.tolist() if box[4])


def test_a_changed_ground_can_be_copied_and_sent_to_another_process(write):
    events, grounds = zip(*random_history(50, 20), strict=True)
    ground = read_file(trace_of(write, events, 20)).timeline.last.ground
    assert pickle.loads(pickle.dumps(ground)).digest == grounds[-1].digest
    assert replace(ground.terrain, height_step=2).digest == grounds[-1].terrain.digest


def test_two_futures_build_on_one_ground_apart():
    start = Ground(Terrain(np.zeros((9, 9), np.uint8))).with_building("a", Rect(1, 1, 1, 1))
    one, other = start.with_building("b", Rect(3, 3, 1, 1)), start.with_building("c", Rect(5, 5, 1, 1))
    assert [list(ground.buildings) for ground in (start, one, other)] == [["a"], ["a", "b"], ["a", "c"]]
    assert [int(ground.blocked[3, 3] != ground.blocked[0, 0]) for ground in (one, other, start)] == [1, 0, 0]


def test_a_change_to_one_cost_keeps_the_others(write):
    events = [[{"e": "map", "rows": ["..."], "costs": ["555"]}], [{"e": "tiles", "at": [1, 0], "costs": ["9"]}]]
    assert read_file(trace_of(write, events, None)).timeline.last.terrain.costs.tolist() == [[5, 9, 5]]


def shown(frame):
    """Returns the x of each primitive."""
    return sorted(x for batch in frame.drawings for x in batch.instances[:, 0].tolist())


@pytest.mark.parametrize("is_converted", [False, True])
def test_every_lasting_drawing_stays_for_its_time(write, converted, is_converted):
    lives = [1e6 if n % 10 else n % 700 / 10 for n in range(2600)]
    events = [[{"e": "draw", "shape": "text", "at": [n, 0], "text": str(n), "seconds": lives[n]}] for n in range(2600)]
    path = trace_of(write, events)
    frames = read_file(converted(path) if is_converted else path).timeline.frames
    for tick in (2599, 0, 700, 701, 1234):
        assert shown(frames[tick]) == [n for n in range(tick + 1) if n == tick or n + round(lives[n] * 10) > tick]
        for batch in frames[tick].drawings:
            assert batch.texts.astype(float).tolist() == batch.instances[:, 0].tolist()


@pytest.mark.parametrize("name", ["trace-1-changes.jsonl", "recording-1-changes.mcap", "recording-2-changes.mcap"])
def test_each_format_keeps_changes_and_lasting_drawings(name):
    frames = list(read_file(STORED / name).timeline)
    assert [sorted(frame.buildings) for frame in frames] == [["a"], ["a", "b"], ["a", "b"], ["b", "c"], ["b", "c"]]
    assert [frame.ground and dict(frame.ground.gates) for frame in frames] == [None, None, {}, *[{"c": {"2"}}] * 2]
    assert [frame.terrain.tiles[0].tolist() for frame in frames[2:]] == [[0, 0, 0], [0, 3, 0], [0, 3, 4]]
    assert frames[4].terrain.costs.tolist() == [[7, 2, 2], [2, 2, 2]]
    assert [shown(frame) for frame in frames] == [[1], [1, 2], [1, 2], [1], [1]]
