import gzip
import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.trace.writer import trace_writer
from pathviz.records import NONE
from pathviz.search.pather import Pather
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run
from pathviz.timeline.frames import Mark, State

STORED = Path(__file__).with_name("stored") / "trace-1.jsonl"
TEXT = STORED.read_text()


def test_version_1_opens_whole():
    timeline = read_file(STORED).timeline
    assert [frame.time for frame in timeline] == [0, 0.05, 0.1, 3, 4, 9, 10]
    assert [(info.name, info.team, info.extras) for info in timeline.roster] == [
        ("7", "2", {"x_mood": "calm"}),
        ("guard", "1", {}),
        ("7", "1", {}),
    ]
    frame = timeline.at(0.1)
    unit = frame.units[0]
    assert (unit.x, unit.y, unit.goal_x, unit.state, unit.blocked_by, unit.waypoint) == (
        1.61,
        1.5,
        2.5,
        State.WAITING,
        1,
        1,
    )
    assert (unit.radius, unit.facing, unit.z, frame.values["morale"][0]) == pytest.approx((0.15, 1.5, 0.2, 80))
    assert [timeline.text(why) for why in frame.events["why"]] == [
        "is at a busy gate",
        "gave a shout",
        'x_weather {"rain": true}',
    ]
    assert (timeline.at(3).follows_gap, timeline.at(3).positions[0].tolist(), timeline.at(3).units[1].target) == (
        True,
        [2.5, 1.5],
        0,
    )
    assert [list(timeline.at(time).buildings) for time in (3, 4)] == [["mill"], []]
    assert (unit.marks, frame.ground.gates) == (Mark.QUEUED | Mark.SMALL, {"mill": {"3"}})
    assert timeline.last.units["id"].tolist() == [1, 2]
    assert Pather().route(timeline.searches[0].query).expansions == timeline.searches[0].expansions


@pytest.mark.parametrize("name", ["run.jsonl", "run.jsonl.gz"])
def test_our_own_trace_reads_back_as_the_run_that_wrote_it(tmp_path, kernels, name):
    run = Run(open_file(Path(__file__).parents[1] / "sim" / "pinned.yaml"))
    with trace_writer(tmp_path / name, run.timeline) as writer:
        for frame in run.frames():
            writer.write(frame)
    live, read = run.timeline, read_file(tmp_path / name).timeline
    assert read.roster == live.roster
    for ours, theirs in zip(live, read, strict=True):
        assert (ours.time, ours.buildings) == (theirs.time, theirs.buildings)
        for column in (
            "id",
            "x",
            "y",
            "radius",
            "state",
            "blocked_by",
            "goal_x",
            "goal_y",
            "target",
            "is_leaving",
            "marks",
        ):
            assert np.array_equal(ours.units[column], theirs.units[column], equal_nan=True), column
        for own, other in zip(ours.units, theirs.units, strict=True):
            assert live.text(own.why) == read.text(other.why)
            assert own.path == other.path == NONE or (
                np.array_equal(live.paths[own.path].waypoints, read.paths[other.path].waypoints)
                and own.waypoint == other.waypoint
            )
    assert [Pather().route(search.query).expansions for search in read.searches] == [
        search.expansions for search in live.searches
    ]


def test_only_spawns_and_frames_are_needed_and_large_ids_stay_apart(write):
    big = 2**63 - 1
    lines = [{"pathviz_trace": 1}, *({"e": "spawn", "id": i, "at": [0, 0]} for i in (big, big - 1))]
    lines += [{"e": "frame", "t": 0.013, "units": [[big, -5, 2]]}, {"e": "frame", "t": 0.4, "units": [[big - 1, 3]]}]
    timeline = read_file(write("log.txt", "\r\n".join(map(json.dumps, lines)).encode("utf-8-sig"))).timeline
    assert (len(timeline), timeline.last.ground, timeline.last.positions.tolist()) == (3, None, [[-5, 2], [3, 0]])


@pytest.mark.parametrize(
    "cut", [TEXT[:-20].encode(), gzip.compress(TEXT.encode() + b"\n" * 20_000)[:-12]], ids=["plain", "gzip"]
)
def test_a_trace_that_was_cut_off_opens_as_far_as_it_goes(write, cut):
    trace = read_file(write("cut.jsonl", cut))
    assert "ends early" in trace.notice
    assert trace.timeline.last.time >= 9


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"pathviz_trace": 1', '"pathviz_trace": 2', ":1: this is version 2, from a newer pathviz"),
        ("0.2, 80]", "0.2, 80, 1]", ":11: a row should be a list of up to 7 values"),
        ("[[7, 1.555", "[[8, 1.555", ':10: unit "8" is not on the map'),
        ("1.555", '"far"', ":10: every value in a row but the id should be a number"),
        ("1.555", "1,555,", ":10: this is not valid JSON"),
        ('"t": 3,', '"t": 0.01,', ":17: time goes back"),
        ('"waiting"', '"wating"', ':12: the state is "wating". Did you mean "waiting"?'),
        (', "at": [3.5, 2.5]', "", ':5: "spawn" needs "at"'),
        ('"start": [1.5, 1.5]', '"start": [1e6, 1.5]', ":7: the search's query has a point off the map"),
    ],
)
def test_a_bad_line_is_reported_by_its_number(write, old, new, message):
    with pytest.raises(InputError, match=re.escape(f"bad.jsonl{message}")):
        read_file(write("bad.jsonl", TEXT.replace(old, new)))


def test_a_trace_that_unzips_beyond_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "TRACE_BYTES", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        read_file(write("bomb.jsonl.gz", gzip.compress(TEXT.encode() + b"\n" * 200_000)))


@settings(max_examples=500)
@given(
    st.sampled_from(list(re.finditer(r'(?<=: )("[^"]*"|[\d.]+|\[[^\[\]]*\])|[\d.]+', TEXT))),
    st.sampled_from(["null", "[]", "{}", "-1", "1e999", "NaN", '"x"', "[[]]", "true", "9" * 400]),
)
def test_no_wrong_value_gives_a_traceback(tmp_path_factory, word, slip):
    path = tmp_path_factory.getbasetemp() / "slip.jsonl"
    path.write_text(TEXT[: word.start()] + slip + TEXT[word.end() :])
    try:
        result = read_file(path).name
    except InputError as error:
        result = str(error)
    assert "slip" in result


def test_traces_of_another_engine(data):
    timelines = {path.name.split(".")[0]: read_file(path).timeline for path in (data / "traces").glob("*.gz")}
    assert {name: (len(timeline.roster), len(timeline) - 1) for name, timeline in timelines.items()} == {
        "orca-columns-overlap": (40, 808),
        "orca-corridor-jam": (8, 2000),
        "orca-gap-healthy": (16, 461),
    }
