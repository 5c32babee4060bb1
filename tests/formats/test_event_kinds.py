"""The kinds of events: what the engine logs, what files keep, and what a trace may make up."""

import json
from itertools import pairwise

import pytest
from recorded import PINNED, STORED
from tracing import event, jsonl

from pathviz import limits
from pathviz.analysis.breakpoints import EVENT, Breakpoint, choices_for
from pathviz.api import open as open_run
from pathviz.formats.files import read_file
from pathviz.timeline.event_kinds import KINDS
from pathviz.timeline.frames import EventKind

OWN_KINDS = [
    ("spawn", "archer", "appeared: player 1"),
    ("spawn", "wolf", "appeared: player 1"),
    ("combat", "archer", "shot (#wolf)"),
    ("watchdog", "wolf", "jumped free"),
    ("weather", None, "it began to rain"),
    ("combat", "wolf", "died"),
    ("note", "archer", "took its lane"),  # only the reference engine's texts say what kind a note is
    ("removal", "wolf", "left the map"),
]
ENGINES_KINDS = {
    "made no progress": "watchdog",
    "took its lane": "lane",
    "delivered a load": "delivery",
    "made way": "yield",
    "was given right of way": "passage",
    "began to": "speed",
    "left the map": "removal",
}


def logged(pathviz, *words):
    return [(one["kind"], one["unit"], one["text"]) for one in pathviz("log", *words, "--json")[1]["events"]]


def test_every_kind_has_its_name():
    assert {kind.name.lower(): kind for kind in EventKind} == KINDS


@pytest.mark.parametrize("path", [PINNED, STORED / "recording-1.mcap"], ids=["live", "an old recording"])
def test_the_engine_logs_nothing_of_a_unit_as_a_note(pathviz, kernels, path):
    events = logged(pathviz, path)
    assert [text for kind, unit, text in events if kind == "note"] == []
    for words, kind in ENGINES_KINDS.items():
        assert {one[0] for one in events if one[2].startswith(words)} == {kind}


def test_kinds_survive_a_recording_a_trace_and_a_trace_that_gives_none(pathviz, kernels, tmp_path, write):
    recording, trace = tmp_path / "r.mcap", tmp_path / "t.jsonl"
    pathviz("run", PINNED, "--record", recording, "--trace", trace)
    new_kinds = [name for name, kind in KINDS.items() if kind > EventKind.BUMP]
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    old_lines = ({key: one[key] for key in one if key != "on" or one[key] not in new_kinds} for one in lines)
    old_trace = write("old.jsonl", "\n".join(map(json.dumps, old_lines)))
    wanted = logged(pathviz, PINNED, "--kind", ",".join(new_kinds))
    assert len({kind for kind, _, _ in wanted}) >= 9
    for path in (recording, trace, old_trace):
        assert logged(pathviz, path, "--kind", ",".join(new_kinds)) == wanted


def test_shrinking_and_growing_back_are_changes_of_radius(pathviz, kernels):
    texts = {text.split()[0] for _, _, text in logged(pathviz, "demo-radius-switching", "--kind", "radius")}
    assert texts == {"shrank", "grew"}


@pytest.mark.parametrize("name", ["trace-1-kinds.jsonl", "recording-5-kinds.mcap"])
def test_a_trace_has_kinds_of_its_own(pathviz, name):
    path = STORED / name
    assert logged(pathviz, path) == OWN_KINDS
    assert logged(pathviz, path, "--kind", "combat,removal", "--from", 1) == [OWN_KINDS[5], OWN_KINDS[7]]
    assert 'Did you mean "combat"?' in pathviz("log", path, "--kind", "combt")[1]
    with open_run(path) as run:
        assert run.events()["kind"].tolist() == ["combat", "watchdog", "weather", "combat", "note"]


@pytest.mark.parametrize(("kind", "times"), [("combat", [2]), ("watchdog", [1]), ("removal", [2]), ("absent", [])])
def test_a_breakpoint_can_be_on_any_kind(kind, times):
    timeline = read_file(STORED / "trace-1-kinds.jsonl").timeline
    on_kind = Breakpoint(EVENT, kind, units=frozenset({"wolf"}))
    hits = [on_kind.in_frame(timeline, *pair) for pair in pairwise(timeline)]
    assert [hit.time for hit in hits if hit] == times
    assert (kind in choices_for(timeline, EVENT)) == bool(times)


@pytest.mark.parametrize("name", [7, None, ["a"], {"a": 1}, "", "state", "finding", "a,b", "x" * 33, "\x1b[2J"])
def test_a_note_whose_kind_has_no_usable_name_stays_a_note(pathviz, write, name):
    path = write("t.jsonl", jsonl(event("note", t=0, on=name, text="hello"), event("frame", units=[])))
    assert logged(pathviz, path) == [("note", None, "hello")]


def test_notes_beyond_the_limit_on_kinds_are_kept_as_notes(pathviz, write):
    notes = (event("note", t=0, on=f"kind{number}", text="hello") for number in range(limits.TRACE_EVENT_KINDS + 1))
    path = write("t.jsonl", jsonl(*notes, event("frame", units=[])))
    assert [kind for kind, _, _ in logged(pathviz, path)][-2:] == ["kind63", "note"]
    assert "over 64 kinds" in pathviz("log", path)[1]
