"""The index of events gives what reading every frame would, while the run grows."""

import tempfile
import tracemalloc

import numpy as np
import pytest
from recorded import MEDDLING, PINNED
from tracing import event, jsonl

from pathviz.formats.files import read_file
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.records import NONE
from pathviz.sources.run import Run
from pathviz.timeline.all_events import all_event_logs
from pathviz.timeline.event_index import BLOCK_EVENTS, EventIndex
from pathviz.timeline.event_text import describe_with_unit
from pathviz.timeline.frames import Event, EventKind, Frame, unknown_rows
from pathviz.timeline.timeline import Timeline

UNITS = 40


def busy_frame(time, count, rng):
    """A frame of random events. Each has its own `why`, by which a test knows it."""
    events = Event.table(count)
    events["unit"], events["why"] = rng.integers(NONE, UNITS, count), rng.integers(0, 2**31, count)
    return Frame(time, unknown_rows(0), events=events)


def as_pairs(log):
    return list(zip(log.times.tolist(), log.events["why"].tolist(), strict=True))


def of_unit_by_frames(timeline, unit, start=-np.inf, end=np.inf):
    frames = (frame for frame in timeline if start <= frame.time <= end)
    return [(one.time, why) for one in frames for why in one.events["why"][one.events["unit"] == unit].tolist()]


def told(index):
    rows = (pair for block in index.blocks for pair in zip(block.times.tolist(), block.events, strict=True))
    return [(time, describe_with_unit(index.timeline, event)) for time, event in rows]


def whole_index(timeline, **keys):
    (index := EventIndex(timeline, **keys)).read_on()
    return index


@pytest.mark.parametrize("memory_bytes", [0, 2**30], ids=["in a file", "in memory"])
def test_it_answers_by_unit_and_span_while_it_grows_over_several_blocks(memory_bytes):
    timeline, rng = Timeline("game"), np.random.default_rng(1)
    index = EventIndex(timeline, memory_bytes)
    # The second 86400 repeats a time, as a command between two ticks does. The third fills a block exactly.
    for time, count in (
        (86400, 5),
        (86400, 70),
        (86400.5, BLOCK_EVENTS - 75),
        (86401, 0),
        (86402, 70_000),
        (86402, 99),
    ):
        timeline.append(busy_frame(time, count, rng))
        assert not index.is_up_to_date
        index.read_on()
        assert (index.is_up_to_date, index.read_to) == (True, time)
        for unit in (NONE, 0, UNITS - 1, UNITS):
            for span in ((), (86400, 86400), (86400.5, 86402), (86400.1, 86401.9), (0, 1)):
                assert as_pairs(index.of_unit(unit, *span)) == of_unit_by_frames(timeline, unit, *span)
    assert len(index) == BLOCK_EVENTS + 70_099


def test_it_keeps_to_its_memory():
    timeline, rng = Timeline("game"), np.random.default_rng(2)
    for time in range(12):
        timeline.append(busy_frame(time, BLOCK_EVENTS, rng))
    tracemalloc.start()
    index = whole_index(timeline, memory_bytes=3_000_000)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert (len(index), kept < 3_000_000) == (12 * BLOCK_EVENTS, True)


def test_it_loses_nothing_if_no_temporary_file_can_be_made(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    (timeline := Timeline("game")).append(busy_frame(0, 2 * BLOCK_EVENTS, np.random.default_rng(3)))
    assert as_pairs(whole_index(timeline, memory_bytes=0).of_unit(3)) == of_unit_by_frames(timeline, 3)


def test_following_a_live_run_gives_the_same_as_reading_it_afterwards(kernels):
    recorder = scratch_recorder(scenario := read_file(PINNED))
    timeline = recorder.recording.timeline
    index = EventIndex(timeline)
    for number, _ in enumerate(Run(scenario, recorder, agenda=MEDDLING).frames()):
        if number % 7 in (0, 1):  # so that chunks are written both behind it and ahead of it
            index.read_on()
    index.read_on()
    recorder.flush()
    assert told(index) == told(whole_index(timeline))
    [block] = index.blocks
    is_spawn = block.events["kind"] == EventKind.SPAWN
    assert block.events["unit"][is_spawn].tolist() == list(range(len(timeline.roster)))
    assert block.events[~is_spawn].tobytes() == b"".join(frame.events.tobytes() for frame in timeline)


def test_each_spawn_and_removal_of_a_trace_is_there_once(write):
    def frames(start, end):
        return [event("frame", t=tick / 10, units=[]) for tick in range(start, end)]

    lines = [event("spawn", t=0, id=name, at=[1, 1], type="ant", group="red") for name in "ab"] + frames(0, 50)
    lines += [event("remove", t=5, id="a"), *frames(50, 100), event("spawn", t=10, id="a", at=[2, 2], player=2)]
    lines += [*frames(100, 150), event("gap", t=15, reset=True), event("spawn", id="a", at=[2, 2]), *frames(150, 200)]
    assert told(whole_index(read_file(write("t.jsonl", jsonl(*lines))).timeline)) == [
        (0, "#a appeared: ant, group red, player 1"),
        (0, "#b appeared: ant, group red, player 1"),
        (5, "#a left the map"),
        (10, "#a appeared: player 2"),
        (15, "#b left the map"),
    ]


@pytest.mark.parametrize("is_recorded", [False, True])
def test_the_events_of_any_span_are_those_of_the_whole_run_in_that_span(kernels, is_recorded):
    scenario = read_file(PINNED)
    run = Run(scenario, scratch_recorder(scenario) if is_recorded else None, agenda=MEDDLING)
    run.advance_to(5.3)
    [block] = whole_index(timeline := run.timeline).blocks
    for start, end in ((-1, 0), (0, 2.45), (2.45, 2.5), (2.5, 5), (3, 9), (5.1, 5.2)):
        events = b"".join(log.events.tobytes() for log in all_event_logs(timeline, start, end))
        assert events == block.events[(block.times > start) & (block.times <= end)].tobytes()
    if not is_recorded:
        timeline.forget(3)
        assert not any((log.events["kind"] == EventKind.SPAWN).any() for log in all_event_logs(timeline, -1, 9))
