"""Other engines' searches: stepped, audited, and handed to Posthoc."""

import json

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.analysis.searches.trace_player import TraceSearchPlayer
from pathviz.formats.files import read_ground
from pathviz.formats.posthoc.as_trace import read_search_as_trace
from pathviz.formats.posthoc.reader import read_search
from pathviz.resources import find
from pathviz.search.event_log import search_log_of
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.paths import Query
from pathviz.world.ground import Rect

pytestmark = pytest.mark.usefixtures("kernels")


def test_a_search_replayed_from_its_events_steps_as_the_search_itself():
    ground = read_ground(find("gap-one-way"))
    query = Query(ground, (3.5, 2.5), Rect(ground.width - 3.5, 3.5), 0.3)
    replayed, own = TraceSearchPlayer(search_log_of(Pather(), query)[0]), SearchPlayer(query, Pather())
    assert replayed.route.expansions == own.route.expansions > 50
    for position in (1, 40, 7):
        replayed.seek(position), own.seek(position)
        states = [
            sorted(np.column_stack([one.at, one.parent, one.g.round(3), one.is_open]).tolist())
            for one in (replayed.state, own.state)
        ]
        assert states[0] == states[1]
        assert replayed.state.at[replayed.state.upcoming].tolist() == own.state.at[own.state.upcoming].tolist()


def test_the_nodes_of_a_trace_are_audited(write, pathviz):
    nodes = [
        event("node", act="expand", at=[0, 0], g=0, h=1.4),
        event("node", act="reach", at=[1, 1], g=1.4, h=0, parent=[0, 0]),
        event("node", act="end", at=[1, 1]),
    ]
    path = write(
        "t.jsonl", jsonl(event("map", rows=[".#", ".."]), event("search", **{"from": [0, 0], "to": [1, 1]}), *nodes)
    )
    status, result = pathviz("analyze", path, "--json")
    assert (status, [(one["kind"], one["event"]) for one in result["findings"]]) == (1, [("corner_cut", 1)])


@pytest.mark.parametrize(("suffix", "preset", "kinds"), [("json", "de", set()), ("yaml", "age1", {"not_cheapest"})])
def test_our_searches_go_to_posthoc_with_their_map(pathviz, tmp_path, suffix, preset, kinds):
    out = tmp_path / f"ours.trace.{suffix}"
    assert pathviz("convert", "flawed-open-list", out, "--preset", preset)[0] == 0
    found = {one["kind"] for one in pathviz("analyze", out, "--map", tmp_path / "ours.grid", "--json")[1]["findings"]}
    assert (found & {"not_cheapest", "wrong_cost", "corner_cut"}, "ours.grid" in read_search_as_trace(out).about) == (
        kinds,
        True,
    )
    if suffix == "json":
        assert [one["type"] for one in json.loads(out.read_text())["events"][:3]] == [
            "source",
            "destination",
            "generating",
        ]


@pytest.mark.parametrize(("name", "expansions"), [("astar.trace.json", 710), ("jps.trace.json", 24)])
def test_posthocs_own_traces_open_on_their_map(data, name, expansions):
    trace = read_search_as_trace(data / "posthoc" / name)
    replayed = TraceSearchPlayer(read_search(data / "posthoc" / name).nodes)
    length = np.hypot(*np.diff(replayed.state.best_path, axis=0).T).sum()
    assert (trace.first_ground.width, replayed.route.expansions, length) == (88, expansions, pytest.approx(58.65685))
