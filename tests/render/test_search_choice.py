"""Which search the map shows, and its caption."""

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.render.viewer import Viewer
from pathviz.sources.opening import open_file
from pathviz.timeline.findings import Finding
from pathviz.timeline.paths import SearchRecord


@pytest.fixture
def timeline(write):
    """A search at 14 s serves #12 and #13. Then #13 stops, and #12 walks on."""
    lines = [event("spawn", t=0, id=name, at=[1, 1]) for name in (12, 13)]
    for time in (0, 14, 15, 17.2, 60):
        if time == 14:
            lines.append(event("search", t=time, id=12, units=[13], **{"from": [1, 1], "to": [8, 8]}))
            lines += [event("state", id=name, state="moving") for name in (12, 13)]
        if time == 15:
            lines.append(event("state", t=time, id=13, state="idle"))
        lines.append(event("frame", t=time, units=[[12, 1, 1], [13, 1, 2]]))
    return open_file(write("t.jsonl", jsonl(*lines))).timeline


def caption(timeline, time, selected=(), is_paused=True, **fields):
    viewer = Viewer()
    viewer.selected = np.array(selected, np.int64)
    vars(viewer).update(fields)
    batches = viewer.batches(viewer.scene(timeline, time, is_paused))
    return next((text for one in batches if one.texts is not None for text in one.texts if "search" in text), None)


def test_a_selected_units_search_is_shown_while_it_is_recent_and_followed(timeline):
    assert caption(timeline, 14, [1]) == "#12's search, used by #13, just now, at 14.0 s"
    assert caption(timeline, 17.2, [0]) == "#12's search, 3.2 s ago, at 14.0 s"
    assert [caption(timeline, 15, [1]), caption(timeline, 60, [0]), caption(timeline, 60, [0, 1])] == [None] * 3


def test_with_nothing_selected_only_a_paused_run_shows_a_search_that_has_just_run(timeline):
    assert caption(timeline, 15) == "#12's search, 1.0 s ago, at 14.0 s"
    assert [caption(timeline, 15, is_paused=False), caption(timeline, 17.2, is_search_asked_for=True)] == [None] * 2


def test_an_old_search_is_shown_when_asked_for_and_none_gets_in_the_way_of_a_finding(timeline):
    assert caption(timeline, 60, [0], is_search_asked_for=True) == "#12's search, 46.0 s ago, at 14.0 s"
    assert caption(timeline, 15, [0], picked_finding=Finding("stuck", 14, (1, 1), (0,), "")) is None


def test_the_probe_is_named_and_a_hidden_search_has_no_caption(timeline):
    assert caption(timeline, 60, probe=SearchRecord(0, -1, (1, 1), (5, 5))) == "The probe's search"
    assert caption(timeline, 15, [0], overlays={"units"}) is None
